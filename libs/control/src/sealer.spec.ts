import { OperatorError } from '@tocsin/system';
import fc from 'fast-check';
import { Sealer, sealingKeyIdOf } from './sealer';

const sealer = new Sealer('the first secret');
const sealed = sealer.seal('header', 'shop', 'Bearer 7');

it('gives back any value, in any process that has the secret', () => {
  const other = new Sealer('the first secret');
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (value) => {
      expect(other.open('header', 'shop', sealer.seal('header', 'shop', value))).toBe(value);
    }),
  );
});

it('opens a value of stored format 1', () => {
  expect(
    sealer.open(
      'header',
      'shop',
      'v1.925e736c.LY1rhpN7f23x.cZ278rptkdopVPdxVNLB1P0IV1v4vqKQHPTeEjsyHRHk5z95',
    ),
  ).toBe('Bearer 7');
});

it('does not show that two values are equal', () => {
  expect(sealer.seal('header', 'shop', 'Bearer 7')).not.toBe(sealed);
});

it('opens a value only for its caller and its purpose', () => {
  expect(sealer.open('header', 'bank', sealed)).toBeUndefined();
  expect(sealer.open('signing-secret', 'shop', sealed)).toBeUndefined();
});

it('opens nothing that was changed or cut short', () => {
  // The last character has spare bits, which base64 ignores.
  for (let index = 0; index < sealed.length - 1; index++) {
    const start = sealed.slice(0, index);
    const changed = start + (sealed[index] === 'a' ? 'b' : 'a') + sealed.slice(index + 1);
    expect(sealer.open('header', 'shop', changed)).toBeUndefined();
    expect(sealer.open('header', 'shop', start)).toBeUndefined();
  }
});

it('opens under previous secrets, and seals under the current one', () => {
  const next = new Sealer('the second secret', ['the first secret']);
  expect(next.open('header', 'shop', sealed)).toBe('Bearer 7');
  const fresh = next.seal('header', 'shop', 'Bearer 8');
  expect(sealingKeyIdOf(fresh)).toBe(next.keyId);
  expect(sealer.open('header', 'shop', fresh)).toBeUndefined();
  expect(() => sealer.requireKeys(next.heldKeyIds, 'The log')).toThrow(OperatorError);
});

it('knows its own signatures and those of an earlier secret, and no other', () => {
  const signature = sealer.sign('trg_1~1');
  const later = new Sealer('the next secret', ['the first secret']);
  expect(later.hasSigned('trg_1~1', signature)).toBe(true);
  expect(later.hasSigned('trg_1~2', signature)).toBe(false);
  expect(later.hasSigned('trg_1~1', signature.slice(1))).toBe(false);
  expect(sealer.hasSigned('trg_1~1', later.sign('trg_1~1'))).toBe(false);
});
