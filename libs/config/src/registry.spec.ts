import { rootCertificates } from 'node:tls';
import { ConfigBench } from './testing/config-bench';

const LINE = '--schema-registry https://registry.example/api/';
const PASSWORD = { TOCSIN_SCHEMA_REGISTRY_PASSWORD: 'hunter2' };
const TOKEN = { TOCSIN_SCHEMA_REGISTRY_TOKEN: 'hunter2' };
const [PEM] = rootCertificates;

const bench = new ConfigBench();
const { load, refusal } = bench;
const pem = bench.file('a.pem', PEM);
afterAll(() => bench.dispose());

describe('the schema registry', () => {
  it('is not used unless it is named', () => {
    expect(load('tool').schemaRegistry).toBeUndefined();
  });

  it('takes a name and password, or a token, and PEM files', () => {
    const line = `${LINE} --schema-registry-username me --schema-registry-ca-file ${pem}`;
    expect(load('tool', line, PASSWORD).schemaRegistry).toEqual({
      url: 'https://registry.example/api',
      credentials: { username: 'me', password: 'hunter2' },
      tls: { ca: PEM },
      timeoutMs: 5000,
    });
    expect(load('dev', LINE, TOKEN).schemaRegistry.credentials).toEqual({ token: 'hunter2' });
  });

  it.each([
    ['--schema-registry https://me:hunter2@registry.example', {}, 'settings of their own'],
    ['--schema-registry registry.example:8081', {}, 'one http or https URL'],
    ['--schema-registry http://a.example,http://b.example', {}, 'one http or https URL'],
    ['', TOKEN, '(TOCSIN_SCHEMA_REGISTRY): found nothing'],
    [LINE, PASSWORD, '(TOCSIN_SCHEMA_REGISTRY_USERNAME): found nothing'],
    [`${LINE} --schema-registry-username me`, {}, '_PASSWORD: found nothing'],
    [`${LINE} --schema-registry-username me`, { ...PASSWORD, ...TOKEN }, 'only one kind'],
    [`${LINE} --schema-registry-cert-file PEM`, {}, '_KEY_FILE): found nothing'],
    ['--schema-registry http://a.example --schema-registry-ca-file PEM', {}, 'an https URL'],
  ])('is refused with "%s" and %j', (line, environment, expected) => {
    const message = refusal('tool', line.replace('PEM', pem), environment);
    expect(message).toContain(expected);
    expect(message).not.toContain('hunter2');
  });
});
