import { generateKeyPairSync } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { DEV_SEALING_SECRET } from './credentials';
import { ConfigBench } from './testing/config-bench';

const SERVE = { TOCSIN_ADMIN_KEY: 'a'.repeat(32), TOCSIN_CLUSTER_SECRET: 'c'.repeat(32) };

let bench, load, refusal, file;
beforeEach(() => ({ load, refusal, file } = bench = new ConfigBench()));
afterEach(() => bench.dispose());

describe('the configured caller', () => {
  const line = '--kafka k:1 --roles processor --caller shop';

  it('reaches only what serve is told', () => {
    const urls = `${line} --allowed-urls https://a.example/hooks,https://*.b.example`;
    expect(load('serve', urls, SERVE).caller.settings).toMatchObject({
      allowedUrls: ['https://a.example/hooks', 'https://*.b.example'],
      allowedTopics: [],
      reach: 'public',
    });
    const wider = load('serve', `${urls} --allow-private-networks`, SERVE);
    expect(wider.caller.settings.reach).toBe('private');
  });

  it.each([
    [line, '--allowed-urls (TOCSIN_ALLOWED_URLS): found nothing'],
    [`${line} --allowed-urls ,`, '--allowed-urls (TOCSIN_ALLOWED_URLS): found ","'],
    [`${line} --allowed-urls https://a.example,b.example`, 'found "b.example"; expected a rule'],
    ['--embedded --allowed-urls *', '--caller (TOCSIN_CALLER): found nothing'],
    ['--embedded --allow-private-networks', '--caller (TOCSIN_CALLER): found nothing'],
  ])('is refused with %s', (flags, message) => {
    expect(refusal('serve', flags, SERVE)).toContain(message);
  });

  it('reaches loopback in dev, and no other private address', () => {
    expect(load('dev').caller.settings).toMatchObject({ allowedUrls: ['*'], reach: 'loopback' });
  });
});

describe('sealing secrets', () => {
  it.each(['dev', 'tool'])(
    'are fixed in %s unless one is set, and the fixed one still opens',
    (mode) => {
      expect(load(mode).sealingSecrets.current).toBe('tocsin-dev-sealing-secret');
      expect(load(mode, '', { TOCSIN_CLUSTER_SECRET: 'mine' }).sealingSecrets).toEqual({
        current: 'mine',
        previous: [DEV_SEALING_SECRET],
      });
    },
  );

  it('are never the public one in serve, or beside previous ones', () => {
    const environment = { ...SERVE, TOCSIN_CLUSTER_SECRET: DEV_SEALING_SECRET };
    expect(refusal('serve', '--embedded', environment)).toContain('the public secret');
    expect(refusal('tool', '', { TOCSIN_PREVIOUS_CLUSTER_SECRETS: 'old' })).toContain(
      'TOCSIN_CLUSTER_SECRET: found nothing',
    );
  });

  it('can be listed with commas or on lines, even if one has a comma', () => {
    const environment = { ...SERVE, TOCSIN_PREVIOUS_CLUSTER_SECRETS: 'one, two\r\nth,ree' };
    expect(load('serve', '--embedded', environment).sealingSecrets.previous).toEqual(
      expect.arrayContaining(['one', 'two', 'th,ree']),
    );
  });
});

describe('JWT', () => {
  const line = '--jwt-issuer https://id.example --jwt-audience tocsin';
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const jwkOf = (key) => JSON.stringify(key.export({ format: 'jwk' }));
  const secret = 's'.repeat(32);

  it('takes keys from a URL, a file or a secret', () => {
    const jwksUrl = 'https://id.example/keys/?app=1';
    expect(load('dev', `${line} --jwt-jwks-url ${jwksUrl}`).jwt[0]).toEqual({
      issuer: 'https://id.example',
      audience: 'tocsin',
      callerClaim: 'sub',
      keys: { jwksUrl },
    });
    for (const text of [publicKey.export({ type: 'spki', format: 'pem' }), jwkOf(publicKey)]) {
      const { keys } = load('dev', `${line} --jwt-key-file ${file('key', text)}`).jwt[0];
      expect(keys).toEqual({ publicKey: text });
    }
    expect(
      load('dev', `${line} --jwt-caller-claim azp`, { TOCSIN_JWT_SECRET: secret }).jwt[0],
    ).toMatchObject({ callerClaim: 'azp', keys: { secret } });
  });

  it.each([
    ['', { TOCSIN_JWT_SECRET: secret }, /--jwt-issuer.*--jwt-audience/s],
    [line, {}, /--jwt-key-file or TOCSIN_JWT_SECRET/],
    [line, { TOCSIN_JWT_SECRET: 'short' }, /at least 32 bytes/],
    [`${line} --jwt-jwks-url https://id.example`, { TOCSIN_JWT_SECRET: secret }, /only one/],
    [`${line} --jwt-jwks-url https://me:pw@id.example`, {}, /no credentials/],
  ])('refuses "%s" with %j', (flags, environment, message) => {
    expect(refusal('dev', flags, environment)).toMatch(message);
  });

  it('refuses a key file that is not a public key', () => {
    const texts = [privateKey.export({ type: 'pkcs8', format: 'pem' }), jwkOf(privateKey), '{}'];
    for (const text of texts) {
      expect(refusal('dev', `${line} --jwt-key-file ${file('key', text)}`)).toContain('one public');
    }
  });
});

it('takes a private authority only if it can be read', () => {
  const [pem] = rootCertificates;
  expect(load('dev', `--webhook-ca-file ${file('ca', pem)}`).webhookCa).toBe(pem);
  expect(refusal('dev', `--webhook-ca-file ${file('ca', pem.slice(0, 99))}`)).toContain('PEM file');
});
