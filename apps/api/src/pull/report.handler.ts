import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway, WorkerOutcome } from '@tocsin/cluster';
import {
  DECISION_FAILED,
  formatInstant,
  isProblem,
  type LeaseReport,
  type Problem,
  ProblemError,
  problemOf,
  type ReceiptResult,
  type ReceiptResults,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { WorkerInput } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY, HOST } from '../tokens';
import { readReceipt, type Receipt } from './receipts';

const NO_RESPONSE = Buffer.alloc(0);

const STALE = problemOf(
  'stale_receipt',
  'The lease of this receipt ran out or was ended, so nothing has changed. Another worker may have the trigger.',
);
const UNAVAILABLE = problemOf(
  'unavailable',
  'The log did not confirm this in time. It may still take effect, and it is safe to repeat.',
);

export class ReportCommand extends Command<ReceiptResults> {
  constructor(
    readonly caller: string,
    readonly queue: string,
    readonly report: LeaseReport,
  ) {
    super();
  }
}

/** For an ack, a nack, a release and an extend. */
@CommandHandler(ReportCommand)
export class ReportHandler implements ICommandHandler<ReportCommand> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) private readonly host: Host,
  ) {}

  async execute({ caller, queue, report }: ReportCommand): Promise<ReceiptResults> {
    const { control } = this;
    const read = report.receipts.map((text) =>
      readReceipt(control.sealer, text, { caller, queue }),
    );
    const receipts = read.filter((each): each is Receipt => !isProblem(each));
    if (receipts.length > 0) await expectUpgraded(control);

    const now = this.host.clock.now();
    const outcomes = await this.gateway.report(
      receipts.map((receipt) => ({
        input: inputOf(receipt, report, now),
        leasedAt: receipt.leasedAt,
      })),
    );
    if (outcomes.length > 0 && outcomes.every(({ type }) => type === 'Unavailable'))
      throw new ProblemError(UNAVAILABLE);
    let next = 0;
    return {
      results: read.map((each) =>
        isProblem(each) ? failure(each) : resultOf(each, outcomes[next++]),
      ),
    };
  }
}

function inputOf(receipt: Receipt, report: LeaseReport, now: number): WorkerInput {
  const { caller, triggerId, lease, leasedAt } = receipt;
  switch (report.type) {
    case 'extend':
      return { type: 'ExtendLease', caller, triggerId, lease, until: now + report.leaseMs };
    case 'release':
      return { type: 'ReleaseLease', caller, triggerId, lease, delayMs: report.delayMs };
    case 'finish': {
      const { error, delayMs, isFinal } = report;
      const durationMs = Math.max(0, now - leasedAt);
      const result = {
        startedAt: leasedAt,
        durationMs,
        statusCode: null,
        error,
        response: NO_RESPONSE,
      };
      return { type: 'FinishLease', caller, triggerId, lease, result, delayMs, isFinal };
    }
  }
}

function resultOf({ triggerId }: Receipt, outcome: WorkerOutcome | undefined): ReceiptResult {
  switch (outcome?.type) {
    case 'LeaseEnded':
      return { httpStatus: 200, triggerId, status: outcome.status };
    case 'LeaseRenewed': {
      const { until, cancelRequested } = outcome;
      const leaseUntil = formatInstant(until);
      return { httpStatus: 200, triggerId, status: 'in_flight', leaseUntil, cancelRequested };
    }
    case 'Undecided':
      return { httpStatus: 202, triggerId, outcome: 'undecided' };
    case 'StaleLease':
      return failure(STALE);
    case 'Failed':
      return failure(DECISION_FAILED);
    default:
      return failure(UNAVAILABLE);
  }
}

const failure = (error: Problem): ReceiptResult => ({ httpStatus: error.status, error });
