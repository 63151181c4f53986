import { randomBytes } from 'node:crypto';
import { cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import type { TocsinProcess } from '../../support/tocsin-process';
import type { BackEnd } from '../support/back-ends';
import { type Accepted, type Caller, idsOf } from '../support/caller';
import { type Instance, PARTITIONS, sharedSite } from '../support/site';
import { until } from '../support/until';
import { registerUntilGone } from './crash';

const DAMAGED = 'The local state is damaged; rebuilding it from the log';
const FOREIGN = 'The local state cannot be used; rebuilding it from the log';
const PAYLOAD = randomBytes(2048).toString('hex');
const ONE_MIB_IN_BLOCKS = 2048;

const stateOf = (tocsin: TocsinProcess): string => join(tocsin.dataDir, 'state');

async function stateFiles(tocsin: TocsinProcess, pattern: RegExp): Promise<string[]> {
  const names = (await readdir(stateOf(tocsin))).filter((name) => pattern.test(name));
  return names.map((name) => join(stateOf(tocsin), name));
}

async function expectPending(api: Caller, triggers: readonly Accepted[]): Promise<void> {
  const views = await Promise.all(idsOf(triggers).map((id) => api.read(id)));
  expect(views).toMatchObject(
    triggers.map(({ fireAt }) => ({ status: 'pending', fireAt, payload: PAYLOAD })),
  );
}

export function describeDiskFaults(backEnd: BackEnd): void {
  describe('faults of the local disk', () => {
    const site = sharedSite();

    /** A stopped process whose store holds triggers that are an hour ahead. */
    async function stoppedWithState(): Promise<Instance & { triggers: Accepted[] }> {
      const [{ tocsin, api }, receiver] = await Promise.all([site.dev(backEnd()), site.receiver()]);
      await tocsin.serving(PARTITIONS);
      const trigger = { callbackUrl: receiver.url, delaySeconds: 3600, payload: PAYLOAD };
      const triggers = await api.addAll(Array.from({ length: 100 }, () => trigger));
      const isStored = async (): Promise<boolean> => {
        const logs = await Promise.all(
          (await stateFiles(tocsin, /\.log$/)).map((f) => readFile(f)),
        );
        return idsOf(triggers).every((id) => logs.some((bytes) => bytes.includes(id)));
      };
      await until(isStored, Boolean);
      await tocsin.stop('SIGTERM');
      return { tocsin, api, triggers };
    }

    it.concurrent('rebuilds a store whose CURRENT or MANIFEST is garbage or missing', async () => {
      const { tocsin, api, triggers } = await stoppedWithState();
      const overwrite = (file: string): Promise<void> => writeFile(file, PAYLOAD);
      const harms = [
        [/^CURRENT$/, overwrite],
        [/^MANIFEST-/, overwrite],
        [/^CURRENT$/, rm],
      ] as const;

      for (const [pattern, harm] of harms) {
        for (const file of await stateFiles(tocsin, pattern)) await harm(file);
        await tocsin.start();

        await tocsin.logged(DAMAGED);
        await expectPending(api, triggers);
        expect(await tocsin.stop('SIGTERM')).toBe(0);
      }
    });

    it.concurrent(
      'rebuilds a store with flipped bytes that show only when they are read',
      async () => {
        const { tocsin, api, triggers } = await stoppedWithState();
        // Opening a store moves its write-ahead log into a table.
        await (await tocsin.start()).stop('SIGTERM');
        for (const file of await stateFiles(tocsin, /\.sst$/)) {
          const bytes = await readFile(file);
          const start = Math.floor(bytes.length / 3);
          bytes
            .subarray(start, start + 64)
            .forEach((byte, index) => (bytes[start + index] = ~byte));
          await writeFile(file, bytes);
        }

        await tocsin.start();

        await expectPending(api, triggers);
        await tocsin.logged(DAMAGED);
        const messages = tocsin.log.items.map(({ message }) => message);
        expect(messages.indexOf(DAMAGED)).toBeGreaterThan(messages.indexOf('Started'));
        await api.sentinel(await site.receiver(), 0);
      },
    );

    it.concurrent('rebuilds a store that comes from another cluster', async () => {
      const [ours, theirs] = await Promise.all([stoppedWithState(), stoppedWithState()]);
      await rm(stateOf(ours.tocsin), { recursive: true });
      await cp(stateOf(theirs.tocsin), stateOf(ours.tocsin), { recursive: true });

      await ours.tocsin.start();

      expect((await ours.tocsin.logged(FOREIGN)).reason).toContain('another cluster');
      await expectPending(ours.api, ours.triggers);
      const replies = await Promise.all(idsOf(theirs.triggers).map((id) => ours.api.find(id)));
      expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([404]));
    });

    it.concurrent(
      'stops cleanly when the disk is full, and loses nothing that it acknowledged',
      async () => {
        const { tocsin, api } = await site.prepare({ args: ['dev', ...backEnd()] });
        const receiver = await site.receiver();
        await tocsin.start([], { maxFileBlocks: ONE_MIB_IN_BLOCKS });
        await tocsin.serving(PARTITIONS);

        const trigger = { callbackUrl: receiver.url, delaySeconds: 3600, payload: PAYLOAD };
        const accepted = await registerUntilGone(api, trigger);

        expect(await tocsin.exited).toBe(1);
        const { reason } = await tocsin.logged('Stopping because of a fault');
        expect(reason).toContain(tocsin.dataDir);
        expect(reason).toMatch(/make room|Free some space/);
        await tocsin.logged('Stopped');
        await tocsin.start();
        expect(accepted.length).toBeGreaterThan(0);
        await expectPending(api, accepted);
        await api.sentinel(receiver, 0);
      },
    );
  });
}
