import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TEST_SECRETS, TOCSIN_BIN } from '../support/tocsin-process';

const folder = mkdtempSync(join(tmpdir(), 'tocsin-native-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Makes the system's loader refuse one package's binary, in the words that it really uses. */
const PRELOAD = join(folder, 'refuse.js');
writeFileSync(
  PRELOAD,
  `const { dlopen } = process;
  process.dlopen = (module, path, ...flags) => {
    if (!path.includes(process.env.REFUSED)) return dlopen(module, path, ...flags);
    const message = 'libatomic.so.1: cannot open shared object file: No such file or directory';
    throw Object.assign(new Error(message), { code: 'ERR_DLOPEN_FAILED' });
  };`,
);

const faultOf = (name: string) =>
  `Cannot load the native module ${name}: the system library libatomic.so.1 is missing. Install ` +
  'it: `apt-get install libatomic1` on Debian or Ubuntu, `dnf install libatomic` on Fedora.';

function runWithout(refused: string, line: string, more = {}) {
  const env = {
    ...TEST_SECRETS,
    AWS_EC2_METADATA_DISABLED: 'true',
    TOCSIN_CALLER: 'app',
    TOCSIN_ALLOWED_URLS: 'http://127.0.0.1',
    TOCSIN_HOST: '127.0.0.1',
    TOCSIN_HTTP_PORT: '0',
    TOCSIN_DATA_DIR: mkdtempSync(join(folder, 'data-')),
    REFUSED: refused,
    ...more,
  };
  const words = ['--require', PRELOAD, TOCSIN_BIN, ...line.split(' ')];
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, words, { env, timeout: 50_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

const findingsIn = (stdout: string) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

it.each([
  ['serve --embedded', 'rocksdb-native'],
  ['dev', 'snappy'],
  ['topics plan', '@node-rs/crc32'],
])('`%s` names the cause and the cure when %s cannot load', async (line, name) => {
  const stderr = `tocsin: ${faultOf(name)}\n`;
  expect(await runWithout(name, line)).toEqual({ code: 1, stdout: '', stderr });
});

it("explains the embedded log's own module too", async () => {
  const { code, stderr } = await runWithout('fs-native-extensions', 'dev');
  expect([code, stderr]).toEqual([1, expect.stringContaining(faultOf('fs-native-extensions'))]);
});

it.each(['rocksdb-native', 'fs-native-extensions'])('`doctor` reports %s', async (name) => {
  const { code, stdout } = await runWithout(name, 'doctor --json');
  expect(code).toBe(1);
  expect(findingsIn(stdout)).toEqual([
    { check: 'modules', result: 'failed', detail: faultOf(name) },
  ]);
});

it('`doctor` passes modules that load, and warns of no temporary directory', async () => {
  const { stdout } = await runWithout('no such path', 'doctor --json', {
    TMPDIR: join(folder, 'absent'),
  });
  const results = findingsIn(stdout).map(({ check, result }) => `${check} ${result}`);
  expect(results).toEqual(expect.arrayContaining(['modules ok', 'tmp warning']));
});

it('prints its help without RocksDB', async () => {
  expect(await runWithout('rocksdb-native', '--help')).toMatchObject({ code: 0, stderr: '' });
});
