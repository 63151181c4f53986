import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { faultOfUrlRule, refusalOfUrl } from '.';

const settingsOf = (allowedUrls, reach = 'public') => ({
  ...DEFAULT_CALLER_SETTINGS,
  allowedUrls,
  reach,
});

describe('refusalOfUrl', () => {
  const settings = settingsOf([
    'https://shop.example/hooks/',
    'https://*.apps.example',
    'http://Old.Example.:8080/%7eme',
    'https://bücher.example:443',
    'not a rule',
  ]);

  it.each([
    'https://shop.example/hooks',
    'https://shop.example/hooks/a/b?next=../..',
    'HTTPS://SHOP.example.:443/hooks/a',
    'https://user:secret@shop.example/hooks',
    'https://shop.example/other/../hooks/a',
    'https://shop.example/%68ooks/a',
    'https://shop.example/hooks/group%2Fproject/a..b/100%25/caf%C3%A9',
    'https://a.b.apps.example/..%2Fanything',
    'http://old.example:8080/~me/a',
    'https://xn--bcher-kva.example/',
  ])('allows %s', (url) => {
    expect(refusalOfUrl(url, settings)).toBeUndefined();
  });

  it.each([
    'http://shop.example/hooks',
    'https://shop.example:8443/hooks',
    'https://shop.example/',
    'https://shop.example/hooks-admin',
    'https://shop.example/Hooks',
    'https://shop.example/hooks%2Fa',
    'https://shop.example/hooks/../admin',
    'https://shop.example/hooks/%2e%2E/admin',
    'https://shop.example/hooks\\..\\admin',
    'https://shop.example/hooks/..%2fadmin',
    'https://shop.example/hooks/..%5cadmin',
    'https://shop.example/hooks/a%2f%2e%2e%2f..%2fadmin',
    'https://shop.example/hooks/%252e%252e/admin',
    'https://shop.example/hooks/%252525252e%252525252e/admin',
    'https://shop.example/hooks/..;x/admin',
    'https://shop.example/hooks/..%20/admin',
    'https://shop.example/hooks/%c0%ae%c0%ae/admin',
    'https://shop.example.other.example/hooks',
    'https://shop.example@other.example/hooks',
    'https://a.shop.example/hooks',
    'https://apps.example/',
    'https://myapps.example/',
    'ftp://shop.example/hooks',
    'nonsense',
  ])('refuses %s', (url) => {
    expect(refusalOfUrl(url, settings)).toEqual({
      rule: 'allowedUrls',
      detail: expect.stringContaining('allowedUrls'),
    });
  });

  it('allows nothing without entries', () => {
    expect(refusalOfUrl('https://shop.example', settingsOf([])).rule).toBe('allowedUrls');
  });

  it('quotes only the origin', () => {
    const { detail } = refusalOfUrl('https://me:secret@shop.example/secret?secret', settings);
    expect(detail).toContain('https://shop.example');
    expect(detail).not.toContain('secret');
  });

  it.each([
    'localhost',
    'LOCALHOST.',
    'app.localhost',
    '127.1',
    '127.0.0.1.',
    '2130706433',
    '0x7f.0.0.1',
    '0177.0.0.1',
    '①②⑦.0.0.1',
    '[::1]',
    '[::ffff:127.0.0.1]',
  ])('takes %s for loopback', (host) => {
    const url = `http://${host}:8080/`;
    expect(refusalOfUrl(url, settingsOf(['*'], 'loopback'))).toBeUndefined();
    expect(refusalOfUrl(url, settingsOf(['*'])).rule).toBe('privateNetworks');
  });

  it('refuses a link-local address even when it is listed', () => {
    const listed = settingsOf(['http://169.254.0.1'], 'private');
    expect(refusalOfUrl('http://0xa9fe0001/', listed).rule).toBe('linkLocal');
  });
});

describe('faultOfUrlRule', () => {
  it.each(['*', 'https://a.example', 'http://*.a.example:81/b/', 'http://[::1]:80'])(
    'accepts %s',
    (rule) => expect(faultOfUrlRule(rule)).toBeUndefined(),
  );

  it.each([
    ['', 'http or https'],
    ['a.example', 'http or https'],
    ['https:///a', 'http or https'],
    ['https://a.example:*', 'http or https'],
    ['https://me@a.example', 'user name'],
    ['https://a.example/?', 'query'],
    ['https://a.example/b/*', 'start of its host'],
    ['https://a*.example', 'start of its host'],
    ['https://*', 'start of its host'],
    ['https://.a.example', 'empty part'],
    ['https://a.example/b/..%2f', 'encoded'],
  ])('refuses %j', (rule, words) => expect(faultOfUrlRule(rule)).toContain(words));
});
