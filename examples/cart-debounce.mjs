// One reminder for a cart, once it has been left alone for a while.
import { Tocsin } from '@tocsin/client';
import { receiveOne } from './receiver.mjs';

const QUIET_SECONDS = 3;

const { TOCSIN_URL: url = 'http://127.0.0.1:8080', TOCSIN_API_KEY: apiKey } = process.env;
const tocsin = new Tocsin({ url, apiKey });
const { callbackUrl, arrival } = await receiveOne();

const items = [];
for (const item of ['kettle', 'teapot', 'cups']) {
  items.push(item);
  const reminder = { callbackUrl, delaySeconds: QUIET_SECONDS, payload: { items } };
  const { created } = await tocsin.triggers.put('cart-7', reminder);
  console.log(`Added ${item}: the reminder is ${created ? 'set' : 'put off'}`);
}

const { key, payload } = await arrival;
console.log(`Reminder for ${key}: ${payload.items.join(', ')}`);
