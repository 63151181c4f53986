import { resolve } from 'node:path';
import { ConfigBench } from './testing/config-bench';

const bench = new ConfigBench();
afterAll(() => bench.dispose());

const AWS = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'hush', AWS_SESSION_TOKEN: 'token' };
const bucketOf = (line, environment = {}) =>
  bench.load('dev', line, { ...AWS, ...environment }).archive.store.bucket;

it('is off unless named, and keeps no payloads unless told to', () => {
  expect(bench.load('dev', '', AWS).archive).toBeUndefined();
  expect(bench.load('dev', '--archive history').archive).toEqual({
    store: { directory: resolve('history') },
    intervalMs: 3_600_000,
    withPayloads: false,
  });
});

it('asks no credentials of a process without the audit role', () => {
  const line = '--kafka k:9092 --roles api --archive s3://events';
  expect(bench.load('dev', line).archive).toBeUndefined();
});

it.each([
  ['s3://events', {}, 'https://events.s3.us-east-1.amazonaws.com'],
  ['S3://events//a/é+/', {}, 'https://events.s3.us-east-1.amazonaws.com/a/%C3%A9%2B'],
  ['s3://a.b/c', { AWS_REGION: 'eu-west-1' }, 'https://s3.eu-west-1.amazonaws.com/a.b/c'],
  ['s3://events', { AWS_ENDPOINT_URL: 'http://s3:9000/' }, 'http://s3:9000/events'],
  ['s3://events --archive-endpoint http://b', { AWS_ENDPOINT_URL: 'http://a' }, 'http://b/events'],
])('finds %s with %j', (place, environment, url) => {
  expect(bucketOf(`--archive ${place}`, environment).url).toBe(url);
});

it("takes AWS's credentials or its own, and never a mix", () => {
  const own = { TOCSIN_ARCHIVE_ACCESS_KEY_ID: 'a', TOCSIN_ARCHIVE_SECRET_ACCESS_KEY: 'b' };
  expect(bucketOf('--archive s3://events').credentials).toEqual({
    accessKeyId: 'id',
    secretAccessKey: 'hush',
    sessionToken: 'token',
  });
  expect(bucketOf('--archive s3://events', own).credentials).toEqual({
    accessKeyId: 'a',
    secretAccessKey: 'b',
  });
});

it.each([
  ['--archive s3:/events', AWS, 's3://BUCKET/PREFIX'],
  ['--archive gs://events', AWS, 's3://BUCKET/PREFIX'],
  ['--archive s3://events/../other', AWS, 's3://BUCKET/PREFIX'],
  ['--archive s3://id:hush@events', AWS, 's3://BUCKET/PREFIX'],
  ['--archive ~/events', AWS, 'without "~"'],
  ['--archive events --archive-endpoint http://s3', AWS, 'found a directory'],
  ['--archive-payloads', AWS, 'where to archive'],
  ['--archive s3://events', {}, 'it or AWS_ACCESS_KEY_ID'],
  ['--archive s3://events', { ...AWS, TOCSIN_ARCHIVE_ACCESS_KEY_ID: 'a' }, 'both of'],
  ['--archive s3://events', { ...AWS, AWS_REGION: 'a/b' }, 'in AWS_REGION'],
  ['--archive s3://events', { ...AWS, AWS_SESSION_TOKEN: 'hush hush' }, 'in AWS_SESSION_TOKEN'],
])('refuses %s (%#), and shows no secret', (line, environment, words) => {
  const refusal = bench.refusal('dev', line, environment);
  expect(refusal).toContain(words);
  expect(refusal).not.toContain('hush');
});
