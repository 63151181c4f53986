import type {
  AnyVerdict,
  GlobalGroup,
  Job,
  Lapse,
  Pace,
  PeerState,
  ReadTrigger,
  Rejection,
  Reservation,
  Schedule,
  ScheduleFilter,
  SyncReport,
  SyncRequest,
  TriggerFired,
  TriggerRef,
  WaitCause,
} from '@tocsin/domain';

/** `ByName` refers to a schedule. */
export type RowRef =
  | TriggerRef
  | { readonly type: 'ByName'; readonly name: string }
  | {
      readonly type: 'ByIdempotencyKey';
      readonly key: string | null;
      readonly idempotencyKey: string;
    };

export type FoundRow = ReadTrigger | Rejection | Reservation | Schedule;

/** All that one API instance wants from one partition's owner just now. */
export interface Enquiry {
  readonly type: 'Enquiry';
  readonly partition: number;
  /** The inputs that verdicts are wanted for. They all lie before `inboxOffset`. */
  readonly writerId: string;
  readonly sequences: readonly number[];
  readonly inboxOffset: number;
  readonly lookUps: readonly { readonly caller: string; readonly ref: RowRef }[];
  /** The inputs that started them lie before `inboxOffset` too. */
  readonly jobs: readonly Pick<Job, 'caller' | 'jobId'>[];
}

export interface Findings {
  readonly type: 'Findings';
  readonly epoch: number;
  /** Null where an earlier owner gave the verdict. */
  readonly verdicts: readonly (AnyVerdict | null)[];
  readonly found: readonly (FoundRow | null)[];
  /** One for each row found. Release 0.1.0 leaves them out. */
  readonly handBackReasons?: readonly (string | null)[];
  readonly waitCauses?: readonly (WaitCause | null)[];
  /** Null for a job that was refused. */
  readonly jobs: readonly (Job | null)[];
}

/** Asks for the first of a caller's schedules in one partition, in order of name. */
export interface Listing {
  readonly type: 'Listing';
  readonly partition: number;
  readonly caller: string;
  readonly after: string | null;
  readonly limit: number;
  readonly filter?: ScheduleFilter | undefined;
}

export interface Listed {
  readonly type: 'Listed';
  readonly found: readonly Schedule[];
  /** More may follow. */
  readonly isCut: boolean;
  /** The last name that it looked at. By default, the last that it found. */
  readonly through?: string | undefined;
}

/** Tells a queue's home that a partition has news of the queue. */
export interface Nudge {
  readonly type: 'Nudge';
  readonly partition: number;
  readonly caller: string;
  readonly queue: string;
  readonly from: number;
}

/** A queue's home lets a partition fire some of the queue's triggers, or none, and asks for a report. */
export interface Offer {
  readonly type: 'Offer';
  readonly partition: number;
  readonly caller: string;
  readonly queue: string;
  readonly home: number;
  readonly homeEpoch: number;
  readonly permits: number;
  /** The permits count only with the token of the partition's latest report, and so only once. */
  readonly token: string;
  /** Left out unless workers are waiting. */
  readonly workers?: WorkerPermits | undefined;
}

export interface WorkerPermits {
  /** For triggers that are pulled. They come on top of the offer's own. */
  readonly permits: number;
  readonly leaseMs: number;
  /** How many such triggers the report may list. */
  readonly listed: number;
}

/** The priority and time of triggers that could fire now, best first. */
export type Contenders = readonly (readonly [priority: number, dueAt: number])[];

export interface QueueReport {
  readonly type: 'QueueReport';
  readonly epoch: number;
  readonly token: string;
  /** Permits of this offer that are known to be unused. */
  readonly returned: number;
  /** It cannot rise until the next offer. */
  readonly inFlight: number;
  /** Of those that a dispatcher sends. */
  readonly waiting: Contenders;
  /** Of those that are pulled, if the offer told of workers. */
  readonly waitingForWorkers?: Contenders;
  /** What the workers' permits came to. */
  readonly leased?: readonly TriggerFired[];
}

/** Waits at a queue's home for triggers, on behalf of some of one API instance's pulls. */
export interface PullRequest {
  readonly type: 'PullRequest';
  readonly partition: number;
  readonly caller: string;
  readonly queue: string;
  readonly wanted: number;
  readonly leaseMs: number;
  /** At most `MAX_PARKED_MS`. */
  readonly waitMs: number;
}

/** A longer wait is made of several requests, since a call between processes has a time limit. */
export const MAX_PARKED_MS = 1000;

export interface Pulled {
  readonly type: 'Pulled';
  readonly leased: readonly TriggerFired[];
  /** The home has looked, and has nothing more just now. */
  readonly isExhausted: boolean;
}

/** A lease that an API instance gave to a worker or extended, and has heard no more of. */
export interface UnansweredLease extends Lapse {
  readonly triggerId: string;
  /** When the worker was last heard from. */
  readonly since: number;
  readonly until: number;
}

/** Tells an owner of leases that are about to run out through no fault of Tocsin's. */
export interface LapseNotice {
  readonly type: 'LapseNotice';
  readonly partition: number;
  readonly leases: readonly UnansweredLease[];
}

/** Asks a replay's home for turns, each of which lets one of its triggers fire. */
export interface TurnRequest {
  readonly type: 'TurnRequest';
  readonly partition: number;
  readonly caller: string;
  readonly pace: Pace;
  readonly wanted: number;
}

export interface Turns {
  readonly type: 'Turns';
  readonly granted: number;
  /** When the home will have another. */
  readonly nextInMs: number;
}

/** Asks for a partition's lags, and its number of attempts in flight. */
export interface Survey {
  readonly type: 'Survey';
  readonly partition: number;
}

export interface PartitionLoad {
  /** Inbox records that the owner has yet to decide. */
  readonly inboxLag: number;
  /** Journal records that the dispatchers have yet to take. Null if the log did not say. */
  readonly dispatcherLag: number | null;
  readonly inFlight: number;
}

export interface Surveyed {
  readonly type: 'Surveyed';
  readonly epoch: number;
  readonly load: PartitionLoad;
  /** Left out unless the cluster is a region. */
  readonly regions?: RegionSurvey | undefined;
}

export interface RegionSurvey {
  readonly peers: readonly PeerState[];
  readonly groups: readonly GlobalGroup[];
}

/** It comes from the owner of the same partition in another region. */
export interface SyncQuestion extends SyncRequest {
  readonly type: 'SyncQuestion';
  readonly partition: number;
}

export interface Synced extends SyncReport {
  readonly type: 'Synced';
}

/** Asks which of a caller's breakers are open in a partition. */
export interface BreakerCheck {
  readonly type: 'BreakerCheck';
  readonly partition: number;
  readonly caller: string;
}

/** Closes a breaker of the process that owns the partition. */
export interface BreakerReset {
  readonly type: 'BreakerReset';
  readonly partition: number;
  readonly caller: string;
  readonly destination: string;
}

export interface OpenBreaker {
  readonly destination: string;
  readonly openSince: number;
  /** From when a due trigger may go as a probe. Null while a probe is out. */
  readonly nextProbeAt: number | null;
}

export interface OpenBreakers {
  readonly type: 'OpenBreakers';
  readonly open: readonly OpenBreaker[];
  /** The caller's queues whose home is here, and that were pulled lately. Release 0.1.0 leaves them out. */
  readonly pulledQueues?: readonly string[];
}

export type Question =
  | Enquiry
  | Listing
  | Nudge
  | Offer
  | PullRequest
  | LapseNotice
  | TurnRequest
  | Survey
  | SyncQuestion
  | BreakerCheck
  | BreakerReset;

/** A nudge or a notice is `Noted`. So is an offer from a home that has been replaced. */
export type Answer =
  | Findings
  | Listed
  | QueueReport
  | Pulled
  | Turns
  | Surveyed
  | Synced
  | OpenBreakers
  | { readonly type: 'Reset'; readonly wasOpen: boolean }
  | { readonly type: 'Noted' };

/** Puts a question to the process at an address. Undefined if no owner answers there. Never rejects. */
export type AskOwner = (address: string, question: Question) => Promise<Answer | undefined>;

/** How long a caller waits for an owner before it gets a 202 or a 503. */
export const ANSWER_WITHIN_MS = 2000;
