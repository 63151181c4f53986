import {
  DEFAULT_QUEUE,
  ID_ENTROPY_BYTES,
  newTriggerId,
  type RegisterTrigger,
  SLOT_COUNT,
  slotOfKey,
} from '@tocsin/domain';
import { URLS } from './world/receivers';
import type { World } from './world/world';

export const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

const EVERY_URL = Object.values(URLS);

/** What is not left to chance. */
export interface Wishes {
  readonly key?: string;
  readonly url?: string;
  readonly inMs?: number;
  readonly slot?: number;
  readonly timeoutMs?: number;
}

export function drawRegister(
  { clock, dice, scenario }: World,
  caller: string,
  wishes: Wishes = {},
): RegisterTrigger {
  const { key } = wishes;
  const now = clock.now();
  const slot =
    key === undefined ? (wishes.slot ?? dice.between(0, SLOT_COUNT - 1)) : slotOfKey(caller, key);
  const inMs =
    wishes.inMs ??
    (dice.chance(0.06) ? YEAR_MS : dice.between(-500, dice.pick([500, 4000, 10_000])));
  const url = wishes.url ?? (dice.chance(0.4) ? URLS.healthy : dice.pick(EVERY_URL));
  const queues = Object.keys(scenario.queues);
  const mayExpire = scenario.theme !== 'flood' && dice.chance(0.15);
  // A parser would change the spaces, the number and the escape.
  const text = `{ "id":"${dice.bytes(4).toString('hex')}",  "n": 1.0e2, "s": "é\\u00e9" }`;
  return {
    type: 'RegisterTrigger',
    triggerId: newTriggerId(now, slot, dice.bytes(ID_ENTROPY_BYTES)),
    registration: {
      caller,
      acceptedAt: now,
      fireAt: now + inMs,
      expiresAt: mayExpire ? now + inMs + dice.between(0, dice.pick([300, 5000])) : null,
      queue: queues.length > 0 && dice.chance(0.8) ? dice.pick(queues) : DEFAULT_QUEUE,
      priority: scenario.theme === 'flood' ? 0 : dice.pick([0, 0, 0, 4, 9]),
      delivery: {
        target: { url, method: 'POST', headers: [], bodyFormat: 'raw' },
        payload: dice.chance(0.1) ? null : Buffer.from(text),
        timeoutMs: wishes.timeoutMs ?? dice.pick([200, 1000]),
      },
      retry: { maxAttempts: dice.between(1, 3), backoffMs: [100, 1000], jitter: 0.25 },
      idempotency: key === undefined ? null : { key, fingerprint: dice.pick(['a', 'a', 'b']) },
    },
  };
}
