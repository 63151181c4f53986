import { ControlLimitError } from '@tocsin/control';
import { LogUnavailableError } from '@tocsin/log';
import { startTestApi } from '../testing/test-api';

const open = { name: 'mail', ratePerSecond: null, concurrency: null, paused: false };

let api;
beforeEach(async () => (api = await startTestApi()));
afterEach(() => api.close());

const mail = async (method, payload?) =>
  (await api.call(method, '/v1/queues/mail', { payload })).json();

describe('a queue', () => {
  it('has no limits until it is configured', async () => {
    expect(await mail('GET')).toEqual(open);
    expect((await api.call('GET', '/v1/queues')).json()).toEqual({ items: [] });
  });

  it('is replaced by PUT, which takes what GET shows', async () => {
    await mail('PUT', { concurrency: 2, paused: true });
    expect(await mail('PUT', { ratePerSecond: 0.5 })).toEqual({ ...open, ratePerSecond: 0.5 });
    expect(await mail('PUT', await mail('GET'))).toEqual({ ...open, ratePerSecond: 0.5 });
  });

  it('keeps what a PATCH leaves out, and loses what it sets to null', async () => {
    await mail('PUT', { ratePerSecond: 5, concurrency: 2 });
    expect(await mail('PATCH', { paused: true, concurrency: null })).toEqual({
      ...open,
      ratePerSecond: 5,
      paused: true,
    });
  });

  it('keeps, and shows, what was just changed through another instance', async () => {
    await api.elsewhere((control) => control.configureQueue('shop', 'mail', { concurrency: 2 }));
    expect(await mail('PATCH', { paused: true })).toMatchObject({ concurrency: 2, paused: true });
    await api.elsewhere((control) => control.configureQueue('shop', 'bulk', { concurrency: 1 }));
    const { items } = (await api.call('GET', '/v1/queues')).json();
    expect(items.map(({ name }) => name)).toEqual(['bulk', 'mail']);
  });

  it.each([
    [{ rate: 1 }, 'unknown_field', 'rate'],
    [{ ratePerSecond: 0 }, 'invalid_field', 'ratePerSecond'],
    [{ concurrency: 1.5 }, 'invalid_field', 'concurrency'],
    [{ paused: 'yes' }, 'invalid_field', 'paused'],
    [{ name: 'other' }, 'conflicting_fields', 'name'],
  ])('refuses %j', async (body, code, field) => {
    expect(await mail('PATCH', body)).toMatchObject({ code, field });
    expect(await mail('GET')).toEqual(open);
  });

  it('needs a name that a trigger could give', async () => {
    expect((await api.call('PUT', '/v1/queues/a:b', { payload: {} })).json().field).toBe('name');
  });

  it.each([
    [new LogUnavailableError('away'), 'unavailable'],
    [new ControlLimitError('queuesPerCaller'), 'limit_reached'],
  ])('answers a write that fails with %s as %s', async (error, code) => {
    jest.spyOn(api.control, 'configureQueue').mockRejectedValue(error);
    expect(await mail('PUT', {})).toMatchObject({ code });
  });
});

it('refuses a caller that keeps changing its queues, until it slows down', async () => {
  const configure = jest
    .spyOn(api.control, 'configureQueue')
    .mockResolvedValue({ ratePerSecond: null, concurrency: null, paused: true });
  for (let count = 0; count < 1000; count++)
    await api.app.inject({
      method: 'PUT',
      url: '/v1/queues/mail',
      payload: {},
      headers: { authorization: `Bearer ${api.keys.shop}` },
    });
  expect(await mail('PUT', {})).toMatchObject({ status: 429, retryAfterSeconds: 1 });
  expect(configure).toHaveBeenCalledTimes(1000);
  await api.clock.advance(500);
  expect(await mail('PUT', {})).toMatchObject({ name: 'mail' });
});
