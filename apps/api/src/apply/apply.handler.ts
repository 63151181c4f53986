import { Inject } from '@nestjs/common';
import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import {
  type Applied,
  type CallerManifest,
  type Change,
  type Manifest,
  problemAt,
  problemOf,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { Host } from '@tocsin/system';
import { Authenticator } from '../auth/authenticator';
import { catchUp, expectUpgraded } from '../catch-up';
import { NoticesService } from '../incidents/notices.service';
import { RateLimiter } from '../rate-limiter';
import { DefinitionService } from '../schedules/definition.service';
import { CONTROL, GATEWAY, HOST } from '../tokens';
import { HttpIngress } from '../triggers/ingress';
import { CallerPlan } from './caller-plan';
import type { Plan } from './plan';
import { SchedulePlan } from './schedule-plan';
import { AcceptanceService } from '../triggers/acceptance.service';

/** Each change of labels stays on the control topic, which every process reads whole when it starts. */
const RELABELS_PER_SECOND = 0.1;
const BURST_SECONDS = 1000;

export class ApplyCommand extends Command<Applied> {
  constructor(
    /** Null for the admin. */
    readonly caller: string | null,
    readonly manifest: Manifest,
  ) {
    super();
  }
}

/** Plans every change before it makes any, so a file with an error changes nothing. */
@CommandHandler(ApplyCommand)
export class ApplyHandler implements ICommandHandler<ApplyCommand> {
  readonly countRelabel: (caller: string) => void;

  constructor(
    @Inject(CONTROL) readonly control: CallerAdmin,
    @Inject(GATEWAY) readonly gateway: Gateway,
    @Inject(CommandBus) readonly commands: CommandBus,
    @Inject(Authenticator) readonly authenticator: Authenticator,
    @Inject(NoticesService) readonly notices: NoticesService,
    @Inject(AcceptanceService) readonly acceptances: AcceptanceService,
    @Inject(DefinitionService) readonly definitions: DefinitionService,
    @Inject(HttpIngress) readonly ingress: HttpIngress,
    @Inject(HOST) readonly host: Host,
  ) {
    const limiter = new RateLimiter(
      host.clock,
      'limit on changes of labels per second',
      BURST_SECONDS,
    );
    this.countRelabel = (caller) => limiter.take(caller, RELABELS_PER_SECOND, 1);
  }

  async execute(command: ApplyCommand): Promise<Applied> {
    await catchUp(this.control);
    await expectUpgraded(this.control);
    const { dryRun } = command.manifest;
    const { steps, unchanged } = await this.plan(command);
    const changes: Change[] = [];
    for (const step of steps)
      changes.push(...((dryRun ? undefined : await step.run()) ?? step.changes));
    return { dryRun, changes, unchanged };
  }

  private async plan({ caller: sender, manifest }: ApplyCommand): Promise<Plan> {
    const isAdmin = sender === null;
    const stranger = manifest.callers.find(({ id }) => !isAdmin && id !== sender);
    if (stranger)
      throw problemAt(
        ['callers', stranger.id],
        problemOf('forbidden', 'Only the admin key may change another caller.'),
      );

    const plan: Plan = { steps: [], unchanged: 0 };
    const dropped = manifest.prune
      ? this.droppedFrom(manifest, isAdmin ? this.control.callers() : [sender])
      : [];
    for (const caller of [...manifest.callers, ...dropped]) {
      const callerPlan = new CallerPlan(
        plan,
        this,
        { ...manifest, isAdmin },
        caller,
        !dropped.includes(caller),
      );
      callerPlan.addPuts();
      await new SchedulePlan(plan, this, manifest, caller, callerPlan).add();
      callerPlan.addPrunes();
    }
    return plan;
  }

  /** Those of the callers that were in an earlier version of the file, each with nothing wanted. */
  private droppedFrom({ callers, owner }: Manifest, ids: readonly string[]): CallerManifest[] {
    const none = new Map<never, never>();
    const nothing = {
      settings: undefined,
      signingSecret: undefined,
      notices: undefined,
      keys: none,
      queues: none,
      credentials: none,
      schedules: none,
    };
    return ids
      .filter(
        (id) =>
          !callers.some((each) => each.id === id) &&
          this.control.labels(id).some((label) => label.owner === owner),
      )
      .map((id) => ({ id, ...nothing }));
  }
}
