import { deferred } from '@tocsin/system';
import { ManualClock } from '@tocsin/system/testing';
import { FakeSocket } from './testing/fake-socket';
import { Rig } from './testing/rig';

// Names and sockets are both stand-ins here: no address below is ever connected to.
const PUBLIC = '93.184.216.34';
const PRIVATE = '10.0.0.7';
const LINK_LOCAL = '169.254.0.7';
const HOOK = 'http://shop.example/hooks';

let clock, rig, resolve, connect, catchUp;
beforeEach(() => {
  clock = new ManualClock();
  resolve = jest.fn().mockResolvedValue([PUBLIC]);
  connect = jest.fn(({ addresses, onData }) => new FakeSocket(addresses[0], onData));
  rig = new Rig(clock, { resolve, connect });
  rig.callers.set('shop', { reach: 'public' });
  catchUp = jest.spyOn(rig.callers, 'catchUp');
});
afterEach(() => Promise.all([rig.stop(), clock.advance(0)]));

const SUCCESS = { type: 'Tried', result: { statusCode: 200, error: null } };
const failed = (words) => ({
  type: 'Tried',
  result: { statusCode: null, error: expect.stringContaining(words) },
});
const notTried = (words) => ({ type: 'NotTried', reason: expect.stringContaining(words) });
const sockets = () => connect.mock.results.map(({ value }) => value);
const learnOnCatchUp = (caller, settings) =>
  catchUp.mockImplementation(async () => {
    rig.callers.set(caller, settings);
    return true;
  });

describe('the allow-list at delivery', () => {
  it('fails an attempt whose URL is no longer allowed', async () => {
    expect(await rig.send(HOOK)).toMatchObject(SUCCESS);
    expect(catchUp).not.toHaveBeenCalled();
    rig.callers.set('shop', { allowedUrls: ['http://shop.example/other'] });
    expect(await rig.send(HOOK)).toMatchObject(failed('allowedUrls'));
    expect(sockets().map(({ requests }) => requests)).toEqual([1]);
  });

  it.each(['shop', 'newcomer'])('catches up before it refuses %s', async (caller) => {
    rig.callers.set('shop', { allowedUrls: [] });
    learnOnCatchUp(caller, {});
    expect(await rig.send(HOOK, { caller })).toMatchObject(SUCCESS);
  });

  it('spends no attempt if it cannot catch up, or the caller stays unknown', async () => {
    expect(await rig.send(HOOK, { caller: 'stranger' })).toEqual(notTried('not known'));
    rig.callers.set('shop', { allowedUrls: [] });
    catchUp.mockResolvedValue(false);
    expect(await rig.send(HOOK)).toEqual(notTried('settings'));
  });

  it('shares a catch-up, but not one that began earlier', async () => {
    rig.callers.set('shop', { allowedUrls: [] });
    await Promise.all(Array.from({ length: 100 }, () => rig.send(HOOK)));
    expect(catchUp).toHaveBeenCalledTimes(2);
  });

  it('does not wait for a catch-up when it closes', async () => {
    catchUp.mockReturnValue(deferred().promise);
    const outcome = rig.send(HOOK, { caller: 'stranger' });
    await rig.sender.close(1000);
    expect(await outcome).toEqual(notTried('shutting down'));
  });

  it('is checked again after a wait for a connection', async () => {
    rig = new Rig(clock, { resolve, connect, connectionsInAll: 1 });
    const outcomes = [rig.send(HOOK), rig.send(HOOK)];
    rig.callers.set('shop', { allowedUrls: [] });
    expect(await Promise.all(outcomes)).toMatchObject([SUCCESS, notTried('changed')]);
  });
});

describe('the address guard', () => {
  it.each([
    ['127.0.0.1', 'public', 'privateNetworks'],
    [PRIVATE, 'loopback', 'privateNetworks'],
    [`::ffff:${PRIVATE}`, 'public', 'privateNetworks'],
    [LINK_LOCAL, 'private', 'linkLocal'],
  ])('refuses a name at %s with reach %s', async (address, reach, rule) => {
    rig.callers.set('shop', { reach });
    resolve.mockResolvedValue([address]);
    const outcome = await rig.send(HOOK);
    expect(outcome).toMatchObject(failed(rule));
    expect(outcome.result.error).not.toContain(address);
    expect(connect).not.toHaveBeenCalled();
  });

  it('offers only the allowed addresses of a name', async () => {
    resolve.mockResolvedValue([PRIVATE, PUBLIC, LINK_LOCAL]);
    expect(await rig.send(HOOK)).toMatchObject(SUCCESS);
    expect(connect.mock.calls).toMatchObject([[{ host: 'shop.example', addresses: [PUBLIC] }]]);
  });

  it('writes nothing to a socket that leads somewhere else after all', async () => {
    connect.mockImplementation(() => new FakeSocket(PRIVATE));
    expect(await rig.send(HOOK)).toMatchObject(failed('privateNetworks'));
    for (const socket of sockets()) expect(socket).toMatchObject({ requests: 0, destroyed: true });
  });

  it('catches up before it refuses', async () => {
    resolve.mockResolvedValue([PRIVATE]);
    catchUp.mockResolvedValue(false);
    expect(await rig.send(HOOK)).toEqual(notTried('settings'));
    learnOnCatchUp('shop', { reach: 'private' });
    expect(await rig.send(HOOK)).toMatchObject(SUCCESS);
  });

  it('judges the fresh connection of a resend', async () => {
    await rig.send(HOOK);
    await clock.advance(5000);
    resolve.mockResolvedValue([PRIVATE]);
    sockets()[0].isStale = true;
    expect(await rig.send(HOOK)).toMatchObject(failed('privateNetworks'));
    expect(sockets().map(({ requests }) => requests)).toEqual([2]);
  });

  it("never lends one caller another's socket", async () => {
    rig.callers.set('bank', {});
    for (const caller of ['shop', 'bank', 'shop']) await rig.send(HOOK, { caller });
    expect(sockets().map(({ requests }) => requests)).toEqual([2, 1]);
  });

  it('drops a kept-alive socket that is now out of reach', async () => {
    resolve.mockResolvedValue([PRIVATE]);
    rig.callers.set('shop', { reach: 'private' });
    expect(await rig.send(HOOK)).toMatchObject(SUCCESS);
    rig.callers.set('shop', { reach: 'public' });
    expect(await rig.send(HOOK)).toMatchObject(failed('privateNetworks'));
    expect(sockets()).toMatchObject([{ requests: 1, destroyed: true }]);
  });
});

describe('a host name', () => {
  it('is looked up once for a burst', async () => {
    await Promise.all(Array.from({ length: 20 }, () => rig.send(HOOK)));
    expect([resolve.mock.calls.length, sockets().length]).toEqual([1, 20]);
  });

  it('that is not found is asked for again soon', async () => {
    resolve.mockResolvedValueOnce([]);
    expect(await rig.send(HOOK)).toMatchObject(failed('not found'));
    await clock.advance(1000);
    expect(await rig.send(HOOK)).toMatchObject(SUCCESS);
  });

  it('that hangs delays no other, and opens nothing once its attempt is over', async () => {
    const late = deferred();
    resolve.mockReturnValueOnce(late.promise);
    const outcome = rig.send('http://slow.example');
    expect(await rig.send(HOOK)).toMatchObject(SUCCESS);
    await clock.advance(5000);
    expect(await outcome).toMatchObject(failed('was not resolved in 5 s'));
    late.resolve([PUBLIC]);
    await clock.advance(0);
    expect(connect).toHaveBeenCalledTimes(1);
  });
});
