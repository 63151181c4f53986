import { Topics } from '@tocsin/runtime';
import { testHost } from '@tocsin/system/testing';
import { JournalReader } from './journal-reader';

it('closes its cursor as soon as it loses its partition, whatever its loop is waiting for', async () => {
  const cursor = { next: () => new Promise(() => undefined), close: jest.fn() };
  const log = { position: async () => undefined, startOffset: async () => 0, follow: () => cursor };
  const context = { ...testHost(), log, topics: new Topics('t.', 1) };
  const assignment = new AbortController();
  const reader = await JournalReader.open(context, 'group', { partition: 0 }, assignment.signal);
  expect(cursor.close).not.toHaveBeenCalled();

  assignment.abort();
  expect(cursor.close).toHaveBeenCalled();
  await expect(reader.next()).rejects.toThrow('aborted');
});
