import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { OperatorError } from '@tocsin/system';
import { readToEnd, valuesOf } from '../testing/records';
import { FIRST, GROUP, Sandbox } from './testing/sandbox';

let sandbox;
let child;
beforeEach(() => {
  sandbox = new Sandbox();
});
afterEach(async () => {
  child.kill('SIGKILL');
  await sandbox.remove();
});

/** Resolves once the writer has had so many acknowledgements, with a function that kills it. */
async function startWriter(acknowledgements) {
  const program = join(__dirname, 'testing/endless-writer.ts');
  child = spawn(process.execPath, ['-r', '@swc-node/register', program, sandbox.directory], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const reports = [];
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      if (reports.push(JSON.parse(line)) === acknowledgements) resolve(undefined);
    });
    closed.then((how) => reject(new Error(`The writer ended by itself: ${how}`)), reject);
  });
  return async () => {
    child.kill('SIGKILL');
    expect(await closed).toEqual([null, 'SIGKILL']);
    return reports;
  };
}

it('keeps all that it acknowledged, and only whole appends, through repeated kills', async () => {
  for (const acknowledgements of [1, 30, 75, 160]) {
    const kill = await startWriter(acknowledgements);
    const reports = await kill();
    const highest = (field) => Math.max(0, ...reports.map((report) => report[field] ?? 0));

    const log = await sandbox.open();
    const start = await log.startOffset(FIRST);
    const values = valuesOf(await readToEnd(log, FIRST, start)).map((value) => value.trimEnd());

    expect(start).toBeGreaterThanOrEqual(highest('trimmed'));
    const position = await log.position(GROUP, FIRST);
    expect(position?.offset ?? 0).toBeGreaterThanOrEqual(highest('committed'));
    for (const { name, offset } of reports.filter((report) => report.offset >= start)) {
      expect(values[offset - start]).toBe(`${name}/0`);
    }
    const names = new Set(values.map((value) => value.split('/')[0]));
    expect(values).toEqual([...names].flatMap((name) => [0, 1, 2].map((n) => `${name}/${n}`)));
    await sandbox.close();
  }
});

it('refuses a second process until the first is killed', async () => {
  const kill = await startWriter(1);

  await expect(sandbox.open()).rejects.toThrow(OperatorError);
  await expect(sandbox.open()).rejects.toThrow(`${sandbox.directory} alone, but another process`);

  await kill();
  await sandbox.open();
});
