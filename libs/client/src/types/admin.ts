export interface Queue {
  name: string;
  ratePerSecond: number | null;
  concurrency: number | null;
  paused: boolean;
}

export interface Breaker {
  failureRatio: number;
  windowSeconds: number;
  minAttempts: number;
  openSeconds: number;
}

export interface Caller {
  id: string;
  allowedUrls: string[];
  allowedTopics: string[];
  kafkaIntake: boolean;
  intakeTopics: string[];
  outcomes: boolean;
  allowPrivateNetworks: boolean;
  allowLoopback: boolean;
  maxPayloadBytes: number;
  registersPerSecond: number | null;
  maxConcurrentCalls: number;
  jitterSeconds: number;
  breaker: Breaker;
}

/** What is left out gets its default. */
export type CallerSettings = Partial<Omit<Caller, 'breaker'>> & { breaker?: Partial<Breaker> };

export interface ApiKey {
  keyId: string;
  createdAt: string;
}

/** A field is null if no process answers for it. */
export interface Partition {
  partition: number;
  owner: string | null;
  epoch: number | null;
  inFlight: number | null;
  inboxLag: number | null;
  dispatcherLag: number | null;
  auditor: string | null;
  auditLag: number | null;
  auditLagMs: number | null;
}
