import { CONTROL_LIMITS, type ControlLimits } from './events';

const ADVICE: Record<keyof ControlLimits, (most: number) => string> = {
  callers: (most) => `A cluster can have at most ${most} callers.`,
  keysPerCaller: (most) => `A caller can have at most ${most} API keys. Revoke one first.`,
  queuesPerCaller: (most) =>
    `A caller can have settings for at most ${most} queues. Clear one queue's settings first.`,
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
