import { startTestApi } from '../testing/test-api';

let api;
afterEach(() => api.close());

const ask = (requests) => api.call('POST', '/v1/triggers/fingerprints', { payload: { requests } });
const one = { idempotencyKey: 'a' };

it('does not call a key free when its owner gave no answer', async () => {
  api = await startTestApi();
  expect((await ask([one])).json()).toEqual({ fingerprints: [null] });
  api.gateway.foundReservation = { type: 'Unavailable' };
  expect((await ask([one])).statusCode).toBe(503);
});

it('refuses too many keys, and an item without one', async () => {
  api = await startTestApi();
  for (const requests of [Array(1001).fill(one), [{ key: 'k' }], [{ ...one, other: 1 }], ['a']]) {
    expect((await ask(requests)).statusCode).toBe(400);
  }
});

it('asks no owner that may be of the first release', async () => {
  api = await startTestApi(undefined, 1);
  expect((await ask([one])).json().code).toBe('upgrade_needed');
});
