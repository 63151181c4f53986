import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { createLogger } from '.';
import { MAX_BACKLOG_BYTES } from './sink';

function capture(format = 'json', level = 'info') {
  const lines = [];
  const output = new Writable({
    write(chunk, _encoding, written) {
      lines.push(String(chunk));
      written();
    },
  });
  return { logger: createLogger({ level, format }, output), lines };
}

describe('JSON lines', () => {
  it("carry the child's fields, at or above the level", () => {
    const { logger, lines } = capture();
    logger.debug({}, 'Hidden');
    logger.child({ partition: 3 }).warn({ offset: 7n, level: 'mine' }, '100%s done');
    expect(lines.map((line) => JSON.parse(line))).toEqual([
      {
        level: 'warn',
        time: expect.stringMatching(/Z$/),
        message: '100%s done',
        partition: 3,
        offset: '7',
        _level: 'mine',
      },
    ]);
  });

  it('spell out an error and its cause, even in a cycle', () => {
    const { logger, lines } = capture();
    const cause = Object.assign(new Error('no space'), { code: 'ENOSPC', request: 'private' });
    const error = new Error('append failed', { cause });
    cause.cause = error;
    logger.error({ error }, 'Stopping');
    expect(JSON.parse(lines[0]).error).toMatchObject({
      message: 'append failed',
      stack: expect.stringContaining('create-logger.spec.ts'),
      cause: { message: 'no space', code: 'ENOSPC' },
    });
    expect(lines[0]).not.toContain('private');
  });

  it('hold no secrets', () => {
    const { logger, lines } = capture();
    logger.child({ adminKey: 'hunter2' }).info(
      {
        kafka: { sasl: { username: 'me', password: 'hunter2' }, tls: { key: 'hunter2' } },
        requests: [{ Authorization: 'hunter2' }],
        signingSecrets: ['hunter2'],
        payload: Buffer.from('hunter2'),
      },
      'Starting',
    );
    expect(lines[0]).not.toContain('hunter2');
    expect(JSON.parse(lines[0])).toMatchObject({ kafka: { sasl: { username: 'me' } } });
  });
});

describe('pretty lines', () => {
  it("stay on one line whatever is in users' text", () => {
    const { logger, lines } = capture('pretty');
    logger.warn(
      { port: 80, id: 'a\u001b[2J', tag: 'b\nc\u009b\u202e', error: new Error('x') },
      'Hi',
    );
    expect(lines[0].replace(/^\d\d:\d\d:\d\d\.\d{3} /, '')).toBe(
      'WARN  Hi port=80 id=a\\u001b[2J tag="b\\nc\\u009b\\u202e" error={"name":"Error","message":"x"}\n',
    );
  });
});

describe('a broken destination', () => {
  it('holds a bounded backlog for a stalled reader, and then owns up to the gap', async () => {
    const output = new PassThrough({ encoding: 'utf8' });
    const logger = createLogger({ level: 'info', format: 'json' }, output);
    for (let count = 0; count < 100; count++) logger.info({ text: 'x'.repeat(100_000) }, 'Big');
    expect(output.writableLength).toBeLessThan(MAX_BACKLOG_BYTES + 200_000);

    let text = '';
    for await (const chunk of output) {
      text += chunk;
      if (chunk.includes('dropped')) break;
    }
    const entries = text.trimEnd().split('\n');
    expect(entries.length - 1 + JSON.parse(entries.at(-1)).lines).toBe(100);
  });

  async function expectToSurvive(standardError, prepare = (child) => child) {
    const program = `
      const logger = require('./libs/telemetry/src').createLogger({ level: 'info', format: 'json' });
      (function log(left) {
        logger.info({ text: 'x'.repeat(10000) }, 'Busy');
        if (left > 0) setImmediate(log, left - 1);
        else process.exit(42);
      })(200);`;
    const child = spawn(process.execPath, ['-r', '@swc-node/register', '-e', program], {
      cwd: join(__dirname, '../../..'),
      stdio: ['ignore', 'ignore', standardError],
    });
    prepare(child);
    expect(await once(child, 'exit')).toEqual([42, null]);
  }

  it('survives a closed pipe', () => expectToSurvive('pipe', (child) => child.stderr.destroy()));

  it('survives a pipe that nobody reads', () => expectToSurvive('pipe'));

  it('survives a full disk', async () => {
    // Where there is no such device, a read-only descriptor makes every write fail as well.
    const full = existsSync('/dev/full') ? openSync('/dev/full', 'w') : openSync(__filename, 'r');
    await expectToSurvive(full);
    closeSync(full);
  });
});
