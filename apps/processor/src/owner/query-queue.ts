import type { Enquiry, Findings, Listed, Listing } from '@tocsin/cluster';
import { URL_PREFIXES } from '@tocsin/destinations';
import {
  type AnyVerdict,
  jobKey,
  lookUp,
  reservationKey,
  rowAt,
  scheduleKey,
  scheduleMeets,
} from '@tocsin/domain';
import { rowCodec } from '@tocsin/formats';
import { ifAvailable } from '@tocsin/log';
import type { Lanes } from '../lanes/lanes';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { WriterVerdict } from './inbox-intake';

/** At least this many of the latest verdicts are kept for their writers to collect. */
const VERDICTS_KEPT = 10_000;
const MAX_WAITING_QUESTIONS = 5000;
/** The most bytes of schedules that one partition gives for a page of a list. */
const LISTED_BYTES = 256 * 1024;
/** A page with a filter looks at this many schedules, however few of them meet it. */
const FILTERED_ROWS = 1000;

interface WaitingQuestion {
  readonly question: Enquiry | Listing;
  readonly inboxOffset: number;
  readonly reply: (answer: Findings | Listed | undefined) => void;
}

/** Queues the API's questions until the owner has read enough of the inbox to answer them. */
export class QueryQueue {
  private waiting: WaitingQuestion[] = [];
  private verdicts = new Map<string, AnyVerdict>();
  private olderVerdicts = new Map<string, AnyVerdict>();
  private closed = false;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly lanes: Pick<Lanes, 'leases' | 'waits'>,
    private readonly onQuestion: () => void,
  ) {}

  async ask(question: Enquiry | Listing): Promise<Findings | Listed | undefined> {
    const { inbox, log } = this.context;
    // A read must see every write that was acknowledged before it, through whichever API instance.
    const isRead = question.type === 'Listing' || question.lookUps.length > 0;
    const end = isRead ? await ifAvailable(log.endOffset(inbox)) : 0;
    if (end === undefined || this.closed || this.waiting.length >= MAX_WAITING_QUESTIONS) {
      return undefined;
    }
    return new Promise((reply) => {
      const inboxOffset = question.type === 'Listing' ? end : Math.max(end, question.inboxOffset);
      this.waiting.push({ question, inboxOffset, reply });
      this.onQuestion();
    });
  }

  /**
   * Keeps verdicts for their writers to collect. The frame that they came from must have counted.
   */
  post(verdicts: readonly WriterVerdict[]): void {
    if (this.verdicts.size >= VERDICTS_KEPT) {
      this.olderVerdicts = this.verdicts;
      this.verdicts = new Map();
    }
    for (const { writerId, sequence, verdict } of verdicts) {
      this.verdicts.set(`${writerId}:${sequence}`, verdict);
    }
  }

  /** Answers the questions for which enough of the inbox has been read. */
  async serve(inboxOffset: number): Promise<void> {
    this.replica.rows.assertBetweenFrames('answer questions');
    const ready = this.waiting.filter((waiting) => waiting.inboxOffset <= inboxOffset);
    if (ready.length === 0) return;
    for (const { question, reply } of ready) {
      reply(await (question.type === 'Listing' ? this.list(question) : this.answer(question)));
      await this.replica.flushIfDue();
    }
    const answered = new Set(ready);
    this.waiting = this.waiting.filter((waiting) => !answered.has(waiting));
  }

  close(): void {
    this.closed = true;
    for (const { reply } of this.waiting.splice(0)) reply(undefined);
  }

  private async list({ caller, after, limit, filter = {} }: Listing): Promise<Listed> {
    await this.replica.flush();
    const beginning = scheduleKey(caller, filter.prefix ?? '');
    const last = scheduleKey(caller, after ?? '');
    const start = last < beginning ? justBefore(beginning) : last;
    const count = Object.keys(filter).length > 0 ? Math.max(limit, FILTERED_ROWS) : limit;
    const { rows, isCut } = await this.context.store.rowsAfter(
      start,
      { count, bytes: LISTED_BYTES },
      beginning,
    );
    const read = rows
      .map(({ value }) => rowCodec.decode(value))
      .filter((row) => row.type === 'Schedule');
    const found = read.filter((schedule) => scheduleMeets(schedule, filter, URL_PREFIXES));
    if (found.length > limit) return { type: 'Listed', found: found.slice(0, limit), isCut: true };
    return { type: 'Listed', found, isCut, through: read.at(-1)?.name };
  }

  private async answer({ writerId, sequences, lookUps, jobs }: Enquiry): Promise<Findings> {
    const { rows, checkpoint } = this.replica;
    const found = await rows.read(lookUps, ({ caller, ref }) => {
      switch (ref.type) {
        case 'ByName':
          return rowAt(rows, 'Schedule', scheduleKey(caller, ref.name)) ?? null;
        case 'ByIdempotencyKey':
          return (
            rowAt(rows, 'Reservation', reservationKey(caller, ref.key, ref.idempotencyKey)) ?? null
          );
        case 'ById':
        case 'ByKey':
          return lookUp(rows, caller, ref) ?? null;
      }
    });
    const jobRows = await rows.read(
      jobs,
      ({ caller, jobId }) => rowAt(rows, 'Job', jobKey(caller, jobId)) ?? null,
    );
    const verdicts = sequences.map((sequence) => {
      const key = `${writerId}:${sequence}`;
      return this.verdicts.get(key) ?? this.olderVerdicts.get(key) ?? null;
    });
    const handBackReasons = found.map((row) =>
      row?.type === 'Trigger' && row.releases > 0
        ? (this.lanes.leases.handBackReasonOf(row.triggerId) ?? null)
        : null,
    );
    const waitCauses = found.map(
      (row) => (row?.type === 'Trigger' && this.lanes.waits.of(row)) || null,
    );
    const { epoch } = checkpoint.fence;
    return { type: 'Findings', epoch, verdicts, found, handBackReasons, waitCauses, jobs: jobRows };
  }
}

/** No key lies between the two, since keys are printable ASCII. */
function justBefore(key: string): string {
  return `${key.slice(0, -1)}${String.fromCharCode(key.charCodeAt(key.length - 1) - 1)}\x7f`;
}
