import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { type CallerDeleted, refusal } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { ANY_TRIGGER, newFilterCancellation } from '@tocsin/domain';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY } from '../tokens';
import { findCaller } from './find-caller';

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
      throw refusal('caller_in_use', "This caller comes from the process's settings. Take it out of those first.");
    }
    const [page, counted] = await Promise.all([
      gateway.listSchedules(id, { after: null, limit: 1 }),
      gateway.bulkChanges.start(id, newFilterCancellation({ ...ANY_TRIGGER, status: 'pending' }, true), true),
    ]);
    if (page.type === 'Unavailable' || counted.type !== 'BulkStatus' || counted.task.type === 'Retarget') {
      throw refusal('unavailable', 'Some partition did not say in time what this caller has left. Try again.');
    }
    if (page.schedules.length > 0) throw refusal('caller_in_use', 'The caller has schedules. Delete them first.');
    const unfinished = counted.task.cancelled + counted.task.inFlight;
    if (unfinished > 0) {
      throw refusal('caller_in_use', `The caller has unfinished triggers: ${unfinished}. Cancel them, or wait for them to end.`);
    }

    await control.deleteCaller(id);
    // This ends its dead letters, and whatever it registered since the count.
    await gateway.bulkChanges.start(id, newFilterCancellation(ANY_TRIGGER, false), true);
    return { id, status: 'deleted' };
  }
}
