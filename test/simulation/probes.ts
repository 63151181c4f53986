import { InboxWriter } from '@tocsin/journal';
import { Reconciler } from '../../apps/processor/src/owner/reconciler';
import { Timers } from '../../apps/processor/src/owner/timers';
import { Replica } from '../../apps/processor/src/replica/replica';
import { ticketOf } from './history';
import { watchBreakers, watchLaneMemory } from './lane-probes';
import { watch } from './watch';
import type { World } from './world/world';

/** Watches what leaves no mark outside a process. It changes nothing, and returns its own undoing. */
export function installProbes(world: World): () => void {
  const { batching, maxTimers } = world.scenario.settings;
  // Entries that were taken for a frame and put back come on top of the capacity.
  const mostTimers = Math.max(maxTimers, 2 * batching.pageRows) + batching.frameCommands;
  const undoings = [
    ...watchLaneMemory(world),
    ...watchBreakers(world),
    // A gateway numbers a call's inputs before it waits for anything, so they are the latest call's.
    watch(InboxWriter.prototype, 'add', ({ id }, _partition, input, origin) => ({ sequence }) => {
      const call = world.history.writes.at(-1);
      if (origin || call?.input.type !== input.type) return;
      world.history.tickets.set(ticketOf(id, sequence), call);
    }),
    watch(Timers.prototype, 'note', (timers) => {
      const before = timers.size;
      return () => {
        if (timers.size < before) world.count('wheel overflow');
        if (timers.size > mostTimers) world.violate('promise 9', `${timers.size} timers in memory`);
      };
    }),
    watch(Reconciler.prototype, 'step', (reconciler) => {
      if (reconciler.dueInMs <= 0) world.count('reconciler page');
      return undefined;
    }),
    watch(Replica.prototype, 'count', (replica) => {
      if (!replica.checkpoint.restoring) return undefined;
      return () => {
        if (!replica.checkpoint.restoring) world.count('restore from a snapshot');
      };
    }),
  ];
  return () => {
    for (const undo of undoings) undo();
  };
}
