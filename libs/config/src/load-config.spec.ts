import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { Webhook } from 'standardwebhooks';
import { ConfigBench } from './testing/config-bench';

const SIGNING_SECRET = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
const SERVE = { TOCSIN_ADMIN_KEY: 'a'.repeat(32), TOCSIN_CLUSTER_SECRET: 'c'.repeat(32) };
const PEM = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

let bench, directory, load, refusal, file;
beforeEach(() => ({ directory, load, refusal, file } = bench = new ConfigBench()));
afterEach(() => bench.dispose());

describe('workers', () => {
  it.each([
    ['serve', '--kafka k:9092 --workers 3', 3],
    ['serve', '--kafka k:9092 --partitions 1', 1],
    ['serve', '--embedded', 1],
    ['dev', '--kafka k:9092', 1],
  ])('of %s %s are %d', (mode, flags, workers) => {
    expect(load(mode, flags, SERVE).workers).toBe(workers);
  });

  it('cannot share an embedded log', () => {
    expect(() => load('dev', '--workers 2')).toThrow('no other process can share');
  });
});

describe('reading settings', () => {
  it('has the documented defaults', () => {
    expect(load('serve', '--kafka k:9092', SERVE)).toEqual({
      mode: 'serve',
      jwt: [],
      workers: expect.any(Number),
      http: { port: 8080, host: '0.0.0.0' },
      dataDir: directory,
      roles: new Set(['api', 'processor', 'dispatcher', 'audit']),
      kafka: { brokers: ['k:9092'], createTopics: true, sessionTimeoutMs: 6000 },
      topicPrefix: 'tocsin.',
      partitions: 32,
      adminKey: SERVE.TOCSIN_ADMIN_KEY,
      clusterSecret: SERVE.TOCSIN_CLUSTER_SECRET,
      sealingSecrets: { current: SERVE.TOCSIN_CLUSTER_SECRET, previous: [] },
      logLevel: 'info',
      logFormat: 'json',
      standbys: 1,
      maxClockSkewMs: 1000,
      retentionMs: 86_400_000,
      deadLetterRetentionMs: 30 * 86_400_000,
      historyRetentionMs: 30 * 86_400_000,
      snapshotMinBytes: 64 * 2 ** 20,
      maxInFlight: 1000,
      maxTimers: 20_000,
      drainTimeoutMs: 20_000,
    });
  });

  it.each([
    ['dev', '--kafka k:1', 4],
    ['serve', '--embedded', 4],
    ['tool', '--embedded', 4],
    ['tool', '--kafka k:1', 32],
    ['tool', '', 32],
    ['dev', '--partitions 7', 7],
  ])('gives %s %s %i partitions', (mode, line, partitions) => {
    expect(load(mode, line, SERVE).partitions).toBe(partitions);
  });

  it('lets a flag beat its variable', () => {
    const environment = { TOCSIN_HTTP_PORT: 'bad', TOCSIN_KAFKA: 'k:1', TOCSIN_KAFKA_TLS: 'yes' };
    expect(load('dev', '--port 0', environment).http.port).toBe(0);
    expect(load('dev', '--port 0 --no-kafka-tls', environment).kafka.tls).toBeUndefined();
    expect(load('dev', '--port 0 --embedded', environment).kafka).toBeUndefined();
  });

  it.each([
    ['--no-create-topics', {}, false],
    ['', { TOCSIN_CREATE_TOPICS: ' Off ' }, false],
    ['', { TOCSIN_NO_CREATE_TOPICS: '1' }, false],
    ['', { TOCSIN_NO_CREATE_TOPICS: 'FALSE' }, true],
    ['--create-topics', { TOCSIN_CREATE_TOPICS: 'no' }, true],
  ])('reads "%s" with %j as createTopics %s', (line, environment, expected) => {
    expect(load('tool', `--kafka k:1 ${line}`, environment).kafka.createTopics).toBe(expected);
  });

  it('takes values as people write them', () => {
    const config = load('dev', '', {
      TOCSIN_KAFKA: ' PLAINTEXT://a:9092, b:9093,\n',
      TOCSIN_ROLES: 'API, audit',
      TOCSIN_PARTITIONS: ' ',
      TOCSIN_RETENTION: '1.5 h',
      TOCSIN_MAX_CLOCK_SKEW: '500ms',
      TOCSIN_SNAPSHOT_MIN_SIZE: '64kib',
      TOCSIN_ADVERTISE_URL: 'http://one:8080/',
    });
    expect(config).toMatchObject({
      kafka: { brokers: ['a:9092', 'b:9093'] },
      roles: new Set(['api', 'audit']),
      retentionMs: 5_400_000,
      maxClockSkewMs: 500,
      snapshotMinBytes: 65_536,
      http: { advertiseUrl: 'http://one:8080' },
    });
  });

  it('ignores what Kubernetes injects', () => {
    const link = 'tcp://10.0.0.1:80';
    const injected = { TOCSIN_PORT: link, TOCSIN_KAFKA_PORT: link, TOCSIN_HTTP_PORT: link };
    const config = load('dev', '', { ...injected, TOCSIN_SERVICE_HOST: '10.0.0.1' });
    expect(config).toMatchObject({ http: { port: 8080, host: '127.0.0.1' }, kafka: undefined });
  });

  it('lists every mistake at once, and stores nothing', () => {
    expect(refusal('dev', '--port 80a --retention 30', { TOCSIN_PARTITIONS: '0' })).toBe(
      [
        'Invalid configuration:',
        '--port (TOCSIN_HTTP_PORT): found "80a"; expected a whole number from 0 to 65535',
        '--partitions (TOCSIN_PARTITIONS): found "0"; expected a whole number from 1 to 1024',
        '--retention (TOCSIN_RETENTION): found "30"; expected a duration from 0s to 3650d, with a unit (ms, s, m, h, d)',
      ].join('\n  '),
    );
    expect(readdirSync(directory)).toEqual([]);
  });

  it.each([
    ['--kafka', 'broker'],
    ['--kafka', 'broker:70000'],
    ['--kafka', ','],
    ['--data-dir', ''],
    ['--roles', 'api,worker'],
    ['--roles', 'api'],
    ['--host', '0.0.0.0'],
    ['--host', '127.example.com'],
    ['--retention', '6M'],
    ['--snapshot-min-size', '64'],
    ['--topic-prefix', 'a/b'],
    ['--advertise-url', 'one:8080'],
    ['--advertise-url', 'http://['],
    ['--kafka-ca-file', 'no-such-file'],
  ])('refuses %s "%s" in dev', (flag, value) => {
    expect(refusal('dev', [flag, value])).toContain(`\n  ${flag} (`);
  });

  it('shows no secret, wherever it was put', () => {
    const message = refusal(
      'serve',
      '--caller shop --allowed-urls https://me:hunter2@shop.example',
      {
        TOCSIN_KAFKA: 'SASL_SSL://me:hunter2@k:1',
        TOCSIN_KAFKA_KEY_FILE: '-----BEGIN PRIVATE KEY-----hunter2',
        TOCSIN_WEBHOOK_CA_FILE: '{"d":"hunter2"}',
        TOCSIN_ADMIN_KEY: 'hunter2',
        TOCSIN_CLUSTER_SECRET_FILE: 'hunter2',
        TOCSIN_API_KEY: 'hunter2 hunter2 hunter2',
        TOCSIN_SIGNING_SECRET: 'hunter2!',
      },
    );
    expect(message.split('\n')).toHaveLength(10);
    expect(message).not.toContain('hunter2');
  });
});

describe('Kafka security', () => {
  it('turns TLS on for a PEM file or an SSL listener', () => {
    const ca = { file: file('ca.pem', PEM) };
    const withCa = `--kafka k:1 --kafka-ca-file ${ca.file}`;
    expect(load('tool', withCa).kafka.tls).toEqual({ ca });
    expect(load('tool', '--kafka SSL://k:1').kafka).toMatchObject({ brokers: ['k:1'], tls: {} });
    expect(refusal('tool', withCa, { TOCSIN_KAFKA_TLS: 'false' })).toContain('--kafka-tls');
  });

  it('needs all parts of SASL', () => {
    const line = '--kafka k:1 --kafka-sasl-mechanism SCRAM-SHA-512 --kafka-sasl-username me';
    const environment = { TOCSIN_KAFKA_SASL_PASSWORD_FILE: file('password', 'open sesame\n') };
    expect(refusal('tool', line)).toContain('TOCSIN_KAFKA_SASL_PASSWORD: found nothing');
    expect(load('tool', line, environment).kafka.sasl).toEqual({
      mechanism: 'scram-sha-512',
      username: 'me',
      password: { file: environment.TOCSIN_KAFKA_SASL_PASSWORD_FILE },
    });
    const given = { TOCSIN_KAFKA_SASL_PASSWORD: 'open sesame' };
    expect(load('tool', line, given).kafka.sasl.password).toBe('open sesame');
    expect(refusal('tool', '--kafka k:1', given)).toContain('--kafka-sasl-mechanism');
  });

  const OAUTH = '--kafka k:1 --kafka-sasl-mechanism OAUTHBEARER';
  const CLIENT = '--kafka-oauth-token-url https://idp.example/token --kafka-oauth-client-id me';

  it('takes client credentials for OAUTHBEARER', () => {
    const line = `${OAUTH} ${CLIENT} --kafka-oauth-scope kafka --kafka-oauth-extensions a=b=c,d=e`;
    expect(refusal('tool', line)).toContain('TOCSIN_KAFKA_OAUTH_CLIENT_SECRET: found nothing');
    expect(load('tool', line, { TOCSIN_KAFKA_OAUTH_CLIENT_SECRET: 's' }).kafka.sasl).toEqual({
      mechanism: 'oauthbearer',
      token: {
        tokenUrl: 'https://idp.example/token',
        clientId: 'me',
        clientSecret: 's',
        scope: 'kafka',
      },
      extensions: { a: 'b=c', d: 'e' },
    });
  });

  it('takes a token file in their place', () => {
    const token = { file: file('token', 'a.b.c\n') };
    const line = `${OAUTH} --kafka-oauth-token-file ${token.file}`;
    expect(load('tool', line).kafka.sasl).toEqual({ mechanism: 'oauthbearer', token });
    expect(refusal('tool', `${line} ${CLIENT}`)).toContain('only one of them');
    expect(refusal('tool', `${line} --kafka-sasl-username me`)).toContain('mechanism oauthbearer');
    expect(refusal('tool', `${line} --kafka-oauth-extensions auth=x`)).toContain('NAME=VALUE');
  });

  it('does not show a token that was put in place of its path', () => {
    const message = refusal('tool', `${OAUTH} --kafka-oauth-token-file eyJhbGciOi.hunter2.c`);
    expect(message).toContain('--kafka-oauth-token-file');
    expect(message).not.toMatch(/eyJ|hunter2/);
  });

  it('needs a region for MSK IAM, which turns TLS on', () => {
    const line = '--kafka k:1 --kafka-sasl-mechanism aws-msk-iam';
    const environment = { AWS_REGION: 'eu-west-1' };
    expect(refusal('tool', line)).toContain('AWS_REGION');
    expect(load('tool', line, environment).kafka).toMatchObject({
      tls: {},
      sasl: { region: 'eu-west-1' },
    });
    const flagged = load('tool', `${line} --kafka-aws-region us-gov-east-1`, environment);
    expect(flagged.kafka.sasl.region).toBe('us-gov-east-1');
  });
});

describe('serve', () => {
  it('needs one log and both secrets', () => {
    expect(refusal('serve', '')).toMatch(/--embedded.*TOCSIN_ADMIN_KEY.*TOCSIN_CLUSTER_SECRET/s);
    expect(refusal('serve', '--embedded --kafka k:1', SERVE)).toContain('only one of them');
  });

  it('has no caller unless one is named', () => {
    const environment = { ...SERVE, TOCSIN_API_KEY: 'k'.repeat(32) };
    expect(load('serve', '--embedded', environment).caller).toBeUndefined();
  });

  it("asks each role only for the caller's secret that it uses", () => {
    const line = '--kafka k:1 --caller shop --allowed-urls * --roles';
    const signing = { ...SERVE, TOCSIN_SIGNING_SECRET: SIGNING_SECRET };
    expect(refusal('serve', `${line} processor`, SERVE)).toBe('accepted');
    expect(refusal('serve', `${line} dispatcher`, SERVE)).toContain('TOCSIN_SIGNING_SECRET');
    expect(refusal('serve', `${line} api`, signing)).toContain('TOCSIN_API_KEY');
    expect(load('serve', `${line} dispatcher`, signing).caller).toEqual({
      id: 'shop',
      signingSecret: SIGNING_SECRET,
      settings: { ...DEFAULT_CALLER_SETTINGS, allowedUrls: ['*'] },
    });
  });
});

describe('dev', () => {
  const shared = { TOCSIN_API_KEY: 'k', TOCSIN_ADMIN_KEY: 'a', TOCSIN_SIGNING_SECRET: 'c2Vj' };

  it('keeps the secrets that it makes, for its owner alone', () => {
    const first = load('dev');
    expect(load('dev')).toEqual(first);
    expect(load('dev', '', { TOCSIN_API_KEY: 'k' }).caller).toEqual({
      ...first.caller,
      apiKey: 'k',
    });
    expect(readdirSync(directory)).toEqual(['dev-secrets.json']);
    expect(statSync(join(directory, 'dev-secrets.json')).mode & 0o777).toBe(0o600);
    expect(() => new Webhook(first.caller.signingSecret)).not.toThrow();
  });

  it('derives one cluster secret from shared variables, and stores nothing', () => {
    const { clusterSecret } = load('dev', '', shared);
    expect(load('dev', `--data-dir ${directory}/b`, shared).clusterSecret).toBe(clusterSecret);
    expect(load('dev', '', { ...shared, TOCSIN_ADMIN_KEY: 'b' }).clusterSecret).not.toBe(
      clusterSecret,
    );
    expect(readdirSync(directory)).toEqual([]);
  });

  it.each(['c2Vj', 'whsec_c2VjcmU=', 'c2VjcmV0cw=='])(
    'accepts the signing secret %s, as standardwebhooks does',
    (secret) => {
      expect(refusal('dev', '', { TOCSIN_SIGNING_SECRET: secret })).toBe('accepted');
      expect(() => new Webhook(secret)).not.toThrow();
    },
  );

  it.each(['whsec_', 'whsec_c2VjcmU', 'my-secret!'])('refuses the signing secret %s', (secret) => {
    expect(refusal('dev', '', { TOCSIN_SIGNING_SECRET: secret })).toContain('base64');
  });

  it('says what to do about a damaged file or an unusable directory', () => {
    const path = file('dev-secrets.json', '{"version":1,"apiKey":"hunter2');
    expect(refusal('dev', '')).toMatch(
      /^\S+ is damaged, or is not in format 1\. Delete it[\w ]+\.$/,
    );
    expect(refusal('dev', `--data-dir ${path}`)).toContain('Give --data-dir');
  });
});
