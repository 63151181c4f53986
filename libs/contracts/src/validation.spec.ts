import fc from 'fast-check';
import { orProblem } from './problem';
import { batchItemSchema, triggerRequestSchema } from './request.schemas';
import { validate, validateGiven } from './validation';

describe('validateGiven', () => {
  it.each([
    ['a trigger', triggerRequestSchema],
    ["a batch's item", batchItemSchema],
  ])('gives what the whole schema does, for %s', (_, schema) => {
    const name = fc.constantFrom(...Object.keys(batchItemSchema.shape), 'toString', 'delay');
    const value = fc.constantFrom(
      ...[null, 1, -1, true, 'GET', 'https://shop.example', '2027-01-01T08:00:00Z'],
      ...[['a'], {}, { topic: 'orders' }, { maxAttempts: 2 }],
    );
    fc.assert(
      fc.property(fc.dictionary(name, value, { maxKeys: 3 }), (fields) => {
        expect(orProblem(() => validateGiven(schema, fields))).toEqual(
          orProblem(() => validate(schema, fields)),
        );
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
