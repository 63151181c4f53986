import { CONTROL_LIMITS, type ControlLimits } from '@tocsin/formats';

const ADVICE: Record<keyof ControlLimits, (most: number) => string> = {
  callers: (most) => `A cluster can have at most ${most} callers.`,
  keysPerCaller: (most) => `A caller can have at most ${most} API keys. Revoke one first.`,
  queuesPerCaller: (most) =>
    `A caller can have settings for at most ${most} queues. Clear one queue's settings first.`,
  credentialsPerCaller: (most) =>
    `A caller can have at most ${most} credentials. Delete one first.`,
};

/** Its message is fit to show to whoever asked for the change. */
export class ControlLimitError extends Error {
  override readonly name = 'ControlLimitError';

  constructor(readonly limit: keyof ControlLimits) {
    super(ADVICE[limit](CONTROL_LIMITS[limit]));
  }
}

export class UnknownCallerError extends Error {
  override readonly name = 'UnknownCallerError';

  constructor(readonly caller: string) {
    super(`Expected a caller named ${JSON.stringify(caller)}, but there is none`);
  }
}

/** A topic cannot be bound to a caller. The message is fit to show to whoever asked for that. */
export class IntakeTopicError extends Error {
  override readonly name = 'IntakeTopicError';

  constructor(
    readonly topic: string,
    /** The caller that has it, or null if it is Tocsin's own. */
    readonly holder: string | null,
  ) {
    super(
      holder === null
        ? `intakeTopics names ${topic}, which starts with the prefix of Tocsin's own topics. Use another topic.`
        : `intakeTopics names ${topic}, which is bound to the caller ${holder}. Take it from that caller first, or use another topic.`,
    );
  }
}
