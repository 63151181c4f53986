import { decodeInboxFrame } from '@tocsin/journal';
import type { Cluster } from '../world/cluster';
import * as callers from './caller-checks';
import { type Check, Evidence } from './evidence';
import * as lanes from './lane-checks';
import * as queues from './queue-checks';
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
  ['promise 8', lanes.noOneWaitsForAStranger],
  ['promise 10', receivers.attemptsAreSpentByTrying],
  ['stale read', callers.readsSeeEarlierWrites],
  ['expiry', lanes.expiryIsKept],
  ['churn', lanes.waitingIsFree],
  ['queue', queues.pausedQueuesIssueNothing],
  ['queue', queues.concurrencyHolds],
  ['queue', queues.rateHolds],
  ['queue', queues.resumeGoesByPriority],
];

export async function checkRun(cluster: Cluster): Promise<void> {
  const { broker, world } = cluster;
  const ledgers = [];
  for (const partition of world.topics.partitions) {
    ledgers.push(await replayPastStores(cluster, partition));
  }
  const evidence = new Evidence(
    world,
    ledgers,
    broker.partition(world.topics.dlq).records,
    registersLoggedAt(cluster),
  );
  for (const [rule, check] of CHECKS) {
    for (const detail of check(evidence)) world.violate(rule, detail);
  }
}

function registersLoggedAt({ broker, world: { topics } }: Cluster): Map<string, number> {
  const loggedAt = new Map<string, number>();
  for (const partition of topics.partitions) {
    for (const { value, appendedAt } of broker.partition(topics.inbox(partition)).records) {
      for (const { input } of decodeInboxFrame(value)?.entries ?? []) {
        if (input.type !== 'RegisterTrigger' || loggedAt.has(input.triggerId)) continue;
        loggedAt.set(input.triggerId, appendedAt);
      }
    }
  }
  return loggedAt;
}
