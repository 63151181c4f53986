import { z } from 'zod';

/** Callers branch on these codes, so one may be added but never renamed. */
export const PROBLEM_KINDS = {
  bad_request: { status: 400, title: 'The HTTP request is not valid' },
  malformed_json: { status: 400, title: 'The body is not valid JSON' },
  invalid_utf8: { status: 400, title: 'The body is not valid UTF-8' },
  empty_record: { status: 400, title: 'The record has no value' },
  unreadable_batch: { status: 400, title: 'The batch of records cannot be read' },
  malformed_avro: { status: 400, title: 'The record is not valid Avro' },
  unknown_schema: { status: 400, title: 'The schema registry has no such schema' },
  unusable_schema: { status: 400, title: "The record's schema is not that of a request" },
  no_schema_registry: { status: 400, title: 'Avro needs a schema registry' },
  nested_too_deeply: { status: 400, title: 'A field is nested too deeply' },
  missing_field: { status: 400, title: 'A required field is missing' },
  invalid_field: { status: 400, title: 'A field has a value that is not allowed' },
  conflicting_fields: { status: 400, title: 'Two fields cannot be used together' },
  duplicate_field: { status: 400, title: 'A field is given twice' },
  unknown_field: { status: 400, title: 'A field is not known' },
  unsupported_field: { status: 400, title: 'A field is not supported by this version' },
  unchangeable_field: { status: 400, title: 'A field cannot be changed' },
  invalid_cron: { status: 400, title: 'The cron expression is not valid, or never matches' },
  unknown_timezone: { status: 400, title: 'The time zone is not known' },
  unknown_region: { status: 400, title: 'The region is not known' },
  backfill_too_large: { status: 400, title: 'The range has too many slots' },
  unknown_credential: { status: 400, title: 'The caller has no such credential' },
  forged_receipt: { status: 400, title: 'The receipt is not one that Tocsin gave out' },
  receipt_of_other_queue: { status: 400, title: 'The receipt is for another queue' },
  unauthorized: { status: 401, title: 'The key or token is missing or not valid' },
  forbidden: { status: 403, title: 'The key does not allow this call' },
  intake_not_allowed: { status: 403, title: 'The caller has not opted in to the requests topic' },
  url_not_allowed: { status: 403, title: 'The caller may not call this URL' },
  topic_not_allowed: { status: 403, title: 'The caller may not publish to this topic' },
  queue_url_not_allowed: { status: 403, title: 'The caller may not send to this SQS queue' },
  credential_not_allowed: { status: 403, title: 'The credential may not be sent to this URL' },
  receipt_of_other_caller: { status: 403, title: "The receipt is another caller's" },
  trigger_not_found: { status: 404, title: 'The caller has no such trigger' },
  schedule_not_found: { status: 404, title: 'The caller has no such schedule' },
  caller_not_found: { status: 404, title: 'There is no such caller' },
  key_not_found: { status: 404, title: 'The caller has no such key' },
  credential_not_found: { status: 404, title: 'The caller has no such credential' },
  job_not_found: { status: 404, title: 'The caller has no such bulk change' },
  notices_not_found: { status: 404, title: 'The caller has asked for no notices' },
  route_not_found: { status: 404, title: 'There is no such route' },
  method_not_allowed: { status: 405, title: 'The route does not take this method' },
  request_timeout: { status: 408, title: 'The request arrived too slowly' },
  already_delivered: { status: 409, title: 'The trigger has been delivered' },
  already_rejected: { status: 409, title: 'The trigger was rejected' },
  change_conflicts: { status: 409, title: 'The change does not fit the trigger' },
  not_updatable: { status: 409, title: 'The trigger is neither pending nor failed' },
  not_replayable: { status: 409, title: 'The trigger is not a dead letter' },
  stale_receipt: { status: 409, title: "The receipt's lease has ended" },
  key_in_use: { status: 409, title: 'An unfinished trigger has this key' },
  topic_in_use: { status: 409, title: 'The topic is bound to another caller' },
  caller_in_use: { status: 409, title: 'The caller cannot be deleted yet' },
  other_owner: { status: 409, title: 'The resource has the label of another owner' },
  upgrade_needed: { status: 409, title: 'The request needs a newer stored format' },
  processes_too_old: { status: 409, title: 'Some processes do not know the newer stored format' },
  limit_reached: { status: 409, title: 'There is no room for another of these' },
  records_deleted: { status: 410, title: 'The records were deleted before they were read' },
  payload_too_large: { status: 413, title: 'The payload is too large' },
  body_too_large: { status: 413, title: 'The body is too large' },
  batch_too_large: { status: 413, title: 'The batch has too many items' },
  record_too_large: { status: 413, title: 'The record or its batch is too large' },
  unsupported_encoding: { status: 415, title: 'The body is compressed or in another encoding' },
  idempotency_key_reused: { status: 422, title: 'The idempotency key belongs to another request' },
  rate_limited: { status: 429, title: 'The caller is over one of its rates' },
  headers_too_large: { status: 431, title: 'The headers of the request are too large' },
  internal_error: { status: 500, title: 'The service failed unexpectedly' },
  unavailable: { status: 503, title: 'The service cannot answer at the moment' },
} as const;

export type ProblemCode = keyof typeof PROBLEM_KINDS;

export const PROBLEM_CONTENT_TYPE = 'application/problem+json';

export const problemSchema = z
  .object({
    type: z.string().describe('The code, as a URI.'),
    title: z.string().describe('What the code means.'),
    status: z.int().min(400).max(599).describe('The HTTP status.'),
    code: z.string().describe('A stable name for the kind of problem.'),
    detail: z.string().describe('What was wrong, and how to put it right.'),
    field: z.string().optional().describe('The field, header or query parameter at fault.'),
    rule: z
      .enum([
        'allowedUrls',
        'privateNetworks',
        'linkLocal',
        'allowedTopics',
        'reservedTopics',
        'allowedQueueUrls',
      ])
      .optional()
      .describe('Where a target is not allowed: the rule that refused it.'),
    triggerId: z.string().optional().describe('With `key_in_use`: the trigger that has the key.'),
    retryAfterSeconds: z.int().optional().describe('With `rate_limited`: how long to wait.'),
  })
  .describe('An error, in the form of RFC 9457.');

export type Problem = z.infer<typeof problemSchema>;

export function problemOf(code: ProblemCode, detail: string, field?: string): Problem {
  const { title, status } = PROBLEM_KINDS[code];
  const problem = { type: `urn:tocsin:problem:${code}`, title, status, code, detail };
  return field === undefined ? problem : { ...problem, field };
}

/** A refusal. Its text goes to the caller, so it never quotes a value: any could be a secret. */
export class ProblemError extends Error {
  override readonly name = 'ProblemError';

  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

export function refusal(code: ProblemCode, detail: string, field?: string): ProblemError {
  return new ProblemError(problemOf(code, detail, field));
}

/** Makes a refusal a value, so that one item of a batch can fail without the others. */
export function orProblem<Result>(work: () => Result): Result | Problem {
  try {
    return work();
  } catch (error) {
    if (error instanceof ProblemError) return error.problem;
    throw error;
  }
}

export function isProblem(value: object): value is Problem {
  return 'code' in value && 'detail' in value;
}
