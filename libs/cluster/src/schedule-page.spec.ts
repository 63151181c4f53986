import { mergedPage } from './schedule-page';

const list = (names, isCut = false) => ({
  found: [...names].map((name) => ({ caller: 'shop', name })),
  isCut,
});

it.each([
  ['nothing', [list(''), list('')], '', null],
  ['a last page that is full', [list('ac'), list('b')], 'abc', null],
  ['more than a page', [list('acef', true), list('bd')], 'abc', 'c'],
  ['a list that was cut for its size', [list('b', true), list('acd')], 'ab', 'b'],
  ['names on both sides of the escape', [list('é}'), list('~')], '}~é', null],
  ['names that sort otherwise in UTF-16', [list('🔑'), list('ｚ')], 'ｚ🔑', null],
])('merges %s', (_, lists, names, next) => {
  const page = mergedPage(lists, 3);
  expect([page.schedules.map(({ name }) => name).join(''), page.next]).toEqual([names, next]);
});
