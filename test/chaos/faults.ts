import { setTimeout as delay } from 'node:timers/promises';
import type { KafkaCluster } from '../kafka';
import { Dice } from './dice';
import type { Link } from './link';
import type { Member } from './member';
import { type FaultKind, PARTITIONS, type Plan, type Timing } from './plan';
import type { TopicWatch } from './topic-watch';

export interface Targets {
  readonly kafka: KafkaCluster;
  readonly members: readonly Member[];
  readonly topics: TopicWatch;
}

interface Scene extends Targets {
  readonly dice: Dice;
  readonly timing: Timing;
}

export interface Strike {
  readonly kind: FaultKind;
  readonly target: string;
  readonly from: number;
  readonly until: number;
}

/** Does its harm, waits, undoes it, and returns the name of what it harmed. */
type Fault = (scene: Scene) => Promise<string>;

const outage = ({ dice, timing }: Scene): Promise<void> => delay(dice.between(...timing.outageMs));

const FAULTS: Record<FaultKind, Fault> = {
  async kill({ dice, members, timing }) {
    const member = dice.pick(members);
    await member.stop('SIGKILL');
    // Sometimes back before the group has missed it, and sometimes after.
    await delay(dice.between(0, 2 * timing.sessionTimeoutMs));
    await member.start();
    return member.seat.name;
  },

  async pause(scene) {
    const member = scene.dice.pick(scene.members);
    member.process.signal('SIGSTOP');
    await outage(scene);
    member.process.signal('SIGCONT');
    return member.seat.name;
  },

  /** Sometimes every disk at once, which leaves no standby to hide a bad snapshot. */
  async wipe({ dice, members }) {
    const processors = members.filter(({ seat }) => seat.roles.includes('processor'));
    const victims = dice.chance(1 / 3) ? processors : [dice.pick(processors)];
    await Promise.all(
      victims.map(async (member) => {
        await member.stop('SIGKILL');
        await member.process.wipe();
        await member.start();
      }),
    );
    return victims.map(({ seat }) => seat.name).join(', ');
  },

  async 'kill-leader'(scene) {
    const { dice, kafka, topics } = scene;
    const topic = dice.pick(['journal', 'inbox']);
    const partition = dice.between(0, PARTITIONS);
    const leader = await topics.leaderOf(topic, partition);
    if (leader === undefined) throw new Error(`Expected a leader of ${topic} ${partition}`);
    await kafka.killBroker(leader);
    await outage(scene);
    await kafka.startBroker(leader);
    return `broker ${leader}, leader of ${topic} ${partition}`;
  },

  async 'kill-brokers'({ kafka, timing }) {
    await Promise.all(kafka.brokers.map((_, index) => kafka.killBroker(index)));
    await delay(timing.brokersAwayMs);
    await Promise.all(kafka.brokers.map((_, index) => kafka.startBroker(index)));
    return 'all brokers';
  },

  async 'pause-brokers'({ kafka, timing }) {
    const pids = kafka.pids.filter((pid) => pid !== undefined);
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    await delay(timing.brokersAwayMs);
    for (const pid of pids) process.kill(pid, 'SIGCONT');
    return 'all brokers';
  },

  'reset-link': (scene) => cutLink(scene, (link) => link.reset()),

  'black-hole': (scene) => cutLink(scene, (link) => link.silence()),

  async 'rolling-restart'({ dice, members }) {
    for (const member of dice.shuffle(members)) {
      await member.stop('SIGTERM');
      await member.start();
    }
    return 'all processes';
  },
};

async function cutLink(scene: Scene, cut: (link: Link) => void): Promise<string> {
  const { link, seat } = scene.dice.pick(scene.members.filter((member) => member.link));
  if (!link?.wasUsed) throw new Error(`Expected ${seat.name} to reach Kafka through its proxy`);
  cut(link);
  await outage(scene);
  link.heal();
  return seat.name;
}

/** One fault at a time, in shuffled rounds of every kind. All is healed when it resolves. */
export async function inflictFaults(
  { durationMs, faults, seed, timing }: Plan,
  targets: Targets,
  onStrike: (strike: Strike) => void,
): Promise<void> {
  const endAt = performance.now() + durationMs;
  const scene = { ...targets, timing, dice: new Dice(seed, 'faults') };
  if (faults.length === 0) return delay(durationMs);

  for (let round = 0; ; round++) {
    for (const kind of scene.dice.shuffle(faults)) {
      await delay(timing.calmMs);
      if (round > 0 && performance.now() >= endAt) return;
      const from = Date.now();
      const target = await FAULTS[kind](scene);
      onStrike({ kind, target, from, until: Date.now() });
    }
  }
}
