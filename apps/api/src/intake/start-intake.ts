import type { INestApplication } from '@nestjs/common';
import type { IntakeContext } from './intake-context';
import { IntakeTransport } from './intake.transport';

export interface Intake {
  /** Finishes the records in hand, and leaves its groups. Call it before the gateway closes. */
  stop(): Promise<void>;
}

/** Feeds `requests`, and the topics that are bound to callers, to the app's `ApiModule`. */
export async function startIntake(app: INestApplication, context: IntakeContext): Promise<Intake> {
  const strategy = new IntakeTransport(context);
  await app.connectMicroservice({ strategy }).listen();
  // Closing the microservice would shut down the modules that it shares with the HTTP server.
  return { stop: () => strategy.close() };
}
