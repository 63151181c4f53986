import { Inject, Injectable } from '@nestjs/common';
import {
  chosenPartitionOf,
  isProblem,
  noSuchPartition,
  type Problem,
  problemOfTarget,
} from '@tocsin/contracts';
import { type CallerAdmin, UnknownCallerError } from '@tocsin/control';
import type { CallerSettings, Input, Target, TargetPatch, Trigger } from '@tocsin/domain';
import { fitsFormat } from '@tocsin/formats';
import type { Host } from '@tocsin/system';
import { RegionNames } from '../forwarding/region-names';
import { RateLimiter } from '../rate-limiter';
import { CONTROL, HOST } from '../tokens';
import type { Arrival, Ingress } from './ingress';
import { PartitionCounts } from './partition-counts';
import type { Acceptance } from './registration';
import { UPGRADE_NEEDED } from './trigger-problems';

const REFUSED_BY_SETTINGS = [
  'url_not_allowed',
  'topic_not_allowed',
  'queue_url_not_allowed',
  'unknown_credential',
  'credential_not_allowed',
  'payload_too_large',
  'upgrade_needed',
];

/** Holds requests to their caller's settings. */
@Injectable()
export class AcceptanceService {
  private readonly limiter: RateLimiter;

  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(PartitionCounts) private readonly partitions: PartitionCounts,
    @Inject(RegionNames) private readonly regions: RegionNames,
    @Inject(HOST) private readonly host: Host,
  ) {
    this.limiter = new RateLimiter(host.clock, 'registersPerSecond', 1);
  }

  /**
   * A refusal may rest on settings that another instance has just changed, so it is judged twice. It
   * stands if the newest cannot be read, since one item must not fail a whole batch.
   */
  async judge<Entries extends readonly object[]>(
    caller: string,
    ingress: Ingress,
    entriesOf: (acceptance: Acceptance) => Entries,
  ): Promise<Entries> {
    const entries = entriesOf(this.acceptanceOf(caller, ingress));
    if (!entries.some(isRefusedBySettings)) return entries;
    await ingress.catchUp();
    return entriesOf(this.acceptanceOf(caller, ingress));
  }

  /**
   * The entries, with a problem in place of each whose target names a partition that its topic is
   * known to lack. It comes after `judge`, so that no caller learns of a topic that it may not use.
   */
  async checkPartitions<Entry extends object>(
    entries: readonly (Entry | Problem)[],
    targetOf: (entry: Entry) => Target | TargetPatch,
    ingress: Ingress,
  ): Promise<(Entry | Problem)[]> {
    const acceptedAt = ingress.acceptedAt();
    const checked = [...entries];
    for (const [index, entry] of entries.entries()) {
      const chosen = isProblem(entry) ? undefined : chosenPartitionOf(targetOf(entry));
      if (chosen === undefined) continue;
      const count = await this.partitions.ifLacking(chosen.topic, chosen.partition, acceptedAt);
      if (count !== undefined) checked[index] = noSuchPartition(chosen.partition, count);
    }
    return checked;
  }

  /** Each trigger, or why the caller may no longer use its target. */
  judgeTargets(
    caller: string,
    ingress: Ingress,
    triggers: readonly Trigger[],
  ): Promise<(Trigger | Problem)[]> {
    return this.judge(caller, ingress, (acceptance) =>
      triggers.map(
        (trigger) =>
          this.problemOfTarget(trigger.registration.delivery.target, acceptance) ?? trigger,
      ),
    );
  }

  problemOfTarget(
    target: Target | TargetPatch,
    { caller, settings }: Acceptance,
  ): Problem | undefined {
    return problemOfTarget(target, {
      settings,
      isOurTopic: (topic) => this.control.isOurTopic(topic),
      credential: (name) => this.control.credentials.find(caller, name),
    });
  }

  problemOfRegion(region: string | undefined, came: Arrival): Problem | undefined {
    return this.regions.problemIfElsewhere(region, came);
  }

  /** The input, or a problem if the format that the cluster writes cannot hold it. */
  ifStorable<Kind extends Input>(input: Kind): Kind | Problem {
    return fitsFormat(input, this.control.format) ? input : UPGRADE_NEEDED;
  }

  /** Throws a 429 past the caller's rate, which its triggers and schedules share. */
  countRegisters(caller: string, count: number): void {
    this.limiter.take(caller, this.settingsOf(caller).registersPerSecond, count);
  }

  private settingsOf(caller: string): CallerSettings {
    const settings = this.control.caller(caller);
    if (settings !== undefined) return settings;
    throw new UnknownCallerError(caller);
  }

  private acceptanceOf(caller: string, ingress: Ingress): Acceptance {
    return {
      caller,
      settings: this.settingsOf(caller),
      acceptedAt: ingress.acceptedAt(),
      random: this.host.random,
      seal: (value) => this.control.sealHeader(caller, value),
    };
  }
}

function isRefusedBySettings(entry: object): boolean {
  return isProblem(entry) && REFUSED_BY_SETTINGS.includes(entry.code);
}
