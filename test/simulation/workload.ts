import type { Gateway } from '@tocsin/cluster';
import { type CancelTrigger, type RegisterTrigger, SLOT_COUNT } from '@tocsin/domain';
import { type Call, wasAccepted } from './history';
import { drawRegister } from './registers';
import type { Cluster } from './world/cluster';
import { BYSTANDER_URL, URLS } from './world/receivers';
import type { World } from './world/world';

export const CALLERS = ['alice', 'bob'];
const KEYS = ['one', 'two', 'three'];
const FLOOD_SIZE = 30;
const FLOOD_AT_MS = 2000;
/** Cancels and look-ups go to recent triggers, where the races are. */
const RECENT_REGISTERS = 12;

type Request = (cluster: Cluster) => void;

/** A request that is listed twice is made twice as often. */
const REQUESTS: readonly Request[] = [
  registerPlain,
  registerPlain,
  registerBurst,
  raceForKey,
  raceForKey,
  cancel,
  cancel,
  cancel,
  lookUp,
  lookUp,
];

export function scheduleWorkload(cluster: Cluster): void {
  const { clock, dice, scenario } = cluster.world;
  const isFlooded = scenario.theme === 'flood';
  if (isFlooded) clock.after(FLOOD_AT_MS, () => flood(cluster));
  for (let made = 0; made < scenario.requests; made++) {
    const request = isFlooded ? registerBystander : dice.pick(REQUESTS);
    clock.after(dice.between(0, scenario.busyMs), () => request(cluster));
  }
}

/** Each key is then in an inbox, whether its holder is unfinished, retained or forgotten. */
export function useEveryKey(cluster: Cluster): void {
  for (const caller of CALLERS) {
    for (const key of KEYS) register(cluster, drawRegister(cluster.world, caller, { key }));
  }
}

function registerPlain(cluster: Cluster): void {
  register(cluster, drawRegister(cluster.world, cluster.world.dice.pick(CALLERS)));
}

/** They share inbox frames, which an owner may then have to take in parts. */
function registerBurst(cluster: Cluster): void {
  const { world } = cluster;
  const { dice } = world;
  // Some fall due together, which is what fills a lane or a queue.
  const herd = dice.chance(0.5) ? { inMs: dice.between(0, 2000) } : undefined;
  const caller = dice.pick(CALLERS);
  for (let left = dice.between(2, 6); left > 0; left--) {
    register(cluster, drawRegister(world, herd ? caller : dice.pick(CALLERS), herd));
  }
}

/** All at once, in one partition, for a destination that is slow, dead or hanging. */
function flood(cluster: Cluster): void {
  const { world } = cluster;
  const { dice } = world;
  const [caller, slot] = [dice.pick(CALLERS), dice.between(0, SLOT_COUNT - 1)];
  const url = dice.pick([URLS.healthy, URLS.broken, URLS.hanging, URLS.hanging]);
  for (let made = 0; made < FLOOD_SIZE; made++) {
    register(cluster, drawRegister(world, caller, { url, slot, inMs: 500, timeoutMs: 3000 }));
  }
}

function registerBystander(cluster: Cluster): void {
  const { dice } = cluster.world;
  const wishes = { url: BYSTANDER_URL, inMs: dice.between(0, 1000) };
  register(cluster, drawRegister(cluster.world, dice.pick(CALLERS), wishes));
}

function raceForKey(cluster: Cluster): void {
  const { dice } = cluster.world;
  const [caller, key] = [dice.pick(CALLERS), dice.pick(KEYS)];
  for (let left = dice.between(1, 3); left > 0; left--) {
    register(cluster, drawRegister(cluster.world, caller, { key }));
  }
}

function cancel(cluster: Cluster): void {
  const target = drawTarget(cluster.world);
  if (!target) return;
  const input: CancelTrigger = { type: 'CancelTrigger', ...target };
  call(cluster, cluster.world.history.cancels, input, (gateway) => submit(gateway, input));
}

function lookUp(cluster: Cluster): void {
  const target = drawTarget(cluster.world);
  if (!target) return;
  call(cluster, cluster.world.history.lookUps, target, (gateway) =>
    gateway.lookUp(target.caller, target.triggerId),
  );
}

function register(cluster: Cluster, input: RegisterTrigger): void {
  const { world } = cluster;
  call(cluster, world.history.registers, input, async (gateway) => {
    const outcome = await submit(gateway, input);
    const hasProcessor = cluster.processes.some(({ processor }) => processor);
    if (outcome.type === 'Registered' && !hasProcessor) world.count('register with no processor');
    return outcome;
  });
}

async function submit(gateway: Gateway, input: RegisterTrigger | CancelTrigger) {
  const [outcome] = await gateway.submit([input]);
  if (!outcome) throw new Error('Expected an outcome for the input, found none');
  return outcome;
}

/** Puts a request to any API instance that is up, and writes down what came of it. */
function call<Input extends { triggerId: string }, Result extends { type: string }>(
  { processes, world }: Cluster,
  calls: Call<Input, Result>[],
  input: Input,
  perform: (gateway: Gateway) => Promise<Result>,
): void {
  const ready = processes.flatMap(({ clock, gateway, link, state }) =>
    gateway && clock.isRunning && state === 'started' ? { gateway, link } : [],
  );
  if (ready.length === 0) return;
  const { gateway, link } = world.dice.pick(ready);
  const { hindrances } = link;
  const made: Call<Input, Result> = { input, sentAt: world.clock.now() };
  calls.push(made);
  perform(gateway).then(
    (result) => {
      made.answer = { result, at: world.clock.now(), wasHindered: link.hindrances > hindrances };
      const asked = 'type' in input ? String(input.type) : 'LookUp';
      world.trace(link.name, () => `answers ${asked} ${input.triggerId}: ${result.type}`);
    },
    (error: unknown) => world.fail(link.name, error),
  );
}

/** An id that a caller was given. Now and then another caller tries it. */
function drawTarget({ dice, history }: World): { caller: string; triggerId: string } | undefined {
  const accepted = history.registers.filter(wasAccepted).slice(-RECENT_REGISTERS);
  if (accepted.length === 0) return undefined;
  const { triggerId, registration } = dice.pick(accepted).input;
  return { triggerId, caller: dice.chance(0.05) ? 'mallory' : registration.caller };
}
