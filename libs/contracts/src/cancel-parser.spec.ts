import { parsePurge } from './cancel-parser';
import { parseBulkCancel } from './incidents/bulk-parser';
import { orProblem } from './problem';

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

it('reads purge as true or false, in any case', () => {
  expect([undefined, 'false', 'true', 'True'].map(parsePurge)).toEqual([false, false, true, true]);
});

it.each([[''], ['yes'], [['true', 'false']]])('never guesses at purge=%j', (value) => {
  expect(orProblem(() => parsePurge(value))).toMatchObject({ status: 400, field: 'purge' });
});
