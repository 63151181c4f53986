import type { Cluster } from '../world/cluster';
import * as callers from './caller-checks';
import { type Check, Evidence } from './evidence';
import * as receivers from './receiver-checks';
import { replayPastStores } from './stored-state';

/** Promise 9 is about every moment, so the ledger, the probes and the run itself watch over it. */
const CHECKS: readonly (readonly [rule: string, check: Check])[] = [
  ['promise 1', callers.acceptedIsJournaled],
  ['promise 1', receivers.endingsAreEarned],
  ['promise 2', receivers.neverEarly],
  ['promise 3', callers.cancelIsFinal],
  ['promise 4', receivers.duplicatesNeedAFault],
  ['promise 5', callers.oneTriggerPerKey],
  ['promise 6', receivers.payloadIsBytes],
  ['promise 7', callers.writesNeedOnlyTheLog],
  ['promise 7', callers.cancelBeforeTakeoverWins],
  ['promise 10', receivers.attemptsAreSpentByTrying],
  ['stale read', callers.readsSeeEarlierWrites],
];

export async function checkRun(cluster: Cluster): Promise<void> {
  const { broker, world } = cluster;
  const ledgers = [];
  for (const partition of world.topics.partitions) {
    ledgers.push(await replayPastStores(cluster, partition));
  }
  const evidence = new Evidence(world, ledgers, broker.partition(world.topics.dlq).records);
  for (const [rule, check] of CHECKS) {
    for (const detail of check(evidence)) world.violate(rule, detail);
  }
}
