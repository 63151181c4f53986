import type { CallerSettings, QueueSettings } from '@tocsin/domain';
import type { z } from 'zod';
import { parseCaller } from '../caller-settings';
import { type CredentialRequest, parseCredential } from '../credentials/credential-parser';
import { fieldName, type FieldPath, unknownField } from '../field-names';
import { type NoticesRequest, parseNotices } from '../incidents/notice-parser';
import { readBody, readMembers, readScalar } from '../json/body-reader';
import { type Problem, ProblemError, refusal } from '../problem';
import { parseQueuePatch } from '../queue-settings';
import { parseScheduleName, readScheduleBody, scheduleRequestOf } from '../schedule-parser';
import { parseName } from '../settings-reader';
import type { ScheduleRequest } from '../trigger-request';
import { validate, validateValue } from '../validation';
import {
  applyOptionsSchema,
  applyRequestSchema,
  manifestCallerSchema,
  MAX_APPLIED_SCHEDULES,
  pausedSchema,
  suppliedKeySchema,
  suppliedSecretSchema,
} from './apply.schemas';

export interface WantedSchedule {
  readonly request: ScheduleRequest;
  /** Undefined leaves it as it is. */
  readonly paused: boolean | undefined;
}

/** What a file says of one caller. */
export interface CallerManifest {
  readonly id: string;
  readonly settings: CallerSettings | undefined;
  readonly keys: ReadonlyMap<string, string>;
  readonly signingSecret: string | undefined;
  readonly queues: ReadonlyMap<string, Partial<QueueSettings>>;
  readonly credentials: ReadonlyMap<string, CredentialRequest>;
  readonly notices: NoticesRequest | undefined;
  readonly schedules: ReadonlyMap<string, WantedSchedule>;
}

export interface Manifest {
  readonly owner: string;
  readonly dryRun: boolean;
  readonly prune: boolean;
  readonly callers: readonly CallerManifest[];
}

type Members = Map<string, Buffer>;

const EMPTY = Buffer.from('{}');

/** A problem with a part of a file, whose `field` then counts from the top of the file. */
export function problemAt(path: FieldPath, problem: Problem): ProblemError {
  const field = [fieldName(path), problem.field].filter(Boolean).join('.');
  return new ProblemError({ ...problem, field });
}

export function at<Result>(path: FieldPath, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof ProblemError ? problemAt(path, error.problem) : error;
  }
}

/** Each part is read by the parser of its own route, so it keeps to the same rules, and a payload keeps its bytes. */
export function parseManifest(body: Buffer | undefined): Manifest {
  const members = membersOf(body, applyRequestSchema);
  const options = [...members]
    .filter(([name]) => name !== 'callers')
    .map(([name, text]) => [name, readScalar(text)] as const);
  const { owner, dryRun, prune } = validate(applyOptionsSchema, Object.fromEntries(options));
  if (!members.has('callers')) {
    throw refusal('missing_field', 'callers is required. To have none, give {}.', 'callers');
  }
  const callers = [...each(members, 'callers', (id, text) => callerOf(id, text, owner)).values()];
  if (callers.reduce((sum, { schedules }) => sum + schedules.size, 0) > MAX_APPLIED_SCHEDULES) {
    const detail = `One file may have at most ${MAX_APPLIED_SCHEDULES} schedules. Split it, with an owner for each part.`;
    throw refusal('batch_too_large', detail, 'callers');
  }
  return { owner, dryRun: dryRun ?? false, prune: prune ?? false, callers };
}

function callerOf(id: string, text: Buffer, owner: string): CallerManifest {
  const members = membersOf(text, manifestCallerSchema);
  const one = <Part>(name: string, parse: (text: Buffer) => Part): Part | undefined => {
    const part = members.get(name);
    return part && at([name], () => parse(part));
  };
  const secret = members.get('signingSecret');
  return {
    id: parseName(id, 'id'),
    settings: one('settings', (part) => parseCaller(id, part)),
    keys: each(members, 'keys', (label, key) => {
      parseName(label, 'label');
      return validateValue(suppliedKeySchema, readScalar(key), 'key');
    }),
    signingSecret:
      secret && validateValue(suppliedSecretSchema, readScalar(secret), 'signingSecret'),
    queues: each(members, 'queues', (name, part) => parseQueuePatch(parseName(name, 'name'), part)),
    credentials: each(members, 'credentials', (name, part) =>
      parseCredential(parseName(name, 'name'), part),
    ),
    notices: one('notices', parseNotices),
    schedules: each(members, 'schedules', (name, part) => scheduleOf(name, part, owner)),
  };
}

function scheduleOf(name: string, text: Buffer, owner: string): WantedSchedule {
  const {
    fields: { paused, ...fields },
    payload,
  } = readBody(text, readScheduleBody);
  return {
    request: scheduleRequestOf({ fields: { ...fields, owner }, payload }, parseScheduleName(name)),
    paused: validateValue(pausedSchema, paused, 'paused') ?? undefined,
  };
}

function membersOf(text: Buffer | undefined, { shape }: z.ZodObject): Members {
  const members = readBody(text, readMembers);
  const unknown = [...members.keys()].find((name) => !Object.hasOwn(shape, name));
  if (unknown !== undefined) throw unknownField([unknown], Object.keys(shape));
  return members;
}

function each<Part>(
  members: Members,
  section: string,
  parse: (name: string, text: Buffer) => Part,
): Map<string, Part> {
  const parts = at([section], () => readBody(members.get(section) ?? EMPTY, readMembers));
  return new Map(
    Array.from(parts, ([name, text]) => [name, at([section, name], () => parse(name, text))]),
  );
}
