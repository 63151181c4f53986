import { orProblem } from '../problem';
import { parseBulkCancel } from './bulk-parser';

const parse = (text) => orProblem(() => parseBulkCancel(Buffer.from(text)));

it('reads a tag', () => {
  expect(parse('\ufeff{"tag": "заказ/7"}\n')).toEqual({ tag: 'заказ/7' });
});

it.each([
  ['{}', 'missing_field', 'tag'],
  ['{"tag": null}', 'missing_field', 'tag'],
  ['{"tag": ""}', 'invalid_field', 'tag'],
  ['{"tag": ["a"]}', 'invalid_field', 'tag'],
  ['{"tags": ["a"]}', 'unknown_field', 'tags'],
  ['{"tag": "a", "purge": true}', 'unknown_field', 'purge'],
])('refuses %s', (text, code, field) => {
  expect(parse(text)).toMatchObject({ code, field });
});
