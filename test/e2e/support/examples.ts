import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { TEST_SECRETS, type TocsinProcess } from '../../support/tocsin-process';
import { run } from './programs';

export const pageOf = (name: string): string =>
  readFileSync(join(__dirname, '../../../docs', name), 'utf8');

const anyTextForDots = (_: string, value: unknown): unknown =>
  value === '…' ? expect.anything() : value;

/** Runs each `sh` block of a page in order. Its output must match the `json` block after it. */
export async function expectExamplesToWork(
  page: string,
  { url }: TocsinProcess,
  afterEach?: () => Promise<void>,
): Promise<void> {
  const forThisRun = page
    .replaceAll('http://127.0.0.1:8080', url)
    .replaceAll('$KEY', TEST_SECRETS.TOCSIN_API_KEY)
    .replaceAll('$ADMIN_KEY', TEST_SECRETS.TOCSIN_ADMIN_KEY);
  const examples = [...forThisRun.matchAll(/```sh\n([^`]+)```(?:\s+```json\n([^`]+)```)?/g)];
  expect(examples).toHaveLength(page.split('```sh').length - 1);

  for (const [, script = '', shown = '{}'] of examples) {
    const { stdout } = await run('bash', ['-euo', 'pipefail', '-c', script]);
    const expected = JSON.parse(shown, anyTextForDots) as Record<string, unknown>;
    expect(JSON.parse(String(stdout) || '{}')).toMatchObject(expected);
    await afterEach?.();
  }
}
