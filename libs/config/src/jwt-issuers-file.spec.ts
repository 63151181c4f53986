import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { ConfigBench } from './testing/config-bench';

let bench;
beforeEach(() => (bench = new ConfigBench()));
afterEach(() => bench.dispose());

const flagFor = (text) => `--jwt-issuers-file ${bench.file('issuers.yaml', text)}`;
const entry = (...lines) =>
  ['issuers:\n  - issuer: https://a.example', 'audience: tocsin', ...lines].join('\n    ');
const [JWKS, ANY] = ['jwksUrl: https://a.example/keys', 'anyCaller: true'];
const flags = (issuer) => `--jwt-issuer ${issuer} --jwt-audience t --jwt-jwks-url ${issuer}`;

it("reads the docs' example, with paths that start from the file's directory", () => {
  const page = readFileSync(join(__dirname, '../../../docs/jwts.md'), 'utf8');
  const example = /```yaml\n(.*?)```/s.exec(page)[1].replaceAll(/\/var\/run\S*\//g, '');
  const [caFile, tokenFile] = [bench.file('ca.crt', rootCertificates[0]), bench.file('token', 't')];
  const { jwt } = bench.load('dev', flagFor(example));
  expect(jwt.map(({ callerClaim }) => callerClaim)).toEqual([
    'sub',
    'sub',
    'azp',
    ['azp', 'appid'],
  ]);
  expect(jwt[0].keys).toEqual({ jwksUrl: expect.stringMatching(/jwks$/), caFile, tokenFile });
  expect([...jwt[0].callers]).toEqual([
    ['system:serviceaccount:shop:checkout', 'shop'],
    ['system:serviceaccount:billing:*', 'billing'],
  ]);
});

it('adds to the issuer of the flags, but never repeats it', () => {
  const file = flagFor(entry(JWKS, ANY));
  const { jwt } = bench.load('dev', `${file} ${flags('https://b.example')}`);
  expect(jwt.map(({ issuer }) => issuer)).toEqual(['https://b.example', 'https://a.example']);
  expect(bench.refusal('dev', `${file} ${flags('https://a.example')}`)).toContain('twice');
});

it.each([
  ['', 'the file at line 1; expected a mapping with only issuers'],
  ['issuers: []', 'a list of 1 to 32 issuers'],
  [entry(JWKS), 'issuers[0] at line 2; expected either callers or anyCaller'],
  [entry(JWKS, ANY, 'callers: {a: b}'), 'either callers or anyCaller'],
  [entry(ANY), 'either jwksUrl or keyFile'],
  [entry(JWKS, 'callers: {a: Hunter2}'), 'callers.a at line 5; expected up to 64 lower-case'],
  [entry(JWKS, 'callers: {"a*b": c}'), '* only at the end'],
  [entry(JWKS, ANY, 'secret: Hunter2'), 'a mapping with only issuer, audience'],
  [entry(JWKS, ANY, 'tokenFile: Hunter2'), 'tokenFile at line 6; expected the path'],
  [entry('jwksUrl: http://a.example', ANY, 'tokenFile: token'), 'an https jwksUrl'],
  [entry(JWKS, ANY, 'audience: Hunter2'), 'DUPLICATE_KEY at line 6'],
  [entry(JWKS, 'callers: *Hunter2'), 'alias'],
])('refuses %j, and quotes no value', (text, words) => {
  bench.file('token', 't');
  const message = bench.refusal('dev', flagFor(text));
  expect(message).toContain(words);
  expect(message).not.toContain('Hunter2');
});

it('refuses a file that is not there', () => {
  expect(bench.refusal('dev', `--jwt-issuers-file ${bench.directory}/none`)).toContain('ENOENT');
});
