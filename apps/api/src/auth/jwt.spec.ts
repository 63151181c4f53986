import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { OperatorError } from '@tocsin/system';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { SignJWT, UnsecuredJWT } from 'jose';
import { NOW, SETTINGS, startTestApi } from '../testing/test-api';
import { TestIssuer } from '../testing/test-issuer';
import {
  FETCH_TIMEOUT_MS,
  PAUSE_AFTER_FAILURE_MS,
  PAUSE_AFTER_SUCCESS_MS,
  REFRESH_AFTER_MS,
} from './remote-key-set';
import { MAX_CACHED_TOKENS, TokenVerifier } from './token-verifier';

const SECRET = 'a secret of at least thirty-two bytes';
const NOW_SECONDS = NOW / 1000;
const jwt = { issuer: 'https://login.example', audience: 'tocsin', callerClaim: 'team' };
const claims = { iss: jwt.issuer, aud: jwt.audience, team: 'shop', exp: NOW_SECONDS + 3600 };
const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const pemOf = ({ publicKey }) => publicKey.export({ type: 'spki', format: 'pem' });

let serial = 0;
/** No two are the same, so none is answered from the cache by chance. */
const sign = (key, header, changes = {}) =>
  new SignJWT({ ...claims, jti: String(serial++), ...changes })
    .setProtectedHeader(header)
    .sign(key);
const withSecret = (changes?, secret = SECRET) =>
  sign(Buffer.from(secret), { alg: 'HS256' }, changes);

let api;
const start = async (keys) => (api = await startTestApi({ ...jwt, keys }));
const present = async (token) =>
  api.call('GET', '/v1/queues', { headers: { authorization: `Bearer ${await token}` } });
const statusOf = async (token) => (await present(token)).statusCode;
afterEach(async () => {
  await api?.close();
  api = undefined;
});

describe('a JWT', () => {
  beforeEach(() => start({ secret: SECRET }));

  it('acts as the caller that it names, and never as the admin', async () => {
    const headers = { authorization: `Bearer ${await withSecret({ team: 'bank' })}` };
    const payload = { callbackUrl: 'https://shop.example/hook', delaySeconds: 1 };
    await api.call('POST', '/v1/triggers', { headers, payload });
    expect(api.gateway.submissions[0][0].registration.caller).toBe('bank');
    expect((await api.call('GET', '/v1/admin/callers', { headers })).statusCode).toBe(403);
  });

  it.each([
    ['expired', () => withSecret({ exp: NOW_SECONDS }), 'expired'],
    ['long expired', () => withSecret({ exp: NOW_SECONDS - 600 }), 'expired'],
    ['without an expiry', () => withSecret({ exp: undefined }), 'exp'],
    ['not valid yet', () => withSecret({ nbf: NOW_SECONDS + 60 }), 'nbf'],
    ['of another issuer', () => withSecret({ iss: 'https://other.example' }), 'iss'],
    ['for another audience', () => withSecret({ aud: 'other' }), 'aud'],
    ['without a caller', () => withSecret({ team: undefined }), 'team'],
    ['with a list of callers', () => withSecret({ team: ['shop'] }), 'team'],
    ['of an unknown caller', () => withSecret({ team: 'nobody' }), 'does not exist'],
    ['wrongly signed', () => withSecret({}, SECRET.toUpperCase()), 'signed'],
    ['with alg none', () => new UnsecuredJWT(claims).encode(), 'alg'],
    ['signed with another kind of key', () => sign(rsa.privateKey, { alg: 'RS256' }), 'alg'],
    ['that is noise', () => 'a.b.c', 'signed'],
  ])('%s is a 401, each time', async (_, make, reason) => {
    const token = await make();
    for (const response of [await present(token), await present(token)]) {
      expect(response.json()).toMatchObject({
        status: 401,
        detail: expect.stringContaining(reason),
      });
    }
  });

  it('may come from a clock that is a little ahead', async () => {
    expect(await statusOf(withSecret({ nbf: NOW_SECONDS + 2 }))).toBe(200);
  });

  it('stops working at its expiry, though it was cached', async () => {
    const token = await withSecret();
    expect(await statusOf(token)).toBe(200);
    api.clock.step(3600_000);
    expect(await statusOf(token)).toBe(401);
  });

  it('may name a caller that was just made through another instance', async () => {
    await api.elsewhere((control) => control.putCaller('new', SETTINGS));
    expect(await statusOf(withSecret({ team: 'new' }))).toBe(200);
  });
});

describe('a public key', () => {
  const curve = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const edwards = generateKeyPairSync('ed25519');

  it.each([
    ['RS256', rsa, pemOf(rsa)],
    ['ES256', curve, JSON.stringify(curve.publicKey.export({ format: 'jwk' }))],
    ['EdDSA', edwards, pemOf(edwards)],
  ])('verifies %s, and is not taken for a secret', async (alg, { privateKey }, publicKey) => {
    await start({ publicKey });
    expect(await statusOf(sign(privateKey, { alg }))).toBe(200);
    expect(await statusOf(withSecret({}, publicKey))).toBe(401);
  });
});

describe('TokenVerifier', () => {
  const verifierOf = (keys) =>
    new TokenVerifier([{ ...jwt, keys }], testHost({ clock: new ManualClock(NOW) }));

  it.each([
    ['a short secret', { secret: 'short' }],
    ['a public key as the secret', { secret: pemOf(rsa) }],
    ['text that is no key', { publicKey: SECRET }],
    ['a short RSA key', { publicKey: pemOf(generateKeyPairSync('rsa', { modulusLength: 1024 })) }],
  ])('refuses to start with %s', (_, keys) => {
    expect(() => verifierOf(keys)).toThrow(OperatorError);
  });

  it('forgets the oldest token when it has too many', async () => {
    const verifier = verifierOf({ secret: SECRET });
    const tokens = await Promise.all(
      Array.from({ length: MAX_CACHED_TOKENS + 1 }, () => withSecret()),
    );
    for (const token of tokens) await verifier.verify(token);
    expect(tokens.slice(0, 2).map((token) => verifier.recall(token))).toEqual([undefined, 'shop']);
  });
});

describe('a JWKS', () => {
  let issuer, first;
  const token = (key = first, kid = 'first') => sign(key, { alg: 'ES256', kid });
  const hang = () => undefined;

  beforeEach(async () => {
    issuer = await TestIssuer.start();
    first = issuer.addKey('first');
    await start({ jwksUrl: issuer.jwksUrl });
  });
  afterEach(() => issuer.close());

  it('is fetched once for many tokens', async () => {
    const statuses = await Promise.all([token(), token(), token()].map(statusOf));
    expect([statuses, issuer.fetches]).toEqual([[200, 200, 200], 1]);
  });

  it('is not fetched for an algorithm that it cannot have', async () => {
    expect(await statusOf(withSecret())).toBe(401);
    expect(await statusOf(new UnsecuredJWT(claims).encode())).toBe(401);
    expect(issuer.fetches).toBe(0);
  });

  it('has each of its keys tried for a token without a kid', async () => {
    expect(await statusOf(sign(issuer.addKey('second'), { alg: 'ES256' }))).toBe(200);
  });

  it('is fetched again for a new kid, but not for each', async () => {
    for (let kid = 0; kid < 20; kid++) expect(await statusOf(token(first, `${kid}`))).toBe(401);
    expect(issuer.fetches).toBe(1);

    await api.clock.advance(PAUSE_AFTER_SUCCESS_MS);
    expect(await statusOf(token(issuer.addKey('second'), 'second'))).toBe(200);
  });

  it('withdraws a key by leaving it out', async () => {
    await present(token());
    issuer.keys.delete('first');
    await api.clock.advance(REFRESH_AFTER_MS);
    const refreshing = once(issuer.server, 'request');
    await present(token());
    await refreshing;
    // An unknown kid waits for the fetch that is under way.
    await present(token(first, 'unknown'));
    expect([await statusOf(token()), issuer.fetches]).toEqual([401, 2]);
  });

  it.each([
    ['hangs up', (response) => response.destroy()],
    ['fails', (response) => response.writeHead(500).end('{"keys":[]}')],
    ['is not JSON', (response) => response.end('<html>')],
    ['has no keys member', (response) => response.end('{}')],
    ['is huge', (response) => response.end(`{"keys":[]}${' '.repeat(2 ** 21)}`)],
  ])('that %s is a 503 until it is back', async (_, respond) => {
    issuer.respond = respond;
    for (const response of [await present(token()), await present(token())]) {
      expect([response.statusCode, response.headers['retry-after']]).toEqual([503, '1']);
    }
    expect(issuer.fetches).toBe(1);
    expect((await api.call('GET', '/v1/queues')).statusCode).toBe(200);

    issuer.respond = issuer.publish;
    await api.clock.advance(PAUSE_AFTER_FAILURE_MS);
    expect(await statusOf(token())).toBe(200);
  });

  it.each([
    ['at once', hang],
    ['in its body', (response) => response.write('{"keys":')],
  ])('that hangs %s is a 503 in bounded time', async (_, respond) => {
    issuer.respond = respond;
    const status = statusOf(token());
    await once(issuer.server, 'request');
    await api.clock.advance(FETCH_TIMEOUT_MS);
    expect(await status).toBe(503);
  });

  it('that is away delays no token whose key was fetched, however long ago', async () => {
    await present(token());
    issuer.respond = hang;
    await api.clock.advance(3 * REFRESH_AFTER_MS);
    const refreshing = once(issuer.server, 'request');
    expect(await statusOf(token())).toBe(200);

    await refreshing;
    await api.clock.advance(FETCH_TIMEOUT_MS);
    expect(await statusOf(token(first, 'unknown'))).toBe(503);
    expect(await statusOf(token())).toBe(200);
  });
});
