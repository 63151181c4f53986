// A held seat is released after a while, unless it is paid for first.
import { ConflictError, Tocsin } from '@tocsin/client';
import { receiveOne } from './receiver.mjs';

const HOLD_SECONDS = 3;

const { TOCSIN_URL: url = 'http://127.0.0.1:8080', TOCSIN_API_KEY: apiKey } = process.env;
const tocsin = new Tocsin({ url, apiKey });
const { callbackUrl, arrival } = await receiveOne();

// With a key of our own, there is no id to store.
async function hold(seat) {
  const key = `hold-${seat}`;
  await tocsin.triggers.add({ key, callbackUrl, delaySeconds: HOLD_SECONDS, payload: { seat } });
  console.log(`${seat} is held`);
}

// `cancelled` is final: the release can no longer come, so it is safe to take the money.
async function pay(seat) {
  const { status } = await tocsin.triggers.cancel({ key: `hold-${seat}` }).catch((error) => {
    if (error instanceof ConflictError) return { status: 'delivered' };
    throw error;
  });
  console.log(status === 'cancelled' ? `${seat} is sold` : `${seat} was paid for too late`);
}

await hold('12A');
await pay('12A');
await hold('12B');

const { payload } = await arrival;
console.log(`${payload.seat} is released`);
await pay('12B');
