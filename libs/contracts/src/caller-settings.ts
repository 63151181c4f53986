import { faultOfUrlRule } from '@tocsin/destinations';
import {
  type CallerSettings,
  DEFAULT_CALLER_SETTINGS as DEFAULTS,
  type Reach,
} from '@tocsin/domain';
import type { z } from 'zod';
import {
  callerRequestSchema,
  type CallerView,
  keyRequestSchema,
  rotationRequestSchema,
} from './caller.schemas';
import { DEFAULT_OVERLAP_SECONDS } from './limits';
import { refusal } from './problem';
import { expectSameName, NO_FIELDS, parseSettings } from './settings-reader';
import { secondsToMs } from './time';

export function parseCaller(id: string, body: Buffer | undefined): CallerSettings {
  const fields = parseSettings(callerRequestSchema, body);
  expectSameName(fields.id, id, 'id');
  expectValidRules('allowedUrls', fields.allowedUrls);
  expectValidRules('allowedQueueUrls', fields.allowedQueueUrls);
  const { breaker } = fields;
  return {
    allowedUrls: fields.allowedUrls ?? DEFAULTS.allowedUrls,
    allowedTopics: fields.allowedTopics ?? DEFAULTS.allowedTopics,
    allowedQueueUrls: fields.allowedQueueUrls ?? DEFAULTS.allowedQueueUrls,
    kafkaIntake: fields.kafkaIntake ?? DEFAULTS.kafkaIntake,
    intakeTopics: [...new Set(fields.intakeTopics ?? DEFAULTS.intakeTopics)],
    outcomes: fields.outcomes ?? DEFAULTS.outcomes,
    reach: reachOf(fields),
    maxPayloadBytes: fields.maxPayloadBytes ?? DEFAULTS.maxPayloadBytes,
    registersPerSecond: fields.registersPerSecond ?? DEFAULTS.registersPerSecond,
    maxConcurrentCalls: fields.maxConcurrentCalls ?? DEFAULTS.maxConcurrentCalls,
    jitterMs: msOf(fields.jitterSeconds) ?? DEFAULTS.jitterMs,
    breaker: {
      failureRatio: breaker?.failureRatio ?? DEFAULTS.breaker.failureRatio,
      windowMs: msOf(breaker?.windowSeconds) ?? DEFAULTS.breaker.windowMs,
      minAttempts: breaker?.minAttempts ?? DEFAULTS.breaker.minAttempts,
      openMs: msOf(breaker?.openSeconds) ?? DEFAULTS.breaker.openMs,
    },
  };
}

function expectValidRules(list: string, rules: readonly string[] | null | undefined): void {
  for (const [index, rule] of (rules ?? []).entries()) {
    const fault = faultOfUrlRule(rule);
    const field = `${list}[${index}]`;
    if (fault !== undefined) throw refusal('invalid_field', `${field} ${fault}.`, field);
  }
}

function reachOf(fields: z.output<typeof callerRequestSchema>): Reach {
  if (fields.allowPrivateNetworks === true) return 'private';
  return fields.allowLoopback === true ? 'loopback' : 'public';
}

function msOf(seconds: number | null | undefined): number | undefined {
  return typeof seconds === 'number' ? secondsToMs(seconds) : undefined;
}

export function callerViewOf(id: string, settings: CallerSettings): CallerView {
  const { allowedQueueUrls, reach, breaker } = settings;
  return {
    id,
    allowedUrls: [...settings.allowedUrls],
    allowedTopics: [...settings.allowedTopics],
    ...(allowedQueueUrls.length > 0 && { allowedQueueUrls: [...allowedQueueUrls] }),
    kafkaIntake: settings.kafkaIntake,
    intakeTopics: [...settings.intakeTopics],
    outcomes: settings.outcomes,
    allowPrivateNetworks: reach === 'private',
    // False beside allowPrivateNetworks, so that turning that off in a copy leaves nothing open.
    allowLoopback: reach === 'loopback',
    maxPayloadBytes: settings.maxPayloadBytes,
    registersPerSecond: settings.registersPerSecond,
    maxConcurrentCalls: settings.maxConcurrentCalls,
    jitterSeconds: settings.jitterMs / 1000,
    breaker: {
      failureRatio: breaker.failureRatio,
      windowSeconds: breaker.windowMs / 1000,
      minAttempts: breaker.minAttempts,
      openSeconds: breaker.openMs / 1000,
    },
  };
}

export function parseKeyLabel(body: Buffer | undefined): string | null {
  return parseSettings(keyRequestSchema, body ?? NO_FIELDS).label ?? null;
}

export function parseOverlapMs(body: Buffer | undefined): number {
  const { overlapSeconds } = parseSettings(rotationRequestSchema, body ?? NO_FIELDS);
  return secondsToMs(overlapSeconds ?? DEFAULT_OVERLAP_SECONDS);
}
