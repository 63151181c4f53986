import { Socket } from 'node:net';
import os from 'node:os';
import { deferred } from '@tocsin/system';
import { ManualClock } from '@tocsin/system/testing';
import { MAX_SOCKET_AGE_MS } from './connection';
import { lookupError } from './name-cache';
import { FakeSocket } from './testing/fake-socket';
import { Rig } from './testing/rig';

// Names and sockets are stand-ins here, so nothing reaches a network.
const URL = 'http://hooks.test./';

let clock, rig;
beforeEach(() => (clock = new ManualClock()));
afterEach(async () => {
  jest.restoreAllMocks();
  await Promise.all([rig.stop(), clock.advance(0)]);
});

describe('a host with only an IPv6 address that cannot be connected to', () => {
  const address = (family, scopeid) => ({ family, scopeid, internal: false });
  function sendFrom(...addresses) {
    jest.spyOn(os, 'networkInterfaces').mockReturnValue({ eth0: addresses });
    const error = Object.assign(new Error('connect'), { code: 'EADDRNOTAVAIL', address: '::1' });
    rig = new Rig(clock, {
      resolve: async () => ['::1'],
      connect: () => new Socket().destroy(error),
    });
    return rig.send(URL);
  }

  it('spends an attempt, which says why, if the dispatcher has no IPv6', async () => {
    expect((await sendFrom(address('IPv4'), address('IPv6', 2))).result.error).toBe(
      'the host has only IPv6 addresses, and the dispatcher has no IPv6',
    );
  });

  it('spends none if it has, since it must have run out of ports', async () => {
    expect((await sendFrom(address('IPv6', 0))).type).toBe('NotTried');
  });
});

describe('a look-up that fails', () => {
  const NOT_TRIED = { type: 'NotTried', reason: "the dispatcher's name servers do not answer" };
  const timingOut = () => Promise.reject(lookupError('ETIMEOUT'));
  const hanging = () => deferred().promise;
  const working = async () => ['a.root.test'];

  it.each([
    ['fails, and so does the root', timingOut, timingOut, NOT_TRIED],
    ['outlasts the attempt, and so does the root', hanging, hanging, NOT_TRIED],
    ['fails alone', timingOut, working, { type: 'Tried' }],
    ['alone outlasts the attempt', hanging, working, { type: 'Tried' }],
  ])('is judged when the name %s', async (_, forName, resolveNs, expected) => {
    const dns = { resolve4: forName, resolve6: forName, resolveNs, cancel: jest.fn() };
    const nameSources = { read: () => '', openDns: () => dns, lookUp: timingOut };
    rig = new Rig(clock, { resolve: undefined, nameSources, connect: jest.fn() });
    const outcome = rig.send(URL, { timeoutMs: 1000 });
    await clock.advance(1000);
    expect(await outcome).toMatchObject(expected);
  });
});

it('follows a change in DNS on a connection that is never idle', async () => {
  let address = '127.0.0.1';
  const sockets = [];
  const connect = ({ addresses, onData }) =>
    sockets[sockets.push(new FakeSocket(addresses[0], onData)) - 1];
  rig = new Rig(clock, { resolve: async () => [address], connect });
  await rig.send(URL);
  address = '127.0.0.2';
  for (const waitMs of [MAX_SOCKET_AGE_MS - 1, 1]) {
    await clock.advance(waitMs);
    await rig.send(URL);
  }
  expect(sockets.map(({ remoteAddress, requests }) => [remoteAddress, requests])).toEqual([
    ['127.0.0.1', 2],
    ['127.0.0.2', 1],
  ]);
});
