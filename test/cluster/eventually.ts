import { setTimeout as delay } from 'node:timers/promises';

const LOOK_EVERY_MS = 100;
/** Only so that a broken cluster fails instead of hanging. */
const GIVE_UP_AFTER_MS = 90_000;

/** Looks until the look does not throw. From outside, a cluster gives no signal when it changes. */
export async function eventually<Value>(look: () => Promise<Value>): Promise<Value> {
  const giveUpAt = performance.now() + GIVE_UP_AFTER_MS;
  while (true) {
    try {
      return await look();
    } catch (error) {
      if (performance.now() > giveUpAt) throw error;
    }
    await delay(LOOK_EVERY_MS);
  }
}
