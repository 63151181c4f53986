import type { NoticeSettings } from './notices';

/** Which addresses a caller may reach besides public ones. `private` includes loopback. */
export type Reach = 'public' | 'loopback' | 'private';

/** When to stop calling a destination that keeps failing. */
export interface BreakerSettings {
  /** It opens when more than this share of the attempts in the window failed. */
  readonly failureRatio: number;
  readonly windowMs: number;
  /** Fewer attempts than this in the window prove nothing. */
  readonly minAttempts: number;
  /** The longest wait between probes. */
  readonly openMs: number;
}

export interface CallerSettings {
  readonly allowedUrls: readonly string[];
  /** Names, each of which may end in `*`. */
  readonly allowedTopics: readonly string[];
  /** Of SQS queues. They are written as `allowedUrls` are. */
  readonly allowedQueueUrls: readonly string[];
  /** Whether records on the shared `requests` topic may act as this caller. */
  readonly kafkaIntake: boolean;
  /** Every record on these acts as this caller. A topic has one caller at most. */
  readonly intakeTopics: readonly string[];
  /** Whether its events are published to the `outcomes` topic. */
  readonly outcomes: boolean;
  readonly reach: Reach;
  readonly maxPayloadBytes: number;
  /** For each API instance. Null is no limit. */
  readonly registersPerSecond: number | null;
  /** The bulkhead: calls at once, for each dispatcher. */
  readonly maxConcurrentCalls: number;
  /** For triggers that state no jitter of their own. */
  readonly jitterMs: number;
  readonly breaker: BreakerSettings;
}

export const DEFAULT_CALLER_SETTINGS: CallerSettings = {
  allowedUrls: [],
  allowedTopics: [],
  allowedQueueUrls: [],
  kafkaIntake: false,
  intakeTopics: [],
  outcomes: false,
  reach: 'public',
  maxPayloadBytes: 64 * 1024,
  registersPerSecond: null,
  maxConcurrentCalls: 100,
  jitterMs: 0,
  breaker: { failureRatio: 0.5, windowMs: 30_000, minAttempts: 20, openMs: 60_000 },
};

/** They hold across the cluster. Null is no limit. */
export interface QueueSettings {
  readonly ratePerSecond: number | null;
  readonly concurrency: number | null;
  readonly paused: boolean;
}

export const OPEN_QUEUE: QueueSettings = { ratePerSecond: null, concurrency: null, paused: false };

export const hasLimits = ({ concurrency, ratePerSecond }: QueueSettings): boolean =>
  concurrency !== null || ratePerSecond !== null;

/** The settings that are in force, as far as this process has heard. Reading them is cheap. */
export interface Policies {
  caller(caller: string): CallerSettings | undefined;
  /** A queue that nobody has configured is `OPEN_QUEUE`. */
  queue(caller: string, queue: string): QueueSettings;
  /** Undefined if the caller wants none. */
  notices(caller: string): NoticeSettings | undefined;
  /** Calls the listener after each change, until the returned function is called. */
  subscribe(listener: () => void): () => void;
}
