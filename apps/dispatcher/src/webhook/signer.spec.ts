import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { Signer } from './signer';

const bytes = (maxLength) =>
  fc.uint8Array({ maxLength, size: 'max' }).map((array) => Buffer.from(array));

it("agrees with Node's HMAC for any key and messages", () => {
  const messages = fc.array(fc.tuple(fc.string(), fc.option(bytes(3000))), {
    minLength: 1,
    maxLength: 3,
  });
  fc.assert(
    fc.property(bytes(130), messages, (key, pairs) => {
      const signer = new Signer(key);
      for (const [preamble, body] of pairs) {
        const expected = createHmac('sha256', key)
          .update(preamble)
          .update(body ?? '');
        expect(signer.sign(preamble, body)).toBe(expected.digest('base64'));
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
