import { DEFAULT_CALLER_SETTINGS as settings, OPEN_QUEUE } from '@tocsin/domain';
import { effectOf, recordOf } from './fold';

const LIMITS = { callers: 1, keysPerCaller: 1, queuesPerCaller: 1 };
const NONE = { type: 'None' };
const caller = 'shop';

const configured = (firstSecret) => ({ type: 'CallerConfigured', caller, settings, firstSecret });
const issued = (keyId) => ({
  type: 'KeyIssued',
  caller,
  key: { keyId, hash: keyId, createdAt: 1 },
});
const revoked = (keyId) => ({ type: 'KeyRevoked', caller, keyId });
const rotated = (sealed) => ({ type: 'SigningSecretRotated', caller, sealed, overlapUntil: 9 });
const used = (keyId, ...others) => ({
  type: 'SealingKeysUsed',
  keyIds: [keyId],
  heldKeyIds: [keyId, ...others],
});
const patched = (queue, patch) => ({
  type: 'QueueConfigured',
  caller,
  queue,
  fields: Object.keys(patch),
  values: { ...OPEN_QUEUE, ...patch },
});

/** The effect of the last event, after those before it. */
function lastEffect(...events) {
  const state = { callers: new Map(), intakeTopics: new Map(), sealingKeyIds: [] };
  let effect;
  for (const event of events) {
    effect = effectOf(state, event, LIMITS);
    if (effect.type === 'CallerChanged') state.callers.set(effect.after.caller, effect.after);
    if (effect.type === 'SealingKeysChanged') state.sealingKeyIds = effect.keyIds;
  }
  return effect;
}

it('keeps the first secret of two creations', () => {
  const second = { ...configured('b'), settings: { ...settings, jitterMs: 1 } };
  expect(lastEffect(configured('a'), second).after).toMatchObject({
    secret: 'a',
    settings: { jitterMs: 1 },
  });
});

it('remembers only the secret that was replaced last', () => {
  expect(lastEffect(configured('a'), rotated('b'), rotated('c')).after).toMatchObject({
    secret: 'c',
    retiring: { sealed: 'b', until: 9 },
  });
});

it('takes only the named fields of a patch, and drops a queue that is open again', () => {
  const events = [patched('q', { paused: true }), patched('q', { concurrency: 1 })];
  expect(lastEffect(...events).after.queues).toEqual(
    new Map([['q', { ratePerSecond: null, concurrency: 1, paused: true }]]),
  );
  expect(lastEffect(...events, patched('q', OPEN_QUEUE)).after.queues).toEqual(new Map());
});

it.each([
  configured('a'),
  issued('k'),
  revoked('k'),
  rotated('b'),
  patched('q', { paused: true }),
  used('x'),
])('changes nothing when $type comes twice in a row', (event) => {
  expect(lastEffect(event, event)).toEqual(NONE);
});

it.each([
  ['callers', configured('a'), { ...configured('a'), caller: 'bank' }],
  ['keysPerCaller', issued('k'), issued('l')],
  ['queuesPerCaller', patched('q', { paused: true }), patched('r', { paused: true })],
])('holds the limit on %s', (limit, first, second) => {
  expect(lastEffect(first, second)).toEqual({ type: 'OverLimit', limit });
});

it('imports a caller whole, and never over what the log says of it', () => {
  const { after } = lastEffect(configured('a'), issued('k'), patched('q', { paused: true }));
  const imported = { type: 'CallerImported', ...recordOf(after) };
  expect(lastEffect(imported).after).toEqual(after);
  expect(lastEffect(imported, revoked('k'), imported)).toEqual(NONE);
  expect(lastEffect(configured('b'), imported)).toEqual(NONE);
});

it('records a sealing key only from a writer that holds the earlier ones', () => {
  expect(lastEffect(used('x'), used('y'))).toEqual(NONE);
  expect(lastEffect(used('x'), used('y', 'x')).keyIds).toEqual(['x', 'y']);
});
