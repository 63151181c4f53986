import {
  byId,
  CATCH_UP_POLICIES,
  ID_ENTROPY_BYTES,
  newTriggerId,
  OVERLAP_POLICIES,
  type Recurrence,
  type RunTemplate,
  SAME_TARGET,
  type ScheduleDefinition,
  type ScheduleName,
  shardOfKey,
} from '@tocsin/domain';
import { readSchedule, write } from './calls';
import { CALLERS, drawJobId, drawRegistration } from './inputs';
import type { Cluster } from './world/cluster';
import type { World } from './world/world';

/** They are keys too, and a schedule shares its slot with the key of its name. */
const NAMES = ['one', 'two', 'one:two'];
const DAY_MS = 24 * 60 * 60 * 1000;
/** Schedules end by then, so that a run of the simulator can. */
const OVERTIME_MS = 2000;
/** So few such runs fit in a page that a short backfill takes several. */
const LARGE_PAYLOAD_BYTES = 40_000;

/** Each has a fixed period, so that the checks can tell its slots without the cron library. */
export const CRON_PERIODS_MS: Readonly<Record<string, number>> = {
  '* * * * * *': 1000,
  '*/2 * * * * *': 2000,
};

export const SCHEDULE_REQUESTS = [
  put,
  putAgain,
  putAnotherTemplate,
  pauseAWhile,
  remove,
  remove,
  runNow,
  disturbUpcomingRun,
  disturbUpcomingRun,
  disturbUpcomingRun,
];

/** One under each policy for catching up, so that any outage meets all three. */
export function putFirstSchedules(cluster: Cluster): void {
  const { world } = cluster;
  CATCH_UP_POLICIES.forEach((catchUp, index) => {
    const schedule = { caller: world.dice.pick(CALLERS), name: NAMES[index] ?? '' };
    writePut(cluster, schedule, { ...drawDefinition(world), catchUp });
  });
  world.clock.after(world.dice.between(0, world.scenario.busyMs / 2), () => backfill(cluster));
}

function put(cluster: Cluster): void {
  const { world } = cluster;
  const { dice } = world;
  const schedule = { caller: dice.pick(CALLERS), name: dice.pick(NAMES) };
  writePut(cluster, schedule, drawDefinition(world));
}

function putAgain(cluster: Cluster): void {
  const { definition, ...schedule } = drawKnown(cluster.world);
  for (let left = cluster.world.dice.between(1, 3); left > 0; left--) {
    writePut(cluster, schedule, definition);
  }
}

function putAnotherTemplate(cluster: Cluster): void {
  const { world } = cluster;
  const { definition, ...schedule } = drawKnown(world);
  writePut(cluster, schedule, { ...definition, ...drawTemplate(world) });
}

function pauseAWhile(cluster: Cluster): void {
  const { clock, dice } = cluster.world;
  const { caller, name } = drawKnown(cluster.world);
  write(cluster, { type: 'PauseSchedule', caller, name });
  clock.after(dice.between(0, OVERTIME_MS), () =>
    write(cluster, { type: 'ResumeSchedule', caller, name, acceptedAt: clock.now() }),
  );
}

/** Often while a backfill is under way, or with the name taken again at once. */
function remove(cluster: Cluster): void {
  const { world } = cluster;
  const { definition, ...schedule } = drawKnown(world);
  if (world.dice.chance(0.6)) backfill(cluster, schedule);
  world.clock.after(world.dice.between(0, 12 * world.scenario.maxLatencyMs), () => {
    write(cluster, { type: 'DeleteSchedule', ...schedule, jobId: drawJobId(world) });
    if (world.dice.chance(0.7)) writePut(cluster, schedule, definition);
  });
}

function runNow(cluster: Cluster): void {
  const { clock, dice } = cluster.world;
  const { caller, name } = drawKnown(cluster.world);
  const acceptedAt = clock.now();
  const triggerId = newTriggerId(
    acceptedAt,
    shardOfKey(caller, name),
    dice.bytes(ID_ENTROPY_BYTES),
  );
  write(cluster, {
    type: 'RunSchedule',
    caller,
    name,
    acceptedAt,
    triggerId,
    idempotencyKey: null,
  });
}

/** Each has a day of its own, by which the checks tell its runs from another's. */
export function backfill(
  cluster: Cluster,
  { caller, name }: ScheduleName = drawKnown(cluster.world),
): void {
  const { world } = cluster;
  const { clock, dice, history } = world;
  const from = clock.now() - (history.writes.length + 1) * DAY_MS;
  const to = from + (dice.chance(0.3) ? DAY_MS / 2 : dice.between(0, 6000));
  const range = { from, to };
  write(cluster, { type: 'BackfillSchedule', caller, name, range, jobId: drawJobId(world) });
}

/** By the time that the request comes, the run may have fired. */
function disturbUpcomingRun(cluster: Cluster): void {
  const { clock, dice } = cluster.world;
  const { caller, name, definition } = drawKnown(cluster.world);
  readSchedule(cluster, { caller, name }, ({ progress: { upcoming } }) => {
    if (!upcoming) return;
    const ref = byId(upcoming.triggerId);
    const fireAt = clock.now() + dice.between(0, 3000);
    const patch = {
      fireAt,
      priority: null,
      payload: null,
      payloadType: 'json' as const,
      target: SAME_TARGET,
    };
    if (dice.chance(0.5)) write(cluster, { type: 'UpdateTrigger', caller, ref, patch });
    else write(cluster, { type: 'CancelTrigger', caller, ref, purge: dice.chance(0.3) });
    if (dice.chance(0.1)) replace(cluster, { caller, name }, definition);
  });
}

/** There is no such schedule, so the delete is refused. */
export function deleteThenPut(cluster: Cluster): void {
  const { world } = cluster;
  const name = `new-${world.history.definitions.length}`;
  replace(cluster, { caller: world.dice.pick(CALLERS), name }, drawDefinition(world));
}

/** The PUT was accepted a while ago, as by an API instance that then stalled, so a slot can lie between. */
function replace(cluster: Cluster, schedule: ScheduleName, definition: ScheduleDefinition): void {
  const { world } = cluster;
  write(cluster, { type: 'DeleteSchedule', ...schedule, jobId: drawJobId(world) });
  writePut(cluster, schedule, definition, world.dice.between(0, 1000));
}

function writePut(
  cluster: Cluster,
  schedule: ScheduleName,
  definition: ScheduleDefinition,
  stalledMs = 0,
): void {
  const { clock, history } = cluster.world;
  history.definitions.push({ ...schedule, definition });
  write(cluster, {
    type: 'PutSchedule',
    ...schedule,
    acceptedAt: clock.now() - stalledMs,
    definition,
  });
}

/** One of the schedules that were put last. It may have been deleted since. */
function drawKnown(world: World): ScheduleName & { definition: ScheduleDefinition } {
  const known = world.history.definitions.slice(-4);
  if (known.length > 0) return world.dice.pick(known);
  return { caller: 'mallory', name: 'one', definition: drawDefinition(world) };
}

function drawDefinition(world: World): ScheduleDefinition {
  const { clock, dice, scenario } = world;
  const recurrence: Recurrence = dice.chance(0.4)
    ? {
        type: 'Cron',
        expression: dice.pick(Object.keys(CRON_PERIODS_MS)),
        timezone: 'UTC',
        dialect: null,
      }
    : { type: 'Interval', everyMs: dice.pick([1000, 2000, 3000]) };
  const leftMs = Math.max(0, scenario.busyMs - clock.monotonic()) + OVERTIME_MS;
  return {
    owner: null,
    regions: null,
    recurrence,
    startAt: dice.chance(0.4) ? clock.now() + dice.between(-5000, 3000) : null,
    endAt: clock.now() + dice.pick([leftMs, leftMs, dice.between(0, leftMs)]),
    maxRuns: dice.chance(0.25) ? dice.between(1, 5) : null,
    overlap: dice.pick(['allow', ...OVERLAP_POLICIES]),
    catchUp: dice.pick(['all', ...CATCH_UP_POLICIES]),
    ...drawTemplate(world),
  };
}

function drawTemplate(world: World): { template: RunTemplate; fingerprint: string } {
  const { dice } = world;
  const { queue, priority, delivery, retry, tags, fireAt, expiresAt } = drawRegistration(world, '');
  const payload = dice.chance(0.05) ? Buffer.alloc(LARGE_PAYLOAD_BYTES, '1') : delivery.payload;
  const template = {
    queue,
    priority,
    delivery: { ...delivery, payload },
    retry,
    tags,
    jitterMs: dice.pick([0, 0, 300, 5000]),
    expiresAfterMs: expiresAt === null ? null : expiresAt - fireAt,
  };
  return { template, fingerprint: dice.bytes(6).toString('hex') };
}
