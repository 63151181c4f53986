import { CALLERS } from './inputs';
import type { Limits } from './scenario';
import { queueKey } from './world/control';
import { URLS } from './world/receivers';
import type { World } from './world/world';

/** What operators and receivers do to a cluster that has no fault of its own. It all ends with the busy time. */
export function scheduleDisturbances(world: World): void {
  const { clock, dice, scenario } = world;
  for (const [queue, limits] of Object.entries(scenario.queues)) {
    for (const caller of CALLERS) disturbQueue(world, queueKey(caller, queue), limits);
  }
  if (!scenario.hasOutages) return;
  for (const url of [URLS.healthy, URLS.flaky]) {
    during(world, dice.between(0, scenario.busyMs / 2), (isOn) => {
      if (isOn) world.outages.set(url, dice.pick([503, 503, null]));
      else world.outages.delete(url);
    });
  }
  clock.after(scenario.busyMs, () => (world.areReceiversHealed = true));
}

function disturbQueue(world: World, key: string, limits: Limits): void {
  const { control, dice, scenario } = world;
  control.change(key, limits);
  if (scenario.theme === 'order') {
    control.change(key, { paused: true });
    world.clock.after(scenario.busyMs, () => control.change(key, { paused: false }));
    return;
  }
  if (dice.chance(0.5)) {
    const startMs = dice.pick([0, dice.between(0, scenario.busyMs - 1)]);
    during(world, startMs, (paused) => control.change(key, { paused }));
  }
  if (dice.chance(0.3)) {
    during(world, dice.pick([0, dice.between(0, scenario.busyMs - 1)]), (isLifted) =>
      control.change(key, isLifted ? { concurrency: null, ratePerSecond: null } : limits),
    );
  }
}

function during(world: World, startMs: number, turn: (isOn: boolean) => void): void {
  const { clock, dice, scenario } = world;
  clock.after(startMs, () => turn(true));
  clock.after(Math.min(startMs + dice.between(500, 14_000), scenario.busyMs), () => turn(false));
}
