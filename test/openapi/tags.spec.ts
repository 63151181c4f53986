import { openApiDocument } from '@tocsin/contracts';

it('declares each tag that an operation has, once, and no other', () => {
  const { paths, webhooks, tags } = openApiDocument();
  const operations = [...Object.values(paths), ...Object.values(webhooks)].flatMap(Object.values);
  expect(operations.filter((operation) => operation.tags.length !== 1)).toEqual([]);
  const used = new Set(operations.flatMap((operation) => operation.tags));
  expect(tags.map(({ name }) => name)).toEqual([...used]);
});

it.each([
  ['/v1/triggers/{id}/replay', 'triggers'],
  ['/v1/admin/callers', 'admin'],
  ['/v1/cron/preview', 'schedules'],
  ['/openapi.json', 'reference'],
])('tags %s as %s', (path, name) => {
  expect(Object.values(openApiDocument().paths[path])[0].tags).toEqual([name]);
});
