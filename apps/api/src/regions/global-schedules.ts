import { Inject, Injectable, Optional } from '@nestjs/common';
import type { Gateway, RegionCalls, Unable } from '@tocsin/cluster';
import {
  allOf,
  isProblem,
  type Problem,
  problemOf,
  type ScheduleRequest,
  type Warning,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { mapSecrets, MAX_GLOBAL_SCHEDULES } from '@tocsin/domain';
import { CONTROL, GATEWAY, REGION_CALLS } from '../tokens';
import { type Checked, type CheckQuestion, type Proposed, signingDigestOf } from './standby-check';

type Item = ScheduleRequest | Problem;

const isGlobal = (item: Item): item is ScheduleRequest => !isProblem(item) && item.regions !== null;

/** Finds out at a put what would otherwise show only at a takeover. */
@Injectable()
export class GlobalSchedules {
  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Optional() @Inject(REGION_CALLS) private readonly calls: RegionCalls | undefined,
  ) {}

  /** Gives each item as it is, with more warnings, or a problem in its place. */
  async screen(caller: string, requested: readonly Item[]): Promise<readonly Item[]> {
    if (!requested.some(isGlobal)) return requested;
    const items = await this.withinLimit(
      caller,
      requested.map((item) => (isGlobal(item) && this.problemOfList(item.regions ?? [])) || item),
    );
    await Promise.all(
      Array.from(this.calls?.settings.peers.keys() ?? [], (peer) =>
        this.checkWith(peer, caller, items),
      ),
    );
    return items;
  }

  private problemOfList(regions: readonly string[]): Problem | undefined {
    if (!this.calls)
      return problemOf(
        'unknown_region',
        'This cluster is no region. Start it with --region and --peers.',
        'regions',
      );
    const { name, peers } = this.calls.settings;
    if (regions.some((each) => each !== name && !peers.has(each))) {
      return problemOf(
        'unknown_region',
        `regions names one that is not known. The known regions are ${[name, ...peers.keys()].join(', ')}.`,
        'regions',
      );
    }
    if (regions.includes(name)) return undefined;
    return problemOf(
      'invalid_field',
      `regions must include this region, ${name}. Otherwise add ?region= with one of them.`,
      'regions',
    );
  }

  /** A schedule that is global already can still be changed at the limit. */
  private async withinLimit(caller: string, items: readonly Item[]): Promise<Item[]> {
    const groups = (await this.gateway.partitions()).flatMap(
      ({ regions }) => regions?.groups ?? [],
    );
    let room = MAX_GLOBAL_SCHEDULES - groups.reduce((sum, { schedules }) => sum + schedules, 0);
    if (items.length <= room) return [...items];
    const full = problemOf(
      'limit_reached',
      `A region may have at most ${MAX_GLOBAL_SCHEDULES} global schedules.`,
      'regions',
    );
    return Promise.all(
      items.map(async (item) => {
        if (!isGlobal(item)) return item;
        const found = await this.gateway.lookUpSchedule(caller, item.name);
        return (found.type === 'Schedule' && found.definition.regions) || room-- > 0 ? item : full;
      }),
    );
  }

  private async checkWith(peer: string, caller: string, items: Item[]): Promise<void> {
    const asked = [...items.entries()].flatMap(([index, item]) =>
      isGlobal(item) && item.regions?.includes(peer) ? { index, item } : [],
    );
    if (asked.length === 0 || !this.calls) return;
    const schedules = asked.map(({ item }) => proposed(item));
    const question: CheckQuestion = {
      type: 'CheckQuestion',
      from: this.calls.settings.name,
      partitions: this.gateway.partitionCount,
      caller,
      schedules,
    };
    const answer = await this.calls.ask<Checked>(peer, question);
    for (const [place, { index }] of asked.entries()) {
      const [item, problem] = [items[index], problemIn(answer, place)];
      if (!item || isProblem(item)) continue;
      items[index] = problem
        ? { ...problem, detail: `The region ${peer} would not run it. ${problem.detail}` }
        : { ...item, warnings: allOf(item.warnings, this.warningsOf(peer, caller, answer)) };
    }
  }

  private warningsOf(
    peer: string,
    caller: string,
    answer: Checked | Unable | undefined,
  ): Warning[] {
    if (!answer || 'unable' in answer) {
      return [
        {
          code: 'region_not_checked',
          detail: `The region ${peer} is away, and gets the schedule when it is back. Put it again then, to have that region check it.`,
        },
      ];
    }
    if (answer.signingDigest === signingDigestOf(this.control, caller)) return [];
    return [
      {
        code: 'region_signs_differently',
        detail: `The caller has another signing secret in the region ${peer}. Give it the same in both, or have its receivers take either.`,
      },
    ];
  }
}

function proposed({ name, template: { delivery } }: ScheduleRequest): Proposed {
  return {
    name,
    target: mapSecrets(delivery.target, () => ''),
    payloadBytes: delivery.payload?.length ?? 0,
  };
}

function problemIn(
  answer: Checked | Unable | undefined,
  place: number,
): Problem | null | undefined {
  return answer && 'unable' in answer
    ? problemOf('change_conflicts', answer.unable, 'regions')
    : answer?.problems[place];
}
