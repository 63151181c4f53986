import { isDeepStrictEqual } from 'node:util';
import type { CommandBus } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import {
  type CallerManifest,
  type Change,
  definitionViewOf,
  isProblem,
  type Manifest,
  problemAt,
  ProblemError,
  refusal,
  type ScheduleRequest,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { mapSecrets, type Schedule, type ScheduleDefinition } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { definitionOf, opened } from '../schedules/definition';
import type { DefinitionService } from '../schedules/definition.service';
import { DeleteScheduleCommand } from '../schedules/delete-schedule.handler';
import { PauseScheduleCommand, ResumeScheduleCommand } from '../schedules/pause.handlers';
import { SCHEDULES_UNAVAILABLE } from '../schedules/schedule-problems';
import type { AcceptanceService } from '../triggers/acceptance.service';
import type { HttpIngress } from '../triggers/ingress';
import { type CallerPlan, otherOwner } from './caller-plan';
import { differences, type Plan } from './plan';

/** Schedules that are read, or changed, at once. */
const AT_ONCE = 200;
/** Of a new schedule, a diff shows only when it runs and where to. */
const SUMMARY = [
  'cron',
  'dialect',
  'timezone',
  'everySeconds',
  'callbackUrl',
  'kafka',
  'sqs',
  'pull',
  'regions',
];

export interface ScheduleTools {
  readonly control: CallerAdmin;
  readonly commands: CommandBus;
  readonly gateway: Gateway;
  readonly acceptances: AcceptanceService;
  readonly definitions: DefinitionService;
  readonly ingress: HttpIngress;
  readonly host: Host;
}

interface Edit {
  readonly change: Change;
  readonly put: ScheduleRequest | undefined;
  /** For after the put. */
  readonly command:
    PauseScheduleCommand | ResumeScheduleCommand | DeleteScheduleCommand | undefined;
}

/** Works out what makes one caller's schedules match a file. */
export class SchedulePlan {
  constructor(
    private readonly plan: Plan,
    private readonly tools: ScheduleTools,
    private readonly manifest: Manifest,
    private readonly caller: CallerManifest,
    private readonly callerPlan: CallerPlan,
  ) {}

  async add(): Promise<void> {
    const edits: Edit[] = [];
    for (const names of inParts([...this.caller.schedules.keys()])) {
      const found = await Promise.all(names.map((name) => this.find(name)));
      edits.push(...names.flatMap((name, index) => this.editOf(name, found[index]) ?? []));
    }
    await this.admit(edits.filter(({ put }) => put));
    this.plan.unchanged += this.caller.schedules.size - edits.length;
    const deletes = this.manifest.prune ? await this.deletes() : [];
    for (const part of inParts([...edits, ...deletes])) {
      this.plan.steps.push({
        changes: part.map(({ change }) => change),
        run: () => this.carryOut(part),
      });
    }
  }

  /** The checks that a put would otherwise fail after other changes have been made. */
  private async admit(edits: readonly Edit[]): Promise<void> {
    const { acceptances, control, definitions, ingress } = this.tools;
    const { id } = this.caller;
    for (const part of inParts(edits)) {
      const screened = await definitions.screened(
        id,
        part.flatMap(({ put }) => put ?? []),
      );
      const checked = await acceptances.checkPartitions(
        screened,
        ({ template }: ScheduleRequest) => template.delivery.target,
        ingress,
      );
      for (const [index, { change }] of part.entries()) {
        const item = checked[index];
        if (item && isProblem(item)) this.callerPlan.refuse(['schedules', change.name ?? ''], item);
        change.warnings = item?.warnings;
      }
    }
    if (edits.length > 0 && !this.manifest.dryRun && control.caller(id))
      acceptances.countRegisters(id, edits.length);
  }

  private async find(name: string): Promise<Schedule | undefined> {
    const found = await this.tools.gateway.lookUpSchedule(this.caller.id, name);
    if (found.type === 'Unavailable') throw new ProblemError(SCHEDULES_UNAVAILABLE);
    return found.type === 'Schedule' ? found : undefined;
  }

  private editOf(name: string, before: Schedule | undefined): Edit | undefined {
    const { callerPlan, tools } = this;
    const { id: caller, schedules } = this.caller;
    const { request, paused } = schedules.get(name) ?? {};
    if (!request) return undefined;
    const path = ['schedules', name];
    const owner = before?.definition.owner ?? this.manifest.owner;
    if (owner !== this.manifest.owner) callerPlan.refuse(path, otherOwner(owner));
    callerPlan.expectAllowed(path, request.template.delivery.target);
    const { settings } = callerPlan;
    const acceptance = {
      caller,
      settings,
      acceptedAt: tools.ingress.acceptedAt(),
      random: tools.host.random,
      seal: (value: string) => value,
    };
    const after = callerPlan.check(path, () => definitionOf(request, acceptance));

    const isSame = before?.definition.fingerprint === after.fingerprint;
    const wasPaused = before?.progress.status === 'paused';
    const pause = differences({ paused: wasPaused }, { paused: paused ?? wasPaused });
    if (isSame && pause.length === 0) return undefined;
    const fields = isSame ? [] : fieldsBetween(before && opened(before, tools.control), after);
    const Switch = paused ? PauseScheduleCommand : ResumeScheduleCommand;
    return {
      change: {
        action: before ? 'update' : 'create',
        caller,
        kind: 'schedule',
        name,
        fields: [...fields, ...pause],
      },
      put: isSame ? undefined : request,
      command: pause.length > 0 ? new Switch(caller, name) : undefined,
    };
  }

  private async deletes(): Promise<Edit[]> {
    const { id: caller, schedules } = this.caller;
    const { gateway, ingress } = this.tools;
    const edits: Edit[] = [];
    let after: string | null = null;
    do {
      const page = await gateway.listSchedules(caller, {
        after,
        limit: AT_ONCE,
        filter: { owner: this.manifest.owner },
      });
      if (page.type === 'Unavailable') throw new ProblemError(SCHEDULES_UNAVAILABLE);
      for (const { name } of page.schedules.filter((each) => !schedules.has(each.name))) {
        const change: Change = { action: 'delete', caller, kind: 'schedule', name, fields: [] };
        edits.push({
          change,
          put: undefined,
          command: new DeleteScheduleCommand(caller, name, ingress),
        });
      }
      after = page.next;
    } while (after !== null);
    return edits;
  }

  private async carryOut(edits: readonly Edit[]): Promise<undefined> {
    const { commands, definitions, ingress } = this.tools;
    const { id } = this.caller;
    const puts = edits.flatMap(({ put }) => put ?? []);
    const answers = await definitions.putAll(id, puts, ingress, true);
    const results = await Promise.all(
      edits.flatMap(({ command, put }) => {
        const answer = put && answers[puts.indexOf(put)];
        return command && !(answer && 'error' in answer)
          ? commands.execute<object, object>(command)
          : [];
      }),
    );
    for (const [index, answer] of answers.entries()) {
      if ('error' in answer)
        throw problemAt(['callers', id, 'schedules', puts[index]?.name ?? ''], answer.error);
    }
    if ([...answers, ...results].some((each) => 'outcome' in each)) {
      throw refusal(
        'unavailable',
        'Some changes to schedules were not confirmed in time. Apply the file again.',
      );
    }
  }
}

/** The secrets of both are in the clear, and none gets into the result. */
function fieldsBetween(
  before: ScheduleDefinition | undefined,
  after: ScheduleDefinition,
): Change['fields'] {
  const shown = differences(before ? definitionViewOf(before) : {}, definitionViewOf(after));
  if (!before) return shown.filter(({ field }) => SUMMARY.includes(field));
  const [was, is] = [before, after].map(({ template: { delivery } }) => {
    const secrets: Record<string, string[]> = {};
    mapSecrets(delivery.target, (value, name) => ((secrets[`:${name}`] ??= []).push(value), value));
    return {
      payload: [delivery.payloadType, delivery.payload?.toString('base64')],
      'header values': secrets,
    };
  });
  const hidden = (['payload', 'header values'] as const).filter(
    (field) => !isDeepStrictEqual(was?.[field], is?.[field]),
  );
  return [...shown, ...hidden.map((field) => ({ field }))];
}

function inParts<Item>(items: readonly Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / AT_ONCE) }, (_, part) =>
    items.slice(part * AT_ONCE, (part + 1) * AT_ONCE),
  );
}
