import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { SignJWT } from 'jose';
import { PAUSE_AFTER_FAILURE_MS } from './remote-key-set';
import { TokenVerifier } from './token-verifier';

const NOW = Date.UTC(2027, 0, 1);
const newPair = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pairs = { kubernetes: newPair(), auth0: newPair(), entra: newPair() };
const sign = (iss, claims, signer = iss) =>
  new SignJWT({ iss, aud: ['tocsin'], exp: NOW / 1000 + 3600, ...claims })
    .setProtectedHeader({ alg: 'ES256' })
    .sign(pairs[signer].privateKey);
const settingsOf = (issuer, callerClaim, callers) => ({
  issuer,
  audience: 'tocsin',
  callerClaim,
  callers: new Map(Object.entries(callers)),
  keys: { publicKey: pairs[issuer].publicKey.export({ type: 'spki', format: 'pem' }) },
});
const problem = (status, words = '') => ({
  problem: { status, detail: expect.stringContaining(words) },
});

describe('several issuers', () => {
  const verifier = new TokenVerifier(
    [
      settingsOf('kubernetes', 'sub', {
        'system:serviceaccount:shop:*': 'shop',
        'system:serviceaccount:shop:pay-*': 'pay',
        'system:serviceaccount:shop:pay-audit': 'audit',
      }),
      settingsOf('auth0', 'sub', { 'abc@clients': 'bank' }),
      settingsOf('entra', ['azp', 'appid'], { 'app-1': 'reports' }),
    ],
    testHost({ clock: new ManualClock(NOW) }),
  );

  it.each([
    ['kubernetes', { sub: 'system:serviceaccount:shop:web' }, 'shop'],
    ['kubernetes', { sub: 'system:serviceaccount:shop:pay-eu' }, 'pay'],
    ['kubernetes', { sub: 'system:serviceaccount:shop:pay-audit' }, 'audit'],
    ['auth0', { sub: 'abc@clients' }, 'bank'],
    ['entra', { sub: 'x', azp: 'app-1' }, 'reports'],
    ['entra', { sub: 'x', appid: 'app-1' }, 'reports'],
  ])('maps a token of %s with %j to %s', async (issuer, claims, caller) => {
    const token = await sign(issuer, claims);
    expect([await verifier.verify(token), verifier.recall(token)]).toEqual([caller, caller]);
  });

  it.each([
    ['kubernetes', { sub: 'system:serviceaccount:shopping:web' }, 'kubernetes', 'not mapped'],
    ['kubernetes', { sub: 'shop' }, 'kubernetes', 'not mapped'],
    ['kubernetes', { sub: 'abc@clients' }, 'kubernetes', 'not mapped'],
    ['auth0', { sub: 'abc@clients' }, 'kubernetes', 'not a JWT signed'],
    ['auth0', { sub: 'abc@clients', aud: 'other' }, 'auth0', 'claim aud'],
    ['unknown', { sub: 'abc@clients' }, 'auth0', 'claim iss'],
    ['entra', { azp: 'app-2', appid: 'app-1' }, 'entra', 'azp is not mapped'],
    ['entra', { sub: 'app-1' }, 'entra', 'azp or appid'],
  ])('refuses a token of %s with %j, signed by %s', async (issuer, claims, signer, words) => {
    const token = await sign(issuer, claims, signer);
    await expect(verifier.verify(token)).rejects.toMatchObject(problem(401, words));
  });

  it('refuses what only looks like a JWT', async () => {
    await expect(verifier.verify('a.b.c')).rejects.toMatchObject(problem(401));
  });
});

describe('a JWKS that is served as Kubernetes serves it', () => {
  const directory = mkdtempSync(join(tmpdir(), 'tocsin-jwks-'));
  const [caFile, tokenFile] = [join(directory, 'ca'), join(directory, 'token')];
  const clock = new ManualClock(NOW);
  let server;

  beforeAll(async () => {
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
    writeFileSync(caFile, pem.subarray(pem.indexOf('-----BEGIN CERTIFICATE')));
    server = createServer({ key: pem, cert: pem }, ({ headers }, response) => {
      if (headers.authorization !== 'Bearer current') response.statusCode = 401;
      else if (!headers.accept.includes('application/jwk-set+json')) response.statusCode = 406;
      response.end(
        JSON.stringify({ keys: [pairs.kubernetes.publicKey.export({ format: 'jwk' })] }),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => {
    server.close();
    rmSync(directory, { recursive: true });
  });

  function verifierWith(files) {
    const keys = { jwksUrl: `https://127.0.0.1:${server.address().port}/jwks`, ...files };
    const settings = { ...settingsOf('kubernetes', 'sub', { a: 'shop' }), keys };
    return new TokenVerifier([settings], testHost({ clock }));
  }

  it('is fetched with the token that the file holds at that time', async () => {
    const [verifier, token] = [
      verifierWith({ caFile, tokenFile }),
      await sign('kubernetes', { sub: 'a' }),
    ];
    writeFileSync(tokenFile, 'expired\n');
    await expect(verifier.verify(token)).rejects.toMatchObject(problem(503));
    writeFileSync(tokenFile, 'current\n');
    await clock.advance(PAUSE_AFTER_FAILURE_MS);
    expect(await verifier.verify(token)).toBe('shop');
  });

  it('is not trusted without its authority', async () => {
    writeFileSync(tokenFile, 'current');
    const token = await sign('kubernetes', { sub: 'a' });
    await expect(verifierWith({ tokenFile }).verify(token)).rejects.toMatchObject(problem(503));
  });
});
