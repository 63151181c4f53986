import { digestOfBody, MAX_CALL_AGE_MS, signCall, verifyCall } from './call-signature';

const US = { name: 'us', secret: 'a secret of all regions' };
const LINE = { method: 'POST', url: '/v1/triggers?region=us' };
const CLAIMS = {
  to: 'us',
  at: 1_000_000,
  caller: 'shop',
  headers: { 'idempotency-key': 'first' },
  bodyDigest: digestOfBody(Buffer.from('{}')),
};
const HEADER = signCall(US.secret, LINE, CLAIMS);

const verifying =
  (header, line = LINE, now = CLAIMS.at) =>
  () =>
    verifyCall(US, line, header, now);

it.each([-MAX_CALL_AGE_MS, 0, MAX_CALL_AGE_MS])('takes a call that is %i ms old', (ageMs) => {
  expect(verifying(HEADER, LINE, CLAIMS.at + ageMs)()).toEqual(CLAIMS);
});

it.each([-MAX_CALL_AGE_MS - 1, MAX_CALL_AGE_MS + 1])('refuses one that is %i ms old', (ageMs) => {
  expect(verifying(HEADER, LINE, CLAIMS.at + ageMs)).toThrow('Check the clocks');
});

it.each([
  ['made with another secret', signCall('another secret', LINE, CLAIMS)],
  ['left out', HEADER.split('.')[0]],
  ['cut short', HEADER.slice(0, -1)],
  ['followed by more', `${HEADER}.more`],
  ['empty', ''],
])('refuses a signature that is %s', (_, header) => {
  expect(verifying(header)).toThrow('does not match');
});

it.each([
  { to: 'eu' },
  { at: CLAIMS.at + 1 },
  { caller: 'bank' },
  { caller: null },
  { headers: {} },
  { bodyDigest: digestOfBody(undefined) },
])('refuses claims that were altered to %j', (change) => {
  const [claims] = signCall(US.secret, LINE, { ...CLAIMS, ...change }).split('.');
  expect(verifying(`${claims}.${HEADER.split('.')[1]}`)).toThrow('does not match');
});

it.each([{ method: 'PUT' }, { url: '/v1/apply?region=us' }, { url: `${LINE.url}&caller=bank` }])(
  'refuses a request that was altered to %j',
  (change) => {
    expect(verifying(HEADER, { ...LINE, ...change })).toThrow('does not match');
  },
);

it('refuses a call that was meant for another region', () => {
  expect(verifying(signCall(US.secret, LINE, { ...CLAIMS, to: 'eu' }))).toThrow('another region');
});
