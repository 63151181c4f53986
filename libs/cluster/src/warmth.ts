/** `warm` is caught up with every partition that it owns or stands by for, which may be none. */
export type WarmState = 'joining' | 'restoring' | 'warm';

/** What one worker tells the others, and other processes, so that they can pace a rollout. */
export interface Warmth {
  readonly type: 'Warmth';
  readonly state: WarmState;
  /** Whether it has ever found all the workers of its command warm. */
  readonly hasBeenWarm: boolean;
  /** Whether it has let the rollout go on. */
  readonly isOpen: boolean;
}
