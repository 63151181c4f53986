import { URL_PREFIXES } from './url-prefixes';

it.each([
  [
    'https://old.example/hooks',
    'https://old.example',
    'https://new.example',
    'https://new.example/hooks',
  ],
  [
    'https://old.example',
    'https://old.example/',
    'https://new.example/v2/',
    'https://new.example/v2',
  ],
  [
    'https://old.example/',
    'https://old.example',
    'https://new.example/v2',
    'https://new.example/v2/',
  ],
  [
    "https://OLD.example:443/v1/a%2Fb?q=O'Brien",
    'https://old.example/v1',
    'http://new.example:8080',
    "http://new.example:8080/a%2Fb?q=O'Brien",
  ],
  [
    'https://eu.old.example/a',
    'https://*.old.example',
    'https://new.example',
    'https://new.example/a',
  ],
  [
    'https://old.example/a',
    'https://old.example',
    'https://old.example/v2',
    'https://old.example/v2/a',
  ],
  [
    'https://old.example/v2/a',
    'https://old.example/v2',
    'https://old.example',
    'https://old.example/a',
  ],
])('moves %s from %s to %s', (url, from, to, moved) => {
  expect(URL_PREFIXES.moved(url, from, to)).toBe(moved);
});

it.each([
  ['https://old.example/v10', 'https://old.example/v1'],
  ['https://old.example.org/', 'https://old.example'],
  ['https://old.example:8443/', 'https://old.example'],
  ['http://old.example/', 'https://old.example'],
  ['https://old.example/v1/../admin', 'https://old.example/v1'],
  ['https://other.example/?https://old.example', 'https://old.example'],
])('does not take %s to lie within %s', (url, prefix) => {
  expect(URL_PREFIXES.covers(prefix, url)).toBe(false);
  expect(URL_PREFIXES.moved(url, prefix, 'https://new.example')).toBeUndefined();
});

it('does not move a URL twice when the new prefix lies within the old', () => {
  expect(
    URL_PREFIXES.moved('https://old.example/v2/a', 'https://old.example', 'https://old.example/v2'),
  ).toBeUndefined();
});

it('makes no URL that a register or an import would refuse as too long', () => {
  const moved = (length) =>
    URL_PREFIXES.moved(
      'https://a.example/'.padEnd(length, 'x'),
      'https://a.example',
      'https://ab.example',
    );
  expect([moved(4095)?.length, moved(4096)]).toEqual([4096, undefined]);
});
