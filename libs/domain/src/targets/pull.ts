import type { TargetRules } from './target-rules';

/** Nothing is sent. The trigger waits in its queue until a worker asks for it. */
export interface Pull {
  readonly type: 'Pull';
}

export const PULL: Pull = { type: 'Pull' };

/** The name of a queue follows it. */
export const PULL_PREFIX = 'pull:';

export const isPullDestination = (destination: string): boolean =>
  destination.startsWith(PULL_PREFIX);

export const pullRules: TargetRules<Pull> = {
  addressOf: () => 'pull',
  destinationOf: (_target, queue) => PULL_PREFIX + queue,
  takesPayload: () => true,
  withoutEnvelope: (target) => target,
  mapSecrets: (target) => target,
};
