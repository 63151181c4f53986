import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

/** Stands in for npm: it records its call, and leaves what the real one would. */
const FAKE_NPM = `#!/bin/sh
echo "$1" >> calls
[ -n "$FAIL" ] && exit 1
[ -n "$KILL" ] && exec kill -9 "$(ls "$TMPDIR"/tocsin-make-ready-*)"
if [ "$1" = ci ]; then
  mkdir -p node_modules/a && touch node_modules/a/package.json
  grep -v optional package-lock.json > node_modules/.package-lock.json
else
  rm -rf dist && mkdir -p dist/apps/cli/src && echo 'console.log("ran")' > dist/apps/cli/src/main.js
fi
`;

const lockfile = (version) => `{"packages": {"": {},
  "node_modules/other-platform": {"version": "1.0.0", "optional": true},
  "node_modules/a": {"version": "${version}"}}}`;

let root;

function write(path, contents) {
  fs.mkdirSync(dirname(join(root, path)), { recursive: true });
  fs.writeFileSync(join(root, path), contents, { mode: 0o755 });
}

function node(parameters, variables = {}) {
  const PATH = `${join(root, 'fake')}${delimiter}${process.env.PATH}`;
  const env = { PATH, TMPDIR: root, ...variables };
  return new Promise((resolve) => {
    execFile(process.execPath, parameters, { cwd: root, env }, (error, stdout, stderr) =>
      resolve({ failed: error !== null, stdout, stderr }),
    );
  });
}

const makeReady = (variables) => node(['scripts/make-ready.js'], variables);

/** The calls of npm since the last look. */
function calls() {
  const text = fs.readFileSync(join(root, 'calls'), 'utf8');
  write('calls', '');
  return text.split('\n').filter(Boolean);
}

beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), 'tocsin-checkout-'));
  for (const path of ['bin', 'scripts', 'package.json']) {
    fs.cpSync(join(__dirname, '..', path), join(root, path), { recursive: true });
  }
  write('fake/npm', FAKE_NPM);
  write('calls', '');
  write('package-lock.json', lockfile('1.0.0'));
  write('libs/a/src/a.ts', 'one');
});
afterEach(() => fs.rmSync(root, { recursive: true }));

describe('make-ready', () => {
  it('installs and builds once, however many start together, and is then silent', async () => {
    const results = await Promise.all([makeReady(), makeReady(), makeReady()]);
    expect(results).toMatchObject(Array(3).fill({ failed: false, stdout: '' }));
    expect(await makeReady()).toEqual({ failed: false, stdout: '', stderr: '' });
    expect(calls()).toEqual(['ci', 'run']);
  });

  it('only installs with --no-build', async () => {
    await node(['scripts/make-ready.js', '--no-build']);
    expect(calls()).toEqual(['ci']);
  });

  it.each([
    ['an edited source', () => write('libs/a/src/a.ts', 'two'), ['run']],
    ['a deleted source', () => fs.rmSync(join(root, 'libs/a/src/a.ts')), ['run']],
    ['a new test', () => write('libs/a/src/a.spec.ts', ''), []],
    ['a new lockfile', () => write('package-lock.json', lockfile('2.0.0')), ['ci', 'run']],
    ['a lost package', () => fs.rmSync(join(root, 'node_modules/a/package.json')), ['ci']],
  ])('does what %s calls for', async (_name, change, expected) => {
    await makeReady();
    calls();
    change();
    await makeReady();
    expect(calls()).toEqual(expected);
  });

  it.each(['FAIL', 'KILL'])('starts over after a %s', async (fault) => {
    expect((await makeReady({ [fault]: '1' })).failed).toBe(true);
    expect((await makeReady()).failed).toBe(false);
    expect(calls()).toEqual(['ci', 'ci', 'run']);
  });
});

describe('the tocsin command', () => {
  it('says how to build until it is built', async () => {
    expect((await node(['bin/tocsin.js'])).stderr).toContain('npm run build');
    await makeReady();
    expect((await node(['bin/tocsin.js'])).stdout).toBe('ran\n');
  });

  it('names the Node that it needs', async () => {
    write('package.json', '{"engines": {"node": ">=999.1.0"}}');
    expect(await node(['bin/tocsin.js'])).toMatchObject({
      failed: true,
      stderr: `Tocsin needs Node 999.1.0 or later, and this is ${process.versions.node}.\n`,
    });
  });
});
