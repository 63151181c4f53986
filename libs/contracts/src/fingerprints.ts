import { z } from 'zod';
import { idempotencyKeySchema, keySchema } from './field.schemas';
import { readBody, readFields } from './json/body-reader';
import { MAX_BATCH_TRIGGERS, MAX_BODY_BYTES } from './limits';
import { validate } from './validation';

const listError = `must be a list of at most ${MAX_BATCH_TRIGGERS} objects, each with an idempotencyKey.`;

export const fingerprintsRequestSchema = z.strictObject({
  requests: z
    .array(
      z.strictObject(
        {
          idempotencyKey: idempotencyKeySchema,
          key: keySchema.nullish().describe("The trigger's `key`, if it was given one."),
        },
        'must be an object with an idempotencyKey.',
      ),
      listError,
    )
    .max(MAX_BATCH_TRIGGERS, listError),
});

export const fingerprintsSchema = z.object({
  fingerprints: z
    .array(z.string().nullable())
    .describe('In the order asked. Null for an idempotency key that no request holds.'),
});

export type FingerprintsRequest = z.infer<typeof fingerprintsRequestSchema>;
export type Fingerprints = z.infer<typeof fingerprintsSchema>;

export function parseFingerprintsRequest(body: Buffer | undefined): FingerprintsRequest {
  const fields = readBody(body, (scanner) => readFields(scanner, MAX_BODY_BYTES));
  return validate(fingerprintsRequestSchema, fields);
}
