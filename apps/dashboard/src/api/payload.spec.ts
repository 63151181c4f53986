import fc from 'fast-check';
import { payloadIn } from './payload';

describe('payloadIn', () => {
  it.each([
    '{"id":3889108265204450030,"b":1,"2":0,"1":1.0}',
    '{ "a" : [ 1e400 , -0.0 ],\n\t"a": "\\u0041 \u2028" }',
    '{"payload":"inner"}',
    '"},\\"payload\\":"',
    '1.0',
    'null',
    `${'['.repeat(50_000)}${']'.repeat(50_000)}`,
  ])('keeps every character of payload %#', (payload) => {
    expect(payloadIn(`{"key":"payload","payload":${payload}}`)).toBe(payload);
    expect(payloadIn(`{"payload":${payload},"after":1}`)).toBe(payload);
  });

  it('takes no header, tag or key for the payload', () => {
    expect(
      payloadIn('{"headers":{"payload":"***"},"tags":["payload"],"key":"payload"}'),
    ).toBeNull();
  });

  it('finds any payload beside any other member', () => {
    const property = fc.property(fc.json(), fc.json(), (other, payload) => {
      expect(payloadIn(`{"other":${other},"payload":${payload}}`)).toBe(payload);
    });
    fc.assert(property, { seed: 7 });
  });
});
