import assert from 'node:assert/strict';
import { ApiClient } from '../support/api-client';
import type { Receiver } from '../support/receiver';
import type { Container } from './container';

export const WORKERS = 2;

export interface RunningImage {
  readonly containers: readonly Container[];
  readonly processor: Container;
  readonly apiUrl: string;
  readonly receiver: Receiver;
}

/** In order. Each relies on those before it. */
export const CHECKS: Readonly<Record<string, (running: RunningImage) => Promise<void>>> = {
  "every role passes the image's health check": async ({ containers }) => {
    await Promise.all(containers.map((container) => container.healthy()));
  },

  'none is root, or can write to the root file system': async ({ containers }) => {
    for (const container of containers) {
      const { output } = await container.run('stat', '--format=%u', '/proc/1');
      assert.match(output, /^[1-9]\d*\n$/);
      assert.match((await container.run('touch', '/var/tmp/probe')).output, /Read-only/);
    }
  },

  'a webhook is delivered': async ({ apiUrl, receiver }) => {
    const api = new ApiClient(apiUrl);
    const trigger = { callbackUrl: `${receiver.url}/hook`, delaySeconds: 1, payload: { n: 1 } };
    const { status, text, json } = await api.register(trigger).finally(() => api.close());
    assert.ok(status < 300, text);
    const triggerId = String(json.triggerId);
    await receiver.receive([triggerId]);
    assert.equal(receiver.arrivalsOf(triggerId)[0]?.path, '/hook');
  },

  'the dashboard is served': async ({ apiUrl }) => {
    assert.match(await (await fetch(`${apiUrl}/ui/`)).text(), /<script/);
  },

  '`tocsin doctor` finds no fault': async ({ processor }) => {
    const { code, output } = await processor.run('tocsin', 'doctor');
    assert.equal(code, 0, output);
  },

  '`tocsin export` works': async ({ processor }) => {
    const { code, output } = await processor.run('tocsin', 'export', '/tmp/backup');
    assert.equal(code, 0, output);
  },

  'each ran two workers, and ends with code 0 on SIGTERM': async ({ containers }) => {
    for (const container of containers) {
      assert.equal(await container.stop(), 0, `${container.name} did not end with code 0`);
      assert.ok(container.output.includes(`"workers":${WORKERS}`), `${container.name} ran alone`);
    }
  },
};
