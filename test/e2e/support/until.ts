import { sleep, systemClock } from '@tocsin/system';

const POLL_MS = 50;
const GIVE_UP_MS = 55_000;

/** Reads until the value passes the test. It is for what gives no signal of its own. */
export async function until<Value>(
  read: () => Promise<Value>,
  test: (value: Value) => boolean,
): Promise<Value> {
  const giveUpAt = systemClock.monotonic() + GIVE_UP_MS;
  for (;;) {
    const value = await read();
    if (test(value)) return value;
    if (systemClock.monotonic() > giveUpAt) {
      throw new Error(`Expected ${test.toString()}, but last found ${JSON.stringify(value)}`);
    }
    await sleep(systemClock, POLL_MS);
  }
}
