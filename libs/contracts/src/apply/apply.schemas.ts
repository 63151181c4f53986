import { z } from 'zod';
import { callerRequestSchema } from '../caller.schemas';
import { credentialRequestSchema } from '../credentials/credential.schemas';
import { flagSchema, nameSchema } from '../field.schemas';
import { noticesRequestSchema } from '../incidents/notice.schemas';
import { queueRequestSchema } from '../queue.schemas';
import { scheduleRequestSchema } from '../schedule.schemas';
import { warningSchema } from '../warnings';

/* Every message here is worded to follow the name of its field. */

export const MAX_APPLIED_SCHEDULES = 10_000;

export const suppliedKeySchema = z
  .string('must be a string.')
  .regex(
    /^[!-~]{32,256}$/,
    'must be 32 to 256 printable ASCII characters with no space, such as the output of `openssl rand -hex 32`.',
  );

export const suppliedSecretSchema = z
  .string('must be a string.')
  .regex(
    /^whsec_(?:[A-Za-z\d+/]{4}){8,40}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/,
    'must be whsec_ and the base64 of 24 to 120 bytes, such as the output of `openssl rand -base64 32`.',
  );

export const pausedSchema = flagSchema
  .nullish()
  .describe('If it is left out, a pause stays as it is.');

export const manifestCallerSchema = z
  .strictObject({
    settings: callerRequestSchema
      .optional()
      .describe('They replace all of its settings. Without them, the caller must exist.'),
    keys: z.record(z.string(), suppliedKeySchema).optional().describe('API keys, by their labels.'),
    signingSecret: suppliedSecretSchema.optional(),
    queues: z.record(z.string(), queueRequestSchema).optional(),
    credentials: z.record(z.string(), credentialRequestSchema).optional(),
    notices: noticesRequestSchema.optional(),
    schedules: z
      .record(z.string(), scheduleRequestSchema.extend({ paused: pausedSchema }))
      .optional(),
  })
  .describe('All that a file says of one caller. The first three need the admin key.');

export const applyOptionsSchema = z.strictObject({
  owner: nameSchema.describe('The label that everything in it gets.'),
  dryRun: flagSchema.nullish().describe('Gives the changes, and makes none.'),
  prune: flagSchema.nullish().describe('Also removes what has this label, and is no longer in it.'),
});

export const applyRequestSchema = applyOptionsSchema
  .extend({ callers: z.record(z.string(), manifestCallerSchema) })
  .describe('Callers, and what they should have.');

export const changeSchema = z
  .object({
    action: z
      .enum(['create', 'update', 'delete', 'keep'])
      .describe('`keep`: it was to be pruned, and cannot be yet.'),
    caller: z.string(),
    kind: z.enum(['caller', 'key', 'signingSecret', 'queue', 'credential', 'notices', 'schedule']),
    name: z.string().nullable().describe('Null if a caller has only one of its kind.'),
    fields: z
      .array(
        z.object({ field: z.string(), from: z.unknown().optional(), to: z.unknown().optional() }),
      )
      .describe('A secret or a payload has only its name here.'),
    reason: z.string().optional().describe('Why it is kept.'),
    warnings: z.array(warningSchema).optional(),
  })
  .describe('One difference between a file and the cluster.');

export const appliedSchema = z
  .object({ dryRun: z.boolean(), changes: z.array(changeSchema), unchanged: z.int() })
  .describe('What applying a file came to, or would come to.');

export type Change = z.infer<typeof changeSchema>;
export type Applied = z.infer<typeof appliedSchema>;
