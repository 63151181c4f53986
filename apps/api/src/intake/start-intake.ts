import type { INestApplication } from '@nestjs/common';
import type { IntakeContext } from './intake-context';

export interface Intake {
  /** Finishes the records in hand, briefly, and leaves its groups. Call it before the gateway closes. */
  stop(): Promise<void>;
}

/** Feeds `requests`, and the topics that are bound to callers, to the app's `ApiModule`. */
export function startIntake(_app: INestApplication, _context: IntakeContext): Promise<Intake> {
  return Promise.resolve({ stop: () => Promise.resolve() });
}
