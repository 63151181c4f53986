import type { Clock } from './clock';
import type { Logger } from './logger';
import type { Random } from './random';

/** What a process gives to everything that runs in it. */
export interface Host {
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  /** Reports a fault that the process cannot work around, such as a full disk. It then stops. */
  readonly fail: (error: unknown) => void;
}
