import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { type ClusterView, ownedBy, type Ownership, twoWith } from './cluster-view';
import { eventually } from './eventually';

/** It starts with every service up, and the partitions at rest as given. */
type Scenario = (cluster: ClusterView, ownership: Ownership) => Promise<void>;

/** Enough that each processor is all but certain to get some. */
const SPREAD = 48;
const RACES = 20;

/** Plain functions, so that Jest and `npm run test:compose` run the same ones. */
export const SCENARIOS: Readonly<Record<string, Scenario>> = {
  async 'spreads the partitions over the processors'(cluster, ownership) {
    for (const processor of cluster.processors) {
      assert.notDeepEqual(ownedBy(processor, ownership), []);
    }
    await assertDeliveredOnce(cluster, await cluster.register(SPREAD));
  },

  async 'makes one trigger of a key raced through two API instances'(cluster) {
    const race = async (payload: string): Promise<void> => {
      const trigger = cluster.trigger({ payload });
      const replies = await Promise.all(cluster.apis.map((api) => api.register(trigger, payload)));
      const winner = await eventually(async () => {
        const { status, json } = await cluster.apis[1].register(trigger, payload);
        assert.equal(status, 200);
        return String(json.triggerId);
      });

      assert.ok(replies.filter(({ status }) => status === 201).length <= 1);
      for (const { status, json } of replies) {
        if (status !== 202) assert.equal(json.triggerId, winner);
      }
      const answeredIds = replies.map(({ json }) => String(json.triggerId));
      await cluster.awaitStatus(answeredIds, 'delivered');
      const arrivals = cluster.receiver.arrivals.items.filter(({ body }) => body.includes(payload));
      assert.deepEqual(
        arrivals.map(({ triggerId }) => triggerId),
        [winner],
      );
    };
    await Promise.all(Array.from({ length: RACES }, () => race(randomUUID())));
  },

  async 'hands over at a graceful restart, with no duplicate and no needless claim'(
    cluster,
    before,
  ) {
    const [leaver, ...stayers] = twoWith('processor', cluster.deployment);
    const triggerIds = await underLoad(cluster, async () => {
      await cluster.deployment.stop(leaver.name);
      const without = await cluster.settledOn(stayers);
      // Its partitions go to their standbys, and each may push one other aside to keep the balance.
      assert.ok(moved(before, without).length <= 2 * ownedBy(leaver, before).length);
      assertEpochsFollowOwners(before, without);

      await cluster.deployment.start(leaver.name);
      assertEpochsFollowOwners(without, await cluster.settledOn(cluster.processors));
    });
    await assertDeliveredOnce(cluster, triggerIds);
  },

  async 'fails over to the standby when a processor is killed'(cluster) {
    const [victim, standby, ...others] = twoWith('processor', cluster.deployment);
    // With the others down, it is certain who stands by for the victim's partitions.
    await Promise.all(others.map(({ name }) => cluster.deployment.stop(name)));
    const before = await cluster.settledOn([victim, standby]);
    const distant = await cluster.register(SPREAD, { delaySeconds: 86_400 });
    const soon = await cluster.register(SPREAD, { delaySeconds: 2 });
    await cluster.deployment.kill(victim.name);
    const meanwhile = await cluster.register(SPREAD);

    assertEpochsFollowOwners(before, await cluster.settledOn([standby]));
    await assertDeliveredOnce(cluster, [...soon, ...meanwhile]);
    await cluster.awaitStatus(distant, 'pending');
  },

  async 'sends again what a killed dispatcher had in hand, and spends no attempt'(cluster) {
    const { deployment, receiver } = cluster;
    const [victim, ...others] = twoWith('dispatcher', deployment);
    // With the others down, it is certain whose hands the attempts are in.
    await Promise.all(others.map(({ name }) => deployment.stop(name)));
    receiver.respond = () => undefined;
    const fields = { timeoutSeconds: 5, retry: { maxAttempts: 1 } };
    const triggerIds = await cluster.register(SPREAD, fields);
    await receiver.receive(triggerIds);
    await deployment.kill(victim.name);

    receiver.respond = (_, response) => response.end();
    await Promise.all(others.map(({ name }) => deployment.start(name)));
    await cluster.awaitStatus(triggerIds, 'delivered');
    for (const triggerId of triggerIds) assert.deepEqual(cluster.attemptsOf(triggerId), ['1', '1']);
  },
};

/** Keeps triggers firing for as long as the action takes, and returns their ids. */
async function underLoad(cluster: ClusterView, action: () => Promise<void>): Promise<string[]> {
  const triggerIds: string[] = [];
  const acting = new AbortController();
  const load = async (): Promise<void> => {
    while (!acting.signal.aborted) {
      const some = await cluster.register(8, { delaySeconds: 0.1 });
      triggerIds.push(...some);
      await cluster.receiver.receive(some);
    }
  };
  await Promise.all([load(), action().finally(() => acting.abort())]);
  return triggerIds;
}

async function assertDeliveredOnce(cluster: ClusterView, triggerIds: string[]): Promise<void> {
  await cluster.awaitStatus(triggerIds, 'delivered');
  for (const triggerId of triggerIds) assert.deepEqual(cluster.attemptsOf(triggerId), ['1']);
}

function moved(before: Ownership, after: Ownership): Ownership {
  return before.filter(({ partition, owner }) => after[partition]?.owner !== owner);
}

/** A partition has a later epoch if it has moved, and the same one if it has not. */
function assertEpochsFollowOwners(before: Ownership, after: Ownership): void {
  for (const old of before) {
    const now = after[old.partition];
    if (now?.owner === old.owner) assert.equal(now.epoch, old.epoch);
    else
      assert.ok(Number(now?.epoch) > Number(old.epoch), `Expected a new epoch: ${old.partition}`);
  }
}
