import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { systemClock } from '@tocsin/system';
import { Rig } from './testing/rig';

const REQUEST =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days 1 ' +
  '-subj /CN=shop.test -addext subjectAltName=DNS:shop.test';

describe('a private CA', () => {
  let pem, rig, port;
  beforeAll(() => (pem = execFileSync('openssl', REQUEST.split(' '), { stdio: 'pipe' })));
  beforeEach(async () => {
    rig = new Rig(systemClock, { ca: pem.toString(), resolve: async () => ['127.0.0.1'] });
    const server = createServer({ key: pem, cert: pem }, (_request, response) => response.end());
    port = new URL((await rig.listen(server)).url).port;
  });
  afterEach(() => rig.stop());

  it.each([
    ['shop.test', null],
    ['shop.test.', null],
    ['other.test', 'the TLS certificate is for another host'],
    ['127.0.0.1', 'the TLS certificate is for another host'],
  ])('vouches for its own names only: %s', async (host, error) => {
    expect((await rig.send(`https://${host}:${port}`)).result.error).toBe(error);
  });

  it('must be a certificate', () => {
    expect(() => new Rig(systemClock, { ca: 'ca.pem' })).toThrow('PEM');
  });
});

describe("the system's resolver", () => {
  it('finds a receiver on localhost', async () => {
    const rig = new Rig(systemClock, { resolve: undefined });
    const { url } = await rig.receiver(({ response }) => response.end());
    const outcome = await rig.send(url.replace('127.0.0.1', 'localhost'));
    await rig.stop();
    expect(outcome.result.error).toBeNull();
  });
});
