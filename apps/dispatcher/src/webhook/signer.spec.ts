import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { Signer } from './signer';

const bytes = (maxLength) =>
  fc.uint8Array({ maxLength, size: 'max' }).map((array) => Buffer.from(array));

it("agrees with Node's HMAC for any key and messages", () => {
  const lists = fc.array(bytes(3000), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(bytes(130), lists, (key, messages) => {
      const signer = new Signer(key);
      for (const message of messages) {
        const expected = createHmac('sha256', key).update(message).digest('base64');
        expect(signer.sign(message.toString('latin1'))).toBe(expected);
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
