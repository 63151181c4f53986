import type { CommandBus } from '@nestjs/cqrs';
import {
  at,
  type CallerManifest,
  callerViewOf,
  type Change,
  DEFAULT_OVERLAP_SECONDS,
  type FieldPath,
  type Manifest,
  noticesViewOf,
  type Problem,
  problemAt,
  ProblemError,
  problemOf,
  problemOfTarget,
  problemOfUrl,
} from '@tocsin/contracts';
import { type CallerAdmin, ControlLimitError, IntakeTopicError } from '@tocsin/control';
import {
  type CallerSettings,
  DEFAULT_CALLER_SETTINGS,
  OPEN_QUEUE,
  type Target,
  targetOfNotices,
} from '@tocsin/domain';
import { CONTROL_LIMITS, type ControlLimits, MAX_OWNER_LABELS } from '@tocsin/formats';
import { DeleteCallerCommand } from '../admin/delete-caller.handler';
import type { Authenticator } from '../auth/authenticator';
import { PutCredentialCommand } from '../credentials/credential.handlers';
import type { NoticesService } from '../incidents/notices.service';
import { ConfigureQueueCommand } from '../queues/queue.handlers';
import { differences, type Plan } from './plan';

export interface PlanTools {
  readonly control: CallerAdmin;
  readonly commands: CommandBus;
  readonly authenticator: Authenticator;
  readonly notices: NoticesService;
  /** Throws if the caller's labels change too often. */
  readonly countRelabel: (caller: string) => void;
}

type Kind = Change['kind'];

const ADMIN_KINDS: readonly string[] = ['caller', 'key', 'signingSecret'] satisfies Kind[];

/** The name under which a resource has its owner's label. */
const resourceOf = (kind: Kind, name: string | null): string =>
  name === null ? kind : `${kind}/${name}`;

/** Works out what makes one caller's settings match a file. It throws for what could not be done, and changes nothing itself. */
export class CallerPlan {
  readonly settings: CallerSettings;
  private readonly id: string;
  private readonly owned: readonly string[];
  /** What the file has. The first says that the owner may have schedules here, which have labels of their own. */
  private readonly wanted: Set<string>;

  constructor(
    private readonly plan: Plan,
    private readonly tools: PlanTools,
    private readonly manifest: Manifest & { readonly isAdmin: boolean },
    private readonly caller: CallerManifest,
    private readonly isInFile: boolean,
  ) {
    const { control } = tools;
    this.id = caller.id;
    const settings = caller.settings ?? control.caller(caller.id);
    if (!settings)
      this.refuse(
        [],
        problemOf('caller_not_found', 'No caller has this id. To create it, give it settings.'),
      );
    this.settings = settings;
    this.owned = control
      .labels(caller.id)
      .flatMap(({ resource, owner }) => (owner === manifest.owner ? resource : []));
    this.wanted = new Set(isInFile ? [resourceOf('schedule', manifest.owner)] : []);
  }

  /** In an order in which each finds what it needs. */
  addPuts(): void {
    const { caller, manifest, plan } = this;
    if (
      !manifest.isAdmin &&
      (caller.settings ?? caller.signingSecret ?? (caller.keys.size || undefined))
    ) {
      this.refuse(
        [],
        problemOf('forbidden', 'settings, keys and signingSecret need the admin key.'),
      );
    }
    this.putSettings();
    const labelsAt = plan.steps.length;
    this.putSigningSecret();
    this.putKeys();
    this.putCredentials();
    this.putQueues();
    this.putNotices();
    const labels = new Set([...this.owned, ...this.wanted]);
    if (
      this.tools.control.labels(this.id).length + labels.size - this.owned.length >
      MAX_OWNER_LABELS
    ) {
      this.refuse(
        [],
        problemOf(
          'limit_reached',
          `Files may name at most ${MAX_OWNER_LABELS} resources of a caller, besides its schedules.`,
        ),
      );
    }
    // Labels go first, so that nothing is left without one if the rest is cut short.
    if (labels.size > this.owned.length) plan.steps.splice(labelsAt, 0, this.relabel([...labels]));
  }

  /** Call it after the schedules' steps, which may still need a credential. */
  addPrunes(): void {
    const { commands, control } = this.tools;
    const { id } = this;
    const gone = this.owned.filter((resource) => this.isPruned(resource));
    const other = control.labels(id).find(({ owner }) => owner !== this.manifest.owner);
    // A caller that cannot go yet still needs its keys and credentials to finish its work.
    if (gone.includes('caller') && !other) {
      this.deleteCaller();
      return;
    }

    for (const resource of gone) {
      const [kind, name = ''] = resource.split('/');
      if (kind === 'key') this.revoke(name);
      if (kind === 'notices')
        this.add('delete', kind, null, [], () => control.configureNotices(id, null));
      if (kind === 'credential')
        this.add('delete', kind, name, [], () => control.credentials.delete(id, name));
      if (kind === 'queue' && control.queues(id).has(name)) {
        this.add('delete', kind, name, [], () =>
          commands.execute(new ConfigureQueueCommand(id, name, OPEN_QUEUE)),
        );
      }
    }
    const kept = [...new Set([...this.owned, ...this.wanted])].filter(
      (resource) => resource === 'caller' || !gone.includes(resource),
    );
    if (gone.some((resource) => resource !== 'caller')) this.plan.steps.push(this.relabel(kept));
    if (other && gone.includes('caller')) {
      const changes = [this.keptFor(`The owner ${other.owner} has resources of this caller.`)];
      this.plan.steps.push({ changes, run: () => Promise.resolve(undefined) });
    }
  }

  /** By the settings and credentials that the caller will have. */
  expectAllowed(path: FieldPath, target: Target): void {
    const { control } = this.tools;
    const bound = this.manifest.callers.flatMap(({ settings }) => settings?.intakeTopics ?? []);
    const problem = problemOfTarget(target, {
      settings: this.settings,
      isOurTopic: (topic) => control.isOurTopic(topic) || bound.includes(topic),
      credential: (name) =>
        this.caller.credentials.get(name) ??
        (this.isPruned(resourceOf('credential', name))
          ? undefined
          : control.credentials.find(this.id, name)),
    });
    if (problem) this.refuse(path, problem);
  }

  refuse(path: FieldPath, problem: Problem): never {
    throw problemAt(['callers', this.id, ...path], problem);
  }

  check<Result>(path: FieldPath, work: () => Result): Result {
    return at(['callers', this.id, ...path], work);
  }

  /** Only the file that made a caller may delete it, so one that existed gets no label. */
  private putSettings(): void {
    const { control } = this.tools;
    const { id } = this;
    const { settings } = this.caller;
    const before = control.caller(id);
    if (this.isInFile && (!before || this.owned.includes('caller'))) this.wanted.add('caller');
    if (!settings) return;
    this.expectNoOtherOwner(['settings'], 'caller');
    for (const topic of settings.intakeTopics) {
      const rival = this.manifest.callers.find(
        (other) => other.id !== id && other.settings?.intakeTopics.includes(topic),
      );
      const holder =
        rival?.id ?? control.intakeTopics().get(topic) ?? (control.isOurTopic(topic) ? null : id);
      if (holder !== id)
        this.refuse(
          ['settings', 'intakeTopics'],
          problemOf('topic_in_use', new IntakeTopicError(topic, holder).message),
        );
    }
    const fields = differences(
      callerViewOf(id, before ?? DEFAULT_CALLER_SETTINGS),
      callerViewOf(id, settings),
    );
    this.put('caller', null, before !== undefined, fields, () => control.putCaller(id, settings));
  }

  private putSigningSecret(): void {
    const { control } = this.tools;
    const { id, signingSecret } = this.caller;
    if (signingSecret === undefined) return;
    this.claim(['signingSecret'], 'signingSecret', null);
    const [before] = control.signingSecrets(id);
    const overlapMs = before === undefined ? 0 : DEFAULT_OVERLAP_SECONDS * 1000;
    const fields = before === signingSecret ? [] : [{ field: 'secret' }];
    this.put('signingSecret', null, before !== undefined, fields, () =>
      control.rotateSigningSecret(id, overlapMs, signingSecret),
    );
  }

  private putKeys(): void {
    const { authenticator, control } = this.tools;
    const { id, keys } = this.caller;
    const present = control.keys(id);
    const supplied = this.manifest.callers.flatMap((each) => [...each.keys.values()]);
    let count = present.length;
    for (const [label, apiKey] of keys) {
      this.claim(['keys', label], 'key', label);
      const former = present.filter((key) => key.label === label);
      const isInForce = former.some(({ keyId }) => keyId === control.keyIdOf(id, apiKey));
      const isTaken = !isInForce && authenticator.recognize(`Bearer ${apiKey}`) !== undefined;
      if (isTaken || supplied.indexOf(apiKey) !== supplied.lastIndexOf(apiKey)) {
        this.refuse(
          ['keys', label],
          problemOf(
            'invalid_field',
            'This key is in use under another name. Give each label a key of its own.',
          ),
        );
      }
      if (!isInForce)
        this.expectRoom(['keys', label], 'keysPerCaller', former.length > 0 ? count + 1 : ++count);
      const stale = former.filter(({ keyId }) => keyId !== control.keyIdOf(id, apiKey));
      this.put(
        'key',
        label,
        former.length > 0,
        isInForce && stale.length === 0 ? [] : [{ field: 'key' }],
        async () => {
          if (!isInForce) await control.issueKey(id, label, apiKey);
          for (const { keyId } of stale) await control.revokeKey(id, keyId);
        },
      );
    }
  }

  private putCredentials(): void {
    const { commands, control } = this.tools;
    const { id, credentials } = this.caller;
    let count = control.credentials.list(id).length;
    for (const [name, request] of credentials) {
      const path = ['credentials', name];
      this.claim(path, 'credential', name);
      const { secret, urls } = request;
      const refused =
        secret.type === 'oauth2' && problemOfUrl(secret.tokenUrl, 'oauth2.tokenUrl', this.settings);
      if (refused) this.refuse(path, refused);
      const before = control.credentials.find(id, name);
      if (!before) this.expectRoom(path, 'credentialsPerCaller', ++count);
      const isNewSecret =
        control.credentials.changeBy(id, name, { urls: before?.urls ?? urls, secret }) !== 'none';
      const fields = [
        ...differences({ urls: before?.urls }, { urls }),
        ...(isNewSecret ? [{ field: secret.type }] : []),
      ];
      this.put('credential', name, before !== undefined, fields, () =>
        commands.execute(new PutCredentialCommand(id, name, request)),
      );
    }
  }

  private putQueues(): void {
    const { commands, control } = this.tools;
    const { id, queues } = this.caller;
    let count = control.queues(id).size;
    for (const [name, given] of queues) {
      this.claim(['queues', name], 'queue', name);
      const patch = { ratePerSecond: null, concurrency: null, ...given };
      const before = control.queue(id, name);
      const fields = differences(before, { ...before, ...patch });
      const exists = control.queues(id).has(name) || fields.length === 0;
      if (!exists) this.expectRoom(['queues', name], 'queuesPerCaller', ++count);
      this.put('queue', name, exists, fields, () =>
        commands.execute(new ConfigureQueueCommand(id, name, patch)),
      );
    }
  }

  private putNotices(): void {
    const { id, notices } = this.caller;
    if (!notices) return;
    this.claim(['notices'], 'notices', null);
    this.expectAllowed(['notices'], targetOfNotices(notices));
    const before = this.tools.control.notices(id);
    const fields = differences(before ? noticesViewOf(before) : {}, noticesViewOf(notices));
    this.put('notices', null, before !== undefined, fields, () =>
      this.tools.notices.put(id, notices),
    );
  }

  private revoke(label: string): void {
    const { control } = this.tools;
    for (const { keyId } of control.keys(this.id).filter((key) => key.label === label)) {
      this.add('delete', 'key', label, [], () => control.revokeKey(this.id, keyId));
    }
  }

  /** If it cannot go yet, it keeps its label, and a later prune tries again. */
  private deleteCaller(): void {
    const run = () =>
      this.tools.commands.execute(new DeleteCallerCommand(this.id)).then(
        () => undefined,
        (error: unknown) => {
          if (error instanceof ProblemError && error.problem.code === 'caller_in_use')
            return [this.keptFor(error.message)];
          throw error;
        },
      );
    this.plan.steps.push({
      changes: [{ action: 'delete', caller: this.id, kind: 'caller', name: null, fields: [] }],
      run,
    });
  }

  private keptFor(reason: string): Change {
    return { action: 'keep', caller: this.id, kind: 'caller', name: null, fields: [], reason };
  }

  private isPruned(resource: string): boolean {
    const { isAdmin, prune } = this.manifest;
    const mayRemove = isAdmin || !ADMIN_KINDS.includes(resource.split('/')[0] ?? '');
    return prune && mayRemove && this.owned.includes(resource) && !this.wanted.has(resource);
  }

  private claim(path: FieldPath, kind: Kind, name: string | null): void {
    this.expectNoOtherOwner(path, resourceOf(kind, name));
    this.wanted.add(resourceOf(kind, name));
  }

  private expectNoOtherOwner(path: FieldPath, resource: string): void {
    const owner = this.tools.control
      .labels(this.id)
      .find((label) => label.resource === resource)?.owner;
    if (owner !== undefined && owner !== this.manifest.owner) this.refuse(path, otherOwner(owner));
  }

  private expectRoom(path: FieldPath, limit: keyof ControlLimits, count: number): void {
    if (count > CONTROL_LIMITS[limit])
      this.refuse(path, problemOf('limit_reached', new ControlLimitError(limit).message));
  }

  private relabel(resources: readonly string[]): Plan['steps'][number] {
    const { control, countRelabel } = this.tools;
    const run = async (): Promise<undefined> => {
      countRelabel(this.id);
      await control.label(this.id, this.manifest.owner, resources);
    };
    return { changes: [], run };
  }

  private put(
    kind: Kind,
    name: string | null,
    exists: boolean,
    fields: Change['fields'],
    work: () => Promise<unknown>,
  ): void {
    if (exists && fields.length === 0) this.plan.unchanged++;
    else this.add(exists ? 'update' : 'create', kind, name, fields, work);
  }

  private add(
    action: Change['action'],
    kind: Kind,
    name: string | null,
    fields: Change['fields'],
    work: () => Promise<unknown>,
  ): void {
    this.plan.steps.push({
      changes: [{ action, caller: this.id, kind, name, fields }],
      run: () => work().then(() => undefined),
    });
  }
}

export function otherOwner(owner: string): Problem {
  return problemOf(
    'other_owner',
    `This belongs to the file whose owner is ${owner}. Take it out of one of the two, and prune it there.`,
  );
}
