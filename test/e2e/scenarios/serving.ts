import { beforeAll, describe, expect, it } from '@jest/globals';
import { TEST_SECRETS } from '../../support/tocsin-process';
import type { BackEnd } from '../support/back-ends';
import { answering, type Instance, PARTITIONS, sharedSite } from '../support/site';
import { deliveryScenarios } from './delivery';
import { retryScenarios } from './retries';

/** All that needs no more than one process that keeps running. */
export function describeServing(backEnd: BackEnd): void {
  describe('tocsin serve --caller', () => {
    const site = sharedSite();
    let instance: Instance;

    beforeAll(async () => {
      const args = [
        'serve',
        ...backEnd(),
        '--caller',
        'shop',
        '--log-level',
        'debug',
        '--allowed-urls',
        '*',
        '--allow-private-networks',
      ];
      instance = await site.prepare({ args });
      await instance.tocsin.start();
      await instance.tocsin.serving(PARTITIONS);
    });

    describe('delivery', () => {
      deliveryScenarios(site, () => instance.api);
      retryScenarios(site, () => instance.api);
    });

    describe('operation', () => {
      it('answers probes and gives metrics without a key', async () => {
        const stranger = site.caller(instance.tocsin, 'not-a-key');

        expect((await stranger.call('GET', '/healthz')).json).toEqual({ status: 'ok' });
        expect((await stranger.call('GET', '/readyz')).json).toEqual({ status: 'ready' });
        expect(await stranger.metric('tocsin_partitions_serving')).toBe(PARTITIONS);
        expect(await stranger.metric('tocsin_clock_trusted')).toBe(1);
        expect((await stranger.register({})).status).toBe(401);
      });

      it('has only the named caller, and no echo receiver', async () => {
        const { url: callbackUrl } = await site.receiver();
        const { triggerId } = await instance.api.add({ callbackUrl, delaySeconds: 3600 });
        const admin = site.caller(instance.tocsin, TEST_SECRETS.TOCSIN_ADMIN_KEY);

        expect((await admin.find(`${triggerId}?caller=shop`)).status).toBe(200);
        expect((await admin.find(`${triggerId}?caller=dev`)).json.code).toBe('caller_not_found');
        expect((await admin.call('POST', '/dev/echo', {})).status).toBe(404);
      });

      it('keeps secrets out of all that it writes, even at the debug level', async () => {
        const { api, tocsin } = instance;
        const receiver = await site.receiver(answering(410));
        const { triggerId } = await api.add({
          callbackUrl: `${receiver.url}/?token=secret-in-url`,
          delaySeconds: 0,
          headers: { Authorization: 'Bearer secret-in-header' },
          payload: 'secret-in-payload',
        });
        await api.ended(triggerId);
        await site.caller(tocsin, 'secret-in-wrong-key').get(triggerId);

        expect(await tocsin.stop('SIGTERM')).toBe(0);

        const written = JSON.stringify([tocsin.log.items, tocsin.output.items]);
        for (const secret of [...Object.values(TEST_SECRETS), 'secret-in-']) {
          expect(written).not.toContain(secret.replace('whsec_', ''));
        }
      });
    });
  });
}
