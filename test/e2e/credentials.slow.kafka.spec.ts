import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../kafka';
import { selfSignedCertificate } from '../kafka/certificate';
import { startTinyproxy } from '../support/tinyproxy';
import { TEST_SECRETS } from '../support/tocsin-process';
import { TokenIssuer } from '../support/token-issuer';
import { Watched } from '../support/watched';
import { Workbench } from '../tools/workbench';
import { kafka } from './support/back-ends';
import { idsOf } from './support/caller';
import { describeWith } from './support/programs';
import { firstArrival, PARTITIONS, sharedSite } from './support/site';

const ONCE = { delaySeconds: 0, retry: { maxAttempts: 1 } };
const site = sharedSite();
const bench = new Workbench();
let issuer, serverTls, trusting;

beforeAll(async () => {
  [issuer, serverTls] = await Promise.all([TokenIssuer.start(), selfSignedCertificate()]);
  writeFileSync(join(bench.directory, 'ca.pem'), serverTls.cert);
  trusting = ['--webhook-ca-file', join(bench.directory, 'ca.pem')];
});
afterAll(() => Promise.all([issuer.close(), bench.dispose()]));

const oauth2 = () => ({
  tokenUrl: issuer.tokenUrl,
  clientId: issuer.clientId,
  clientSecret: issuer.clientSecret,
});

/** It takes only the latest token that the issuer gave, unless that has been revoked. */
async function guardedReceiver(tls) {
  const revoked = new Set();
  const latest = () => issuer.grants.items.at(-1)?.token;
  const receiver = await site.receiver(({ headers }, response) => {
    const isGood = headers.authorization === `Bearer ${latest()}` && !revoked.has(latest());
    response.writeHead(isGood ? 200 : 401).end();
  }, tls);
  return { receiver, revoke: () => revoked.add(latest()) };
}

describe('a credential', () => {
  let api, tocsin, client, flags;
  beforeAll(async () => {
    flags = kafka();
    ({ api, tocsin } = await site.dev([...flags, ...trusting]));
    await tocsin.serving(PARTITIONS);
    client = site.client(tocsin);
    bench.environment = { ...TEST_SECRETS, TOCSIN_URL: tocsin.url };
  });

  const outcomesOf = (added) => Promise.all(idsOf(added).map((id) => api.ended(id)));
  const send = async (callbackUrl, credential, count = 1) =>
    outcomesOf(await api.addAll(Array(count).fill({ callbackUrl, credential, ...ONCE })));
  const delivered = (count) => Array(count).fill({ status: 'delivered', attempts: 1 });

  /** Registers triggers, and lets them go once a change has been made. */
  async function sendAcross(callbackUrl, credential, change) {
    await client.queues.update(credential, { paused: true });
    const added = await api.addAll(
      Array(3).fill({ callbackUrl, credential, queue: credential, ...ONCE }),
    );
    await change();
    await client.queues.update(credential, { paused: false });
    return outcomesOf(added);
  }

  it('shares one token, gets another on a 401, and follows a rotation of its secret', async () => {
    const { receiver, revoke } = await guardedReceiver();
    const put = () =>
      client.credentials.put('crm', {
        urls: [receiver.url],
        oauth2: { ...oauth2(), scope: 'a b' },
      });
    await put();
    expect(await send(receiver.url, 'crm', 20)).toMatchObject(delivered(20));
    expect(issuer.grants.items.map(({ form }) => form.get('scope'))).toEqual(['a b']);

    revoke();
    expect(await send(receiver.url, 'crm', 20)).toMatchObject(delivered(20));
    expect(issuer.grants.items).toHaveLength(2);

    const outcomes = await sendAcross(receiver.url, 'crm', () => {
      revoke();
      issuer.clientSecret = 'the next secret';
      return put();
    });
    expect(outcomes).toMatchObject(delivered(3));
  });

  it('shows a client certificate, and the new one after a rotation', async () => {
    const [first, second] = await Promise.all([selfSignedCertificate(), selfSignedCertificate()]);
    const shown = [];
    const receiver = await site.receiver(
      (_, response) => {
        shown.push(response.socket.getPeerCertificate().fingerprint256);
        response.end();
      },
      { ...serverTls, ca: [first.cert, second.cert], requestCert: true },
    );
    const put = (certificate) =>
      client.credentials.put('bank', { urls: [receiver.url], certificate });
    await put(first);
    await send(receiver.url, 'bank');
    expect(await sendAcross(receiver.url, 'bank', () => put(second))).toMatchObject(delivered(3));
    expect(shown).toEqual(
      [first, second, second, second].map(({ cert }) => new X509Certificate(cert).fingerprint256),
    );

    expect(await send(receiver.url)).toMatchObject([{ status: 'failed' }]);
    await expect(put({ ...first, key: second.key })).rejects.toMatchObject({
      problem: { field: 'certificate.key' },
    });
  });

  it('goes only to its urls, is never shown, and fails an attempt once it is deleted', async () => {
    const receiver = await site.receiver();
    const url = `${receiver.url}/api`;
    await bench.output(
      ['credentials', 'put', 'key', '--url', url, '--headers-file', '-'],
      'X-Key: SECRET-7\r\n',
    );
    const { triggerId } = await api.add({
      callbackUrl: `${url}/x`,
      credential: 'key',
      headers: { 'x-key': 'own' },
      ...ONCE,
    });
    expect((await firstArrival(receiver, triggerId)).headers['x-key']).toBe('SECRET-7');

    const refusalOf = async (callbackUrl, credential) =>
      (await api.register({ callbackUrl, credential, ...ONCE })).json.code;
    expect(await refusalOf(`${url}-other`, 'key')).toBe('credential_not_allowed');
    expect(await refusalOf(url, 'missing')).toBe('unknown_credential');
    const moved = await api.add({
      ...ONCE,
      callbackUrl: url,
      credential: 'key',
      delaySeconds: 3600,
    });
    await client.triggers.update(moved.triggerId, {
      callbackUrl: `${receiver.url}/elsewhere`,
      delaySeconds: 0,
    });
    expect((await api.ended(moved.triggerId)).lastError).toBe(
      'the callback URL is not within the urls of the credential key',
    );

    const exported = await bench.output(['export', ...flags.slice(0, 4)]);
    const everything = [
      exported,
      await bench.output(['credentials', 'list', '--json']),
      JSON.stringify(tocsin.log.items),
    ];
    expect(everything.join()).not.toContain('SECRET-7');

    const outcomes = await sendAcross(url, 'key', () => client.credentials.delete('key'));
    expect(outcomes[0].lastError).toBe(
      'the credential key does not exist; it may have been deleted',
    );
    expect(receiver.arrivals.items).toHaveLength(1);

    const newLog = kafka();
    await bench.output(['import', '-', ...newLog.slice(0, 4), '--partitions', '2'], exported);
    const restored = await site.dev(newLog);
    const again = await restored.api.add({ callbackUrl: url, credential: 'key', ...ONCE });
    expect((await firstArrival(receiver, again.triggerId)).headers['x-key']).toBe('SECRET-7');
  });

  it("delays none of the same host's other triggers while its token URL hangs", async () => {
    const receiver = await site.receiver();
    const requests = new Watched();
    issuer.override = (response) => requests.push(response);
    await client.credentials.put('hung', { urls: [receiver.url], oauth2: oauth2() });
    const waiting = await api.addAll(
      Array(300).fill({ callbackUrl: receiver.url, credential: 'hung', ...ONCE }),
    );
    const request = await requests.find(Boolean);

    const others = await api.addAll(Array(50).fill({ callbackUrl: receiver.url, ...ONCE }));
    await receiver.receive(idsOf(others));
    expect([requests.items.length, request.closed]).toEqual([1, false]);

    await api.readWhen(waiting[0].triggerId, ({ status }) => status !== 'in_flight');
    const isAboutToken = ({ lastError }) =>
      lastError === 'no token for the credential hung: the token URL did not answer in 5 s';
    expect((await Promise.all(idsOf(waiting).map((id) => api.read(id)))).some(isAboutToken)).toBe(
      true,
    );
    expect(await send(receiver.url)).toMatchObject(delivered(1));
    await client.credentials.delete('hung');
    issuer.override = undefined;
  });

  it("has a token URL only within its caller's allow-list", async () => {
    const receiver = await site.receiver();
    const admin = site.admin(tocsin);
    const shop = site.client(tocsin, await admin.createCaller('shop'));
    const put = () => shop.credentials.put('crm', { urls: [receiver.url], oauth2: oauth2() });
    await put();
    await admin.putCaller('shop', { allowedUrls: [receiver.url] });
    await expect(put()).rejects.toMatchObject({
      problem: { code: 'url_not_allowed', field: 'oauth2.tokenUrl' },
    });

    const { triggerId } = await shop.triggers.add({
      callbackUrl: receiver.url,
      credential: 'crm',
      ...ONCE,
    });
    const key = String((await admin.call('POST', '/v1/admin/callers/shop/keys')).json.apiKey);
    expect((await site.caller(tocsin, key).ended(triggerId)).lastError).toMatch(
      /^no token .* allowedUrls/,
    );
  });
});

describeWith(['tinyproxy'], 'a webhook proxy', () => {
  it('carries http, https and token requests, and spends no attempt while it is away', async () => {
    const port = await freePort();
    const flags = [
      ...kafka(),
      ...trusting,
      '--webhook-proxy',
      `http://tocsin:pass-7@127.0.0.1:${port}`,
    ];
    const { api, tocsin } = await site.dev(flags);
    const [plain, { receiver: secure }, closed] = await Promise.all([
      site.receiver(),
      guardedReceiver(serverTls),
      site.receiver(undefined, serverTls),
    ]);
    await site.client(tocsin).credentials.put('crm', { urls: [secure.url], oauth2: oauth2() });
    const triggers = [
      { callbackUrl: `${plain.url}/a?b` },
      { callbackUrl: secure.url, credential: 'crm' },
    ];
    const ids = idsOf(await api.addAll(triggers.map((each) => ({ ...each, ...ONCE }))));
    const allSay = (words) =>
      Promise.all(ids.map((id) => api.readWhen(id, ({ lastError }) => lastError?.includes(words))));
    await allSay('the webhook proxy cannot be reached');

    const tunnelPort = Number(new URL(secure.url).port);
    const proxy = await startTinyproxy(port, { login: ['tocsin', 'pass-7'], tunnelPort });
    site.afterwards(proxy.stop);
    expect(await Promise.all(ids.map((id) => api.ended(id)))).toMatchObject(
      ids.map(() => ({ status: 'delivered', attempts: 1 })),
    );
    const log = await proxy.log();
    for (const line of [
      `POST ${plain.url}/a?b`,
      `POST ${issuer.tokenUrl}`,
      `CONNECT 127.0.0.1:${tunnelPort}`,
    ])
      expect(log).toContain(line);

    const refused = await api.add({ callbackUrl: closed.url, ...ONCE });
    expect((await api.ended(refused.triggerId)).lastError).toBe(
      'the proxy answered 403 when asked for a tunnel',
    );
    const seen = [plain.arrivals.items, secure.arrivals.items, tocsin.log.items];
    expect(JSON.stringify(seen)).not.toMatch(/proxy-authorization|pass-7/i);
  });
});
