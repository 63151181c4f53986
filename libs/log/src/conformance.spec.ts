import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { testHost } from '@tocsin/system/testing';
import { EmbeddedLog } from './embedded';
import { describeLogConformance } from './testing/conformance';

const root = mkdtempSync(join(tmpdir(), 'tocsin-conformance-'));
afterAll(() => rmSync(root, { recursive: true }));

const connect = (limits) => async () => {
  const directory = mkdtempSync(join(root, 'log-'));
  const reopen = async () => new EmbeddedLog(directory, testHost(), limits);
  return { log: await reopen(), reopen };
};

describeLogConformance('The embedded log', connect({}));
describeLogConformance(
  'The embedded log, rolling at every write and reading from disk,',
  connect({ segmentBytes: 1, tailBytes: 0, positionsBytes: 1 }),
);
