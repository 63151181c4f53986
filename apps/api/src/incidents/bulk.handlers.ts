import { Inject } from '@nestjs/common';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import {
  type BreakerWasReset,
  type BulkJob,
  type BulkRequest,
  type BulkUndecided,
  countsOf,
  ProblemError,
  problemOfUrl,
  refusal,
  type Retargeted,
  type TagCancelled,
  TOO_MANY_JOBS,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { findCaller } from '../admin/find-caller';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY } from '../tokens';
import { URL_PREFIXES } from '@tocsin/destinations';
import type { Retarget } from '@tocsin/domain';

const NO_ANSWER = 'Some partition did not answer in time. Try again.';

type BulkAnswer = Retargeted | TagCancelled | BulkUndecided;

export class BulkChangeCommand extends Command<BulkAnswer> {
  constructor(
    readonly caller: string,
    readonly request: BulkRequest,
  ) {
    super();
  }
}

@CommandHandler(BulkChangeCommand)
export class BulkChangeHandler implements ICommandHandler<BulkChangeCommand> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, request: { task, waits } }: BulkChangeCommand): Promise<BulkAnswer> {
    await expectUpgraded(this.control);
    // An entry that covers the new prefix covers every URL below it.
    const refused =
      task.type === 'Retarget' &&
      problemOfUrl(task.to, 'to', await findCaller(this.control, caller));
    if (refused) throw new ProblemError(refused);
    if (task.type === 'Retarget' && !task.isDryRun) await this.moveNotices(caller, task);

    const outcome = await this.gateway.bulkChanges.start(caller, task, waits);
    switch (outcome.type) {
      case 'BulkStatus':
        return countsOf(outcome.task);
      case 'Undecided':
        return { outcome: 'undecided', jobId: outcome.jobId };
      case 'TooManyJobs':
        throw new ProblemError(TOO_MANY_JOBS);
      case 'Unavailable':
        throw refusal(
          'unavailable',
          'The log did not confirm this in time. It may take effect in part, and it is safe to repeat.',
        );
    }
  }

  private async moveNotices(caller: string, { from, to }: Retarget): Promise<void> {
    const notices = this.control.notices(caller);
    const url = notices?.url && URL_PREFIXES.moved(notices.url, from, to);
    if (notices && url) await this.control.configureNotices(caller, { ...notices, url });
  }
}

export class GetJobQuery extends Query<BulkJob> {
  constructor(
    readonly caller: string,
    readonly jobId: string,
  ) {
    super();
  }
}

@QueryHandler(GetJobQuery)
export class GetJobHandler implements IQueryHandler<GetJobQuery> {
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute({ caller, jobId }: GetJobQuery): Promise<BulkJob> {
    const found = await this.gateway.bulkChanges.find(caller, jobId);
    if (found.type === 'Unavailable') throw refusal('unavailable', NO_ANSWER);
    if (found.type !== 'BulkStatus') {
      throw refusal(
        'job_not_found',
        'This caller has no such job. One is kept for a day after its end.',
        'jobId',
      );
    }
    const { status, task, partitions, partitionsDone } = found;
    const type = task.type === 'Retarget' ? 'retarget' : 'cancel';
    return {
      jobId,
      type,
      status,
      dryRun: task.isDryRun,
      partitions,
      partitionsDone,
      examined: task.examined,
      ...countsOf(task),
    };
  }
}

export class ResetBreakerCommand extends Command<BreakerWasReset> {
  constructor(
    readonly caller: string,
    readonly destination: string,
  ) {
    super();
  }
}

@CommandHandler(ResetBreakerCommand)
export class ResetBreakerHandler implements ICommandHandler<ResetBreakerCommand> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, destination }: ResetBreakerCommand): Promise<BreakerWasReset> {
    await expectUpgraded(this.control);
    const wasOpen = await this.gateway.resetBreaker(caller, destination);
    if (wasOpen === undefined) throw refusal('unavailable', NO_ANSWER);
    return { destination, wasOpen };
  }
}
