import { isDeepStrictEqual } from 'node:util';
import { OPEN_QUEUE, type QueueSettings, type SealedCredential } from '@tocsin/domain';
import type {
  ArchiveState,
  CallerEvent,
  CallerRecord,
  ControlEvent,
  ControlLimits,
  QueueConfigured,
  SealingKeysUsed,
  TopicsRecord,
} from '@tocsin/formats';

export interface CallerState extends Omit<CallerRecord, 'queues'> {
  readonly queues: ReadonlyMap<string, QueueSettings>;
  readonly credentials: ReadonlyMap<string, SealedCredential>;
}

export interface ControlState {
  readonly callers: ReadonlyMap<string, CallerState>;
  /** The caller of each bound topic. It follows from `callers`. */
  readonly intakeTopics: ReadonlyMap<string, string>;
  readonly sealingKeyIds: readonly string[];
  readonly archive: ArchiveState | undefined;
  readonly format: number;
  readonly topics: TopicsRecord | undefined;
}

/** What an event does. It names the part that changes, so that no event copies every caller. */
export type Effect =
  | { readonly type: 'None' }
  | { readonly type: 'OverLimit'; readonly limit: keyof ControlLimits }
  | { readonly type: 'TopicTaken'; readonly topic: string; readonly holder: string }
  | {
      readonly type: 'CallerChanged';
      readonly before: CallerState | undefined;
      readonly after: CallerState;
    }
  | { readonly type: 'SealingKeysChanged'; readonly keyIds: readonly string[] }
  | { readonly type: 'ArchiveChanged'; readonly archive: ArchiveState }
  | { readonly type: 'DutyChanged'; readonly isStandingDown: boolean }
  | { readonly type: 'FormatChanged'; readonly format: number }
  | { readonly type: 'TopicsChanged'; readonly topics: TopicsRecord };

const NONE: Effect = { type: 'None' };

/** The rules of the control topic. Readers fold with it, and a writer tries its event on it first. */
export function effectOf(state: ControlState, event: ControlEvent, limits: ControlLimits): Effect {
  if (event.type === 'SealingKeysUsed') return useSealingKeys(state.sealingKeyIds, event);
  if (event.type === 'ArchiveSwitched') return switchArchive(state.archive, event);
  if (event.type === 'DutySwitched') return { ...event, type: 'DutyChanged' };
  if (event.type === 'TopicsRecorded') {
    const topics = { partitions: event.partitions, ids: event.ids };
    return state.topics && !event.isRepair ? NONE : { type: 'TopicsChanged', topics };
  }
  if (event.type === 'FormatRaised') {
    return event.format > state.format ? { type: 'FormatChanged', format: event.format } : NONE;
  }

  const before = state.callers.get(event.caller);
  // Whatever this cluster has been told of the caller is newer than an export.
  if (event.type === 'CallerImported' && before) return NONE;
  const start = before ?? blankCaller(event.caller);
  const after = evolve(start, event);
  if (after === start) return NONE;

  const isOver = (was: number, is: number, most: number): boolean => is > was && is > most;
  if (!before && state.callers.size >= limits.callers) {
    return { type: 'OverLimit', limit: 'callers' };
  }
  if (isOver(start.keys.length, after.keys.length, limits.keysPerCaller)) {
    return { type: 'OverLimit', limit: 'keysPerCaller' };
  }
  if (isOver(start.queues.size, after.queues.size, limits.queuesPerCaller)) {
    return { type: 'OverLimit', limit: 'queuesPerCaller' };
  }
  if (isOver(start.credentials.size, after.credentials.size, limits.credentialsPerCaller)) {
    return { type: 'OverLimit', limit: 'credentialsPerCaller' };
  }
  for (const topic of after.settings?.intakeTopics ?? []) {
    const holder = state.intakeTopics.get(topic) ?? event.caller;
    if (holder !== event.caller) return { type: 'TopicTaken', topic, holder };
  }
  return { type: 'CallerChanged', before, after };
}

function blankCaller(caller: string): CallerState {
  return {
    caller,
    settings: null,
    keys: [],
    secret: null,
    retiring: null,
    queues: new Map(),
    credentials: new Map(),
    notices: null,
    labels: [],
  };
}

/** Gives back the same object if the event changes nothing. */
function evolve(state: CallerState, event: CallerEvent): CallerState {
  switch (event.type) {
    case 'CallerConfigured': {
      const secret = state.secret ?? event.firstSecret;
      const isSame = secret === state.secret && isDeepStrictEqual(state.settings, event.settings);
      return isSame ? state : { ...state, settings: event.settings, secret };
    }
    case 'KeyIssued':
      if (state.keys.some(({ keyId }) => keyId === event.key.keyId)) return state;
      return { ...state, keys: [...state.keys, event.key] };
    case 'KeyRevoked': {
      const keys = state.keys.filter(({ keyId }) => keyId !== event.keyId);
      return keys.length === state.keys.length ? state : { ...state, keys };
    }
    case 'SigningSecretRotated': {
      if (event.sealed === state.secret) return state;
      const retiring = { sealed: state.secret, until: event.overlapUntil };
      return { ...state, secret: event.sealed, retiring };
    }
    case 'QueueConfigured':
      return configureQueue(state, event);
    case 'CredentialPut': {
      const { credential } = event;
      return { ...state, credentials: new Map(state.credentials).set(credential.name, credential) };
    }
    case 'CredentialDeleted': {
      const credentials = new Map(state.credentials);
      return credentials.delete(event.name)
        ? unlabelled({ ...state, credentials }, `credential/${event.name}`)
        : state;
    }
    case 'NoticesConfigured':
      if (event.notices) return { ...state, notices: event.notices };
      return state.notices ? unlabelled({ ...state, notices: null }, 'notices') : state;
    case 'ResourcesLabelled': {
      const { owner } = event;
      const resources = new Set(event.resources);
      const others = state.labels.filter(
        (each) => each.owner !== owner && !resources.has(each.resource),
      );
      return {
        ...state,
        labels: [...others, ...[...resources].map((resource) => ({ resource, owner }))],
      };
    }
    // Its id stays known, so that importing an older export does not bring its keys back.
    case 'CallerDeleted':
      return state.settings ? blankCaller(state.caller) : state;
    case 'CallerImported': {
      const { caller, settings, keys, secret, retiring, notices, labels } = event;
      const queues = new Map(event.queues.map((queue) => [queue.name, queue.settings]));
      return { ...state, caller, settings, keys, secret, retiring, queues, notices, labels };
    }
  }
}

/** Whatever is made under the same name later belongs to nobody. */
function unlabelled(state: CallerState, resource: string): CallerState {
  return { ...state, labels: state.labels.filter((each) => each.resource !== resource) };
}

function configureQueue(state: CallerState, event: QueueConfigured): CallerState {
  const before = state.queues.get(event.queue) ?? OPEN_QUEUE;
  const patch = Object.fromEntries(event.fields.map((field) => [field, event.values[field]]));
  const after: QueueSettings = { ...before, ...patch };
  if (isDeepStrictEqual(after, before)) return state;
  const queues = new Map(state.queues);
  if (isDeepStrictEqual(after, OPEN_QUEUE)) queues.delete(event.queue);
  else queues.set(event.queue, after);
  return { ...state, queues };
}

/** Of two processes that start a cluster with different secrets, the second must not lock out the first. */
function useSealingKeys(used: readonly string[], event: SealingKeysUsed): Effect {
  if (!used.every((keyId) => event.heldKeyIds.includes(keyId))) return NONE;
  const keyIds = [...new Set([...used, ...event.keyIds])];
  return keyIds.length === used.length ? NONE : { type: 'SealingKeysChanged', keyIds };
}

function switchArchive(
  before: ArchiveState | undefined,
  { archiveId, isOn }: ArchiveState,
): Effect {
  if (isOn === (before?.isOn ?? false)) return NONE;
  return { type: 'ArchiveChanged', archive: { archiveId: before?.archiveId ?? archiveId, isOn } };
}

export function recordOf(state: CallerState): CallerRecord {
  const { caller, settings, keys, secret, retiring, queues, notices, labels } = state;
  return {
    caller,
    settings,
    keys,
    secret,
    retiring,
    queues: [...queues].map(([name, settings]) => ({ name, settings })),
    notices,
    labels,
  };
}
