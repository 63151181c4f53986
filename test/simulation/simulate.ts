import { setImmediate } from 'node:timers/promises';
import { checkRun } from './checks';
import { Inboxes } from './checks/inboxes';
import { CompletionWatch } from './checks/completion-watch';
import { scheduleDisturbances } from './disturbances';
import { scheduleFaults, scheduleMistakenEvictions, suspendAll } from './faults';
import { installProbes } from './probes';
import { YEAR_MS } from './inputs';
import type { SeedReport } from './report';
import { scheduleUpgrade } from './upgrade';
import { Workers } from './workers';
import { scheduleWorkload } from './workload';
import { Cluster } from './world/cluster';
import { World } from './world/world';

const HEARTBEAT_MS = 250;
const HOUR_MS = 60 * 60 * 1000;
/** Room for several leases to run out in turn, behind the smallest window. */
const FINISH_WITHIN_MS = 180_000;
/** Long enough for calls to be answered, and for the reconciler to get going. */
const AFTERMATH_MS = 2500;
const SAMPLED_BEATS = 0.03;
/** An owner's inbox, a look at the journal, the owner directory, a dispatcher and an auditor. */
const MAX_CURSORS_PER_PARTITION = 5;

/** Runs one seed: load and faults, then calm until all is finished, then the checks. */
export async function simulate(seed: number, print?: (line: string) => void): Promise<SeedReport> {
  const world = new World(seed, print);
  const cluster = new Cluster(world);
  const onRejection = (error: unknown): void => world.fail('an unhandled rejection', error);
  const removeProbes = installProbes(world);
  process.on('unhandledRejection', onRejection);
  try {
    const inboxes = new Inboxes(cluster);
    await play(cluster, new CompletionWatch(cluster, inboxes));
    await checkRun(cluster, inboxes);
  } catch (error) {
    world.fail('the run', error);
  } finally {
    // Node reports unhandled rejections only when its event loop turns.
    await setImmediate();
    process.off('unhandledRejection', onRejection);
    removeProbes();
  }
  return { seed, violations: world.violations, counts: world.counts };
}

async function play(cluster: Cluster, completion: CompletionWatch): Promise<void> {
  const { machines, world } = cluster;
  const { dice, scenario } = world;
  world.trace('scenario', () => JSON.stringify(scenario));
  if (scenario.faults === 0) world.count('seed without faults');
  scheduleDisturbances(world);
  for (const machine of machines) cluster.start(machine);
  const workers = new Workers(cluster);
  scheduleWorkload(cluster);
  scheduleFaults(cluster);
  scheduleMistakenEvictions(cluster);
  scheduleUpgrade(cluster);
  await runFor(cluster, workers, scenario.busyMs + HEARTBEAT_MS);

  // With work still open, so that the reconciler has pending and leased rows to judge.
  if (scenario.faults > 0 && dice.chance(0.25)) await suspendAll(cluster, HOUR_MS);
  await runFor(cluster, workers, AFTERMATH_MS);
  await demandFinish(cluster, workers, completion);
  if (scenario.waitsAYear && world.violations.length === 0) {
    await suspendAll(cluster, YEAR_MS);
    await runFor(cluster, workers, AFTERMATH_MS);
    await demandFinish(cluster, workers, completion);
  }
  for (const machine of machines) cluster.kill(machine);
}

async function demandFinish(
  cluster: Cluster,
  workers: Workers,
  completion: CompletionWatch,
): Promise<void> {
  const { world } = cluster;
  const giveUpAt = world.clock.monotonic() + FINISH_WITHIN_MS;
  for (let debt = completion.debt(); debt !== undefined; debt = completion.debt()) {
    if (world.clock.monotonic() >= giveUpAt) {
      world.violate('promise 1', debt);
      return;
    }
    await runFor(cluster, workers, 4 * HEARTBEAT_MS);
  }
}

async function runFor(cluster: Cluster, workers: Workers, durationMs: number): Promise<void> {
  const { broker, machines, world } = cluster;
  for (let passedMs = 0; passedMs < durationMs; passedMs += HEARTBEAT_MS) {
    await world.clock.advance(HEARTBEAT_MS);
    broker.tick();
    workers.tick();
    if (world.dice.chance(SAMPLED_BEATS)) cluster.sample(world.dice.pick(machines));
    for (const { name, log } of cluster.processes) {
      if (log.cursors.size <= MAX_CURSORS_PER_PARTITION * world.scenario.partitions) continue;
      world.violate('promise 9', `${name} has ${log.cursors.size} cursors open`);
    }
  }
}
