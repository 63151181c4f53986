import { expect } from '@jest/globals';
import { deferred } from '@tocsin/system';
import { LogUnavailableError } from '../errors';
import type { Assignment } from '../group';
import { MAX_APPEND_BYTES } from '../log';
import { readUpTo, records, textsOf } from './records';
import type { SubjectTest } from './subject';

const PUBLIC = { kind: 'public' } as const;

export function foreignContract(test: SubjectTest): void {
  test('reads back what was appended together, in order', async (subject) => {
    const { foreign } = await subject.open({ kind: 'intake' });
    const keyed = { key: Buffer.from([0, 255]), value: Buffer.alloc(0) };

    const [first, second] = await Promise.all([
      foreign.append(subject.second, records('a', 'b')),
      foreign.append(subject.second, [keyed]),
    ]);

    expect(await foreign.partitionCount(subject.name)).toBe(2);
    expect([first.offset, second.offset]).toEqual([0, 2]);
    const usual = { type: 'Record', headers: [], isAppendTime: true };
    expect(await readUpTo(foreign.follow(subject.second, 1), 3)).toEqual([
      { ...usual, offset: 1, timestamp: first.appendedAt, value: Buffer.from('b') },
      { ...usual, offset: 2, timestamp: second.appendedAt, ...keyed },
    ]);
  });

  test('refuses a topic or partition that is missing, and does not create it', async (subject) => {
    const { foreign } = await subject.open(PUBLIC);
    const topic = `${subject.name}-missing`;
    const missing = { name: 'TopicRefusedError', reason: 'missing' };

    await expect(foreign.append({ topic, partition: 0 }, records('a'))).rejects.toMatchObject(
      missing,
    );
    await expect(foreign.partitionCount(topic)).rejects.toMatchObject(missing);
    await expect(
      foreign.append({ topic: subject.name, partition: 2 }, records('a')),
    ).rejects.toMatchObject(missing);
  });

  test('leaves out an append that is too large or is called off', async (subject) => {
    const { foreign } = await subject.open(PUBLIC);

    const outcomes = await Promise.allSettled([
      foreign.append(subject.first, [{ value: Buffer.alloc(MAX_APPEND_BYTES + 1) }]),
      foreign.append(subject.first, records('late'), { mayStart: () => false }),
      foreign.append(subject.first, records('sound'), { mayStart: () => true }),
    ]);

    expect(outcomes).toMatchObject([
      { reason: { reason: 'too_large' } },
      { reason: expect.any(LogUnavailableError) },
      { value: { offset: 0 } },
    ]);
  });

  test('reports deleted records only to a reader that had a position', async (subject) => {
    const log = await subject.open(PUBLIC);
    await log.foreign.append(subject.first, records('a', 'b', 'c', 'd'));
    await log.trim(subject.first, 3);
    const from = async (offset?: number): Promise<string[]> =>
      textsOf(await readUpTo(log.foreign.follow(subject.first, offset), 4));

    expect(await from(1)).toEqual(['deleted 1-2', 'd']);
    expect(await from(undefined)).toEqual(['d']);
    // A position past the end was taken in an earlier topic of the same name.
    expect(await from(50)).toEqual(['d']);
  });

  test('ends a wait when its cursor or the log closes, even for a missing topic', async (subject) => {
    const log = await subject.open(PUBLIC);
    const partitions = [subject.first, { topic: `${subject.name}-missing`, partition: 0 }];
    const closed = partitions.map((partition) => log.foreign.follow(partition, 0));
    const left = partitions.map((partition) => log.foreign.follow(partition, 0).next());
    const waits = closed.map((cursor) => cursor.next());

    for (const cursor of closed) cursor.close();
    expect(await Promise.all(waits)).toEqual([undefined, undefined]);
    await log.close();
    expect(await Promise.all(left)).toEqual([undefined, undefined]);
  });

  test('shares out a topic, and nothing of one that is missing', async (subject) => {
    const log = await subject.open(PUBLIC);
    const join = (topic: string): Promise<Assignment> => {
      const assigned = deferred<Assignment>();
      log.foreign.join({ group: topic, topic, standbys: 0, onAssignment: assigned.resolve });
      return assigned.promise;
    };

    const [present, missing] = await Promise.all([
      join(subject.name),
      join(`${subject.name}-missing`),
    ]);
    const position = { offset: 7, metadata: '' };
    await present.active[1]?.commit(position);

    expect(missing.active).toEqual([]);
    expect(await log.position(subject.name, subject.second)).toEqual(position);
  });
}
