import {
  carrying,
  DEFAULT_QUEUE,
  type Delivery,
  ID_ENTROPY_BYTES,
  newTriggerId,
  type Patch,
  PULL,
  type RegisterTrigger,
  type Registration,
  SAME_TARGET,
  SHARD_COUNT,
  shardOf,
  type Target,
} from '@tocsin/domain';
import { OLDEST_FORMAT } from '@tocsin/formats';
import { TOPICS, URLS } from './world/receivers';
import type { World } from './world/world';

export const CALLERS = ['alice', 'bob'];
export const YEAR_MS = 365 * 24 * 60 * 60 * 1000;
/** One is the start of another, and one holds a separator and a character beyond 16 bits. */
export const TAGS = ['sale', 'sales', 'a: 🔔'];

const EVERY_URL = Object.values(URLS);
const EVERY_TOPIC = Object.values(TOPICS);
const PRIORITIES = [0, 0, 0, 4, 9];
const NO_PAYLOAD = { payload: null, payloadType: 'json' } as const;
const NOT_UTF_8 = Buffer.from([0, 0xff]);

/** What is not left to chance. */
export interface Overrides {
  readonly key?: string;
  readonly idempotencyKey?: string;
  readonly tag?: string;
  readonly url?: string;
  readonly inMs?: number;
  readonly shard?: number;
  readonly timeoutMs?: number;
}

export function drawRegister(
  world: World,
  caller: string,
  overrides: Overrides = {},
): RegisterTrigger {
  const { clock, dice } = world;
  const registration = drawRegistration(world, caller, overrides);
  const shard = shardOf(registration) ?? overrides.shard ?? dice.between(0, SHARD_COUNT - 1);
  const triggerId = newTriggerId(clock.now(), shard, dice.bytes(ID_ENTROPY_BYTES));
  return { type: 'RegisterTrigger', triggerId, registration };
}

/** It has a time or a payload of its own, by which the checks tell its effect from another's. */
export function drawPatch(world: World): Patch {
  const { clock, dice } = world;
  const fireAt = dice.chance(0.6) ? clock.now() + drawDelayMs(world) : null;
  const target = dice.chance(0.4) ? drawTarget(world) : undefined;
  return {
    fireAt,
    priority: dice.chance(0.3) ? dice.pick(PRIORITIES) : null,
    ...(fireAt === null || dice.chance(0.5) ? drawPayload(world) : NO_PAYLOAD),
    target:
      target?.type === 'Webhook' ? { ...SAME_TARGET, url: target.url } : (target ?? SAME_TARGET),
  };
}

/** It is for the intake. A gateway draws its own. */
export function drawJobId({ dice }: World): string {
  return dice.bytes(6).toString('hex');
}

export function drawRegistration(
  world: World,
  caller: string,
  overrides: Overrides = {},
): Registration {
  const { clock, dice, scenario } = world;
  const { idempotencyKey, key = null } = overrides;
  const acceptedAt = clock.now();
  const fireAt = acceptedAt + (overrides.inMs ?? drawDelayMs(world));
  const queues = Object.keys(scenario.queues);
  const mayExpire = scenario.theme !== 'flood' && dice.chance(0.15);
  return {
    caller,
    acceptedAt,
    fireAt,
    expiresAt: mayExpire ? fireAt + dice.between(0, dice.pick([300, 5000])) : null,
    queue: queues.length > 0 && dice.chance(0.8) ? dice.pick(queues) : DEFAULT_QUEUE,
    priority: scenario.theme === 'flood' ? 0 : dice.pick(PRIORITIES),
    delivery: drawDelivery(world, overrides),
    retry: { maxAttempts: dice.between(1, 3), backoffMs: [100, 1000], jitter: 0.25 },
    idempotency:
      idempotencyKey === undefined
        ? null
        : { key: idempotencyKey, fingerprint: dice.pick(['a', 'a', 'b']) },
    key,
    tags: TAGS.filter((tag) => tag === overrides.tag || dice.chance(0.2)),
    schedule: null,
    traceparent: null,
    tracestate: null,
    precise: queues.length === 0 && fireAt % 8 === 0,
  };
}

function drawDelayMs({ dice }: World): number {
  return dice.chance(0.06) ? YEAR_MS : dice.between(-500, dice.pick([500, 4000, 10_000]));
}

function drawTarget({ dice, scenario }: World): Target {
  if (scenario.workers > 0 && dice.chance(0.7)) return PULL;
  if (dice.chance(0.15)) {
    const [topic, key] = [dice.pick(EVERY_TOPIC), dice.chance(0.5) ? 'record' : null];
    return {
      type: 'TopicTarget',
      topic,
      key,
      headers: [],
      hasHeaderList: false,
      partition: null,
      partitioner: 'murmur2',
    };
  }
  return webhookAt(dice.chance(0.4) ? URLS.healthy : dice.pick(EVERY_URL));
}

/** It has the API's defaults, so a patch that gives only a URL leads to the same. */
export function webhookAt(url: string): Target {
  return {
    type: 'Webhook',
    url,
    method: 'POST',
    headers: [],
    bodyFormat: 'envelope',
    credential: null,
  };
}

/** As the API gives one: only a JSON payload is in an envelope. */
function drawDelivery(world: World, { url, timeoutMs }: Overrides): Delivery {
  const { dice } = world;
  const target = url === undefined ? drawTarget(world) : webhookAt(url);
  const payload = dice.chance(0.1) ? NO_PAYLOAD : drawPayload(world);
  return {
    target: carrying(target, payload.payloadType),
    ...payload,
    timeoutMs: timeoutMs ?? dice.pick([200, 1000]),
  };
}

/** A third are binary, once the format allows that. */
function drawPayload({ control, dice }: World): Pick<Delivery, 'payload' | 'payloadType'> {
  const id = dice.bytes(4);
  if (control.format > OLDEST_FORMAT && id.readUInt8() % 3 === 0) {
    return { payload: Buffer.concat([NOT_UTF_8, id]), payloadType: 'binary' };
  }
  // A parser would change the spaces, the number and the escape.
  const text = `{ "id":"${id.toString('hex')}",  "n": 1.0e2, "s": "é\\u00e9" }`;
  return { payload: Buffer.from(text), payloadType: 'json' };
}
