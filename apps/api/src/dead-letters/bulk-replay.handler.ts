import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway, Outcome } from '@tocsin/cluster';
import {
  type BulkReplayRequest,
  isProblem,
  MAX_REPLAYS_PER_CALL,
  REPLAY_CALL_MS,
  replayCursorOf,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { type BulkReplay, MAX_PAGE_ITEMS, type Trigger } from '@tocsin/domain';
import type { History } from '@tocsin/history';
import type { Host } from '@tocsin/system';
import { answered } from '../audit/history-answers';
import { expectFilterKnown } from '../catch-up';
import { CONTROL, GATEWAY, HISTORY, HOST } from '../tokens';
import { AcceptanceService } from '../triggers/acceptance.service';
import { HttpIngress } from '../triggers/ingress';
import { DryRun, type Turn } from './dry-run';
import { type BulkAnswer, ReplayTally } from './replay-tally';

export class BulkReplayCommand extends Command<BulkAnswer> {
  constructor(
    readonly caller: string,
    readonly request: BulkReplayRequest,
  ) {
    super();
  }
}

/**
 * Pages through history, oldest failure first, and gives each dead letter a due time of its own. Each
 * also carries the replay's rate, which its owner keeps to if it has to be sent later than that.
 */
@CommandHandler(BulkReplayCommand)
export class BulkReplayHandler implements ICommandHandler<BulkReplayCommand> {
  constructor(
    @Inject(AcceptanceService) private readonly acceptances: AcceptanceService,
    @Inject(HttpIngress) private readonly ingress: HttpIngress,
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HISTORY) private readonly history: History,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) private readonly host: Host,
  ) {}

  async execute({ caller, request }: BulkReplayCommand): Promise<BulkAnswer> {
    await expectFilterKnown(this.control, request.filter);
    const { clock } = this.host;
    const { dryRun, ratePerSecond, place } = request;
    const { startedAt } = place;
    const failedTo = Math.min(request.filter.failedTo ?? startedAt, startedAt);
    const filter = { ...request.filter, failedTo };
    const gapMs = ratePerSecond === null ? 0 : 1000 / ratePerSecond;
    const stopAt = clock.monotonic() + REPLAY_CALL_MS;
    const dry = dryRun ? new DryRun(this.gateway) : undefined;
    const tally = new ReplayTally();
    // An owner whose clock is behind can date a second failure before the start.
    const seen = new Set<string>();
    let { after, nextAt } = place;
    let lagMs = 0;

    do {
      const limit = Math.min(MAX_PAGE_ITEMS, MAX_REPLAYS_PER_CALL - seen.size);
      const query = { limit, cursor: after, order: 'asc' } as const;
      const answer = await this.history.deadLetters(caller, filter, query);
      // What has been done is worth its counts and a cursor.
      if (answer.type === 'Unavailable' && seen.size > 0) break;
      const page = answered(answer);
      const unseen = page.value.items.filter(({ triggerId }) => !seen.has(triggerId));
      for (const { triggerId } of unseen) seen.add(triggerId);

      const allowed = await this.allowedAmong(caller, unseen);
      tally.countNotAllowed(unseen.length - allowed.length);
      // Turns that have passed are not made up for, or they would come as a burst.
      const firstAt = Math.max(nextAt, clock.now());
      const turns = allowed.map((trigger, index) => ({
        trigger,
        notBefore: Math.ceil(firstAt + index * gapMs),
      }));
      tally.count(
        await (dry?.outcomesOf(turns) ?? this.submit(caller, turns, { startedAt, ratePerSecond })),
      );

      nextAt = firstAt + turns.length * gapMs;
      after = page.value.nextCursor;
      lagMs = Math.max(lagMs, page.lagMs);
    } while (after !== null && seen.size < MAX_REPLAYS_PER_CALL && clock.monotonic() < stopAt);

    const nextCursor = after === null ? null : replayCursorOf({ startedAt, after, nextAt }, dryRun);
    return tally.answer({ dryRun, nextCursor, lagMs });
  }

  private async allowedAmong(caller: string, triggers: readonly Trigger[]): Promise<Trigger[]> {
    const judged = await this.acceptances.judgeTargets(caller, this.ingress, triggers);
    return judged.filter((entry): entry is Trigger => !isProblem(entry));
  }

  private async submit(
    caller: string,
    turns: readonly Turn[],
    bulkReplay: BulkReplay,
  ): Promise<Outcome[]> {
    if (turns.length === 0) return [];
    return this.gateway.submit(
      turns.map(({ trigger: { triggerId }, notBefore }) => {
        const input = { type: 'ReplayTrigger', caller, triggerId, notBefore, bulkReplay } as const;
        const storable = this.acceptances.ifStorable(input);
        // Format 1 has room only for the due time.
        return isProblem(storable) ? { ...input, bulkReplay: null } : storable;
      }),
    );
  }
}
