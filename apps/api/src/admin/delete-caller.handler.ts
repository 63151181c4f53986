import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { type CallerDeleted, refusal } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { ANY_TRIGGER, newFilterCancellation, NOTICE_QUEUE } from '@tocsin/domain';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY } from '../tokens';
import { findCaller } from './find-caller';

/** Schedules that are deleted at once. */
const AT_ONCE = 200;

export class DeleteCallerCommand extends Command<CallerDeleted> {
  constructor(readonly id: string) {
    super();
  }
}

/** It asks the owners what is unfinished, since history may lag. */
@CommandHandler(DeleteCallerCommand)
export class DeleteCallerHandler implements ICommandHandler<DeleteCallerCommand> {
  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(GATEWAY) private readonly gateway: Gateway,
  ) {}

  async execute({ id }: DeleteCallerCommand): Promise<CallerDeleted> {
    const { control, gateway } = this;
    await findCaller(control, id);
    await expectUpgraded(control);
    if (control.isConfigured(id)) {
      throw refusal(
        'caller_in_use',
        "This caller comes from the process's settings. Take it out of those first.",
      );
    }
    const [page, counted] = await Promise.all([
      gateway.listSchedules(id, { after: null, limit: 1 }),
      gateway.bulkChanges.start(
        id,
        newFilterCancellation({ ...ANY_TRIGGER, status: 'pending' }, true),
        true,
      ),
    ]);
    if (
      page.type === 'Unavailable' ||
      counted.type !== 'BulkStatus' ||
      counted.task.type === 'Retarget'
    ) {
      throw refusal(
        'unavailable',
        'Some partition did not say in time what this caller has left. Try again.',
      );
    }
    if (page.schedules.length > 0)
      throw refusal('caller_in_use', 'The caller has schedules. Delete them first.');
    const unfinished = counted.task.cancelled + counted.task.inFlight;
    if (unfinished > 0) {
      throw refusal(
        'caller_in_use',
        `The caller has unfinished triggers: ${unfinished}. Cancel them, or wait for them to end.`,
      );
    }

    await control.deleteCaller(id);
    if (await this.clearAway(id)) return { id, status: 'deleted' };
    throw refusal(
      'unavailable',
      'The caller is deleted, but some of its triggers or schedules may be left. Create it again, and delete it again.',
    );
  }

  /** Ends its dead letters and notices, and whatever it has made since the count. Returns whether all of that is in the log. */
  private async clearAway(id: string): Promise<boolean> {
    const { gateway } = this;
    const isLogged = ({ type }: { type: string }): boolean =>
      type !== 'Unavailable' && type !== 'TooManyJobs';
    for (let after: string | null | undefined; after !== null;) {
      const page = await gateway.listSchedules(id, { after: after ?? null, limit: AT_ONCE });
      if (page.type === 'Unavailable') return false;
      const deletes = await Promise.all(
        page.schedules.map(({ name }) => gateway.deleteSchedule(id, name)),
      );
      if (!deletes.every(isLogged)) return false;
      after = page.next;
    }
    const cancels = [null, NOTICE_QUEUE].map((queue) =>
      gateway.bulkChanges.start(id, newFilterCancellation({ ...ANY_TRIGGER, queue }, false), true),
    );
    return (await Promise.all(cancels)).every(isLogged);
  }
}
