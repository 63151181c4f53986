import { execFileSync } from 'node:child_process';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { systemClock } from '@tocsin/system';
import { Rig } from './testing/rig';

const REQUEST =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=receiver -addext subjectAltName=IP:127.0.0.1 -keyout - -days 1';
const pem = execFileSync('openssl', REQUEST.split(' '), { stdio: 'pipe' }).toString();

let rig;
beforeEach(() => (rig = new Rig(systemClock, { ca: pem })));
afterEach(() => rig.stop());

it.each([
  ['TLSv1.3', 10],
  ['TLSv1.3', 256 * 1024],
  ['TLSv1.2', 10],
])('says that a receiver on %s wants a certificate, with %i bytes to send', async (tls, size) => {
  const options = { key: pem, cert: pem, ca: pem, requestCert: true, maxVersion: tls };
  const { url } = await rig.listen(createHttpsServer(options), 'https');
  const { result } = await rig.send(url, { payload: '1'.repeat(size) });
  expect(result.error).toContain('wants a client certificate');
});

it.each([
  [42, 'wants a client certificate, and got none that it accepts'],
  [43, 'refuses the client certificate'],
  [44, 'refuses the client certificate: it has been revoked'],
  [45, 'refuses the client certificate: it has expired'],
  [46, 'refuses the client certificate'],
  [48, 'refuses the client certificate: it does not trust the issuer'],
  [49, 'refused the TLS connection (ERR_SSL_TLSV1_ALERT_ACCESS_DENIED)'],
  [70, 'speaks neither TLS 1.2 nor TLS 1.3'],
  [112, 'does not serve this host name over TLS'],
  [120, 'does not speak HTTP/1.1'],
])('puts TLS alert %i in words', async (alert, words) => {
  const fatalAlert = Buffer.of(21, 3, 3, 0, 2, 2, alert);
  const server = createServer((socket) => socket.once('data', () => socket.end(fatalAlert)));
  const { url } = await rig.listen(server, 'https');
  expect((await rig.send(url)).result.error).toBe(`the receiver ${words}`);
});
