import { orProblem, parseTrigger } from '.';
import { nearName } from './near-name';

const detailFor = (name) =>
  orProblem(() => parseTrigger(Buffer.from(JSON.stringify({ [name]: 1 })), undefined, {})).detail;

it.each([
  ['delay_seconds', 'delaySeconds'],
  ['CALLBACK-URL', 'callbackUrl'],
  ['calbakUrl', 'callbackUrl'],
  ['fierAt', 'fireAt'],
  ['tag', 'tags'],
  ['url', 'callbackUrl'],
  ['timeout', 'timeoutSeconds'],
])('takes %s for %s', (name, meant) => {
  expect(detailFor(name)).toBe(`${name} is not known here. The nearest known name is ${meant}.`);
});

it.each(['oauth', 'paused', 'signingSecret', 'seconds', 'ttl', 'data', 'startAt', '_'])(
  'makes no guess at %s',
  (name) => expect(detailFor(name)).toBe(`${name} is not known here. Leave it out.`),
);

it.each([
  ['paused', 'name'],
  ['signingSecret', 'overlapSeconds'],
])('does not take %s for %s, though there is no other name', (name, only) => {
  expect(nearName(name, [only])).toBeUndefined();
});
