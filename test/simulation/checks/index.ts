import type { Cluster } from '../world/cluster';
import * as callers from './caller-checks';
import * as changes from './change-checks';
import { type Check, Evidence } from './evidence';
import type { Inboxes } from './inboxes';
import * as keys from './key-checks';
import * as lanes from './lane-checks';
import { oneLiveLease } from './pull-checks';
import * as queues from './queue-checks';
import { readsSeeEarlierWrites } from './read-checks';
import * as receivers from './receiver-checks';
import { Pairing } from './requests';
import * as schedules from './schedule-checks';
import * as slots from './slot-checks';
import { sourceRecordsCountOnce } from './source-checks';
import { replayPastStores } from './stored-state';
import * as tags from './tag-checks';

/** Promise 9 is about every moment, so the ledger, the probes and the run itself watch over it. */
const CHECKS: readonly (readonly [rule: string, check: Check])[] = [
  ['promise 1', callers.acceptedIsJournaled],
  ['promise 1', receivers.endingsAreEarned],
  ['promise 1', changes.noChangeIsLost],
  ['promise 1', changes.lastChangeIsDelivered],
  ['promise 2', receivers.neverEarly],
  ['promise 3', callers.cancelIsFinal],
  ['promise 3', tags.tagCancelIsFinal],
  ['promise 4', receivers.duplicatesNeedAFault],
  ['promise 4', oneLiveLease],
  ['promise 5', keys.oneUnfinishedTriggerPerKey],
  ['promise 5', keys.oneRequestPerIdempotencyKey],
  ['promise 5', callers.verdictsNameTheRightTrigger],
  ['promise 6', receivers.payloadIsBytes],
  ['promise 7', callers.writesNeedOnlyTheLog],
  ['promise 7', callers.cancelBeforeTakeoverWins],
  ['promise 8', lanes.noOneWaitsForAStranger],
  ['promise 10', receivers.attemptsAreSpentByTrying],
  ['exactly once', changes.everyChangeWasAskedFor],
  ['exactly once', sourceRecordsCountOnce],
  ['exactly once', tags.eachCancelIsOneJob],
  ['exactly once', schedules.scheduleRequestsCountOnce],
  ['exactly once', schedules.runNowMakesOneRun],
  ['exactly once', schedules.scheduleJobsFinish],
  ['exactly once', slots.noSlotRunsTwice],
  ['exactly once', slots.noSlotIsMissing],
  ['schedule', schedules.runsAreInherited],
  ['schedule', slots.overlapIsKept],
  ['schedule', slots.droppedRunsAreEarned],
  ['tag', tags.jobsCancelAndCount],
  ['purge', callers.purgeLeavesNoRow],
  ['stale read', readsSeeEarlierWrites],
  ['expiry', lanes.expiryIsKept],
  ['churn', lanes.waitingIsFree],
  ['queue', queues.pausedQueuesIssueNothing],
  ['queue', queues.concurrencyHolds],
  ['queue', queues.rateHolds],
  ['queue', queues.resumeGoesByPriority],
];

export async function checkRun(cluster: Cluster, inboxes: Inboxes): Promise<void> {
  const { broker, world } = cluster;
  const ledgers = [];
  const requests = [];
  const terms = [];
  for (const [partition, logged] of inboxes.readOn().requests.entries()) {
    const ledger = await replayPastStores(cluster, partition);
    const pairing = new Pairing(ledger);
    ledgers.push(ledger);
    requests.push(...logged.map((request) => pairing.follow(request)));
    terms.push(...pairing.terms.all);
  }
  const evidence = new Evidence(world, ledgers, broker.deadLetters, requests, terms);
  for (const [rule, check] of CHECKS) {
    for (const detail of check(evidence)) world.violate(rule, detail);
  }
}
