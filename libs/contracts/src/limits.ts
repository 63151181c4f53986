const KIB = 1024;
const DAY_SECONDS = 86_400;

/*
 * Together these keep one registration under 416 KiB, sealed headers included, so that it always
 * fits in one record of the log.
 */
/** The most that a caller's own limit may be. */
export const MAX_PAYLOAD_BYTES = 256 * KIB;
export { MAX_URL_LENGTH } from '@tocsin/destinations';
export const MAX_HEADERS = 50;
/** Names and values together. */
export const MAX_HEADERS_BYTES = 16 * KIB;
/** Of a record's headers as a list. Frameworks add several at each retry, and a stack trace too. */
export const MAX_LISTED_HEADERS = 200;
export const MAX_LISTED_HEADERS_BYTES = 64 * KIB;
export const MAX_TRACESTATE_LENGTH = 1024;
export const MAX_IDEMPOTENCY_KEY_LENGTH = 255;
/** Of a trigger's `key`, a tag and a schedule's name, in code points. */
export const MAX_KEY_LENGTH = 200;
export const MAX_TAGS = 10;
export const MAX_RECORD_KEY_BYTES = KIB;
export const MAX_BINARY_KEY_BYTES = 8 * KIB;
/** Kafka numbers partitions with a signed 32-bit integer. */
export const MAX_PARTITION = 2 ** 31 - 1;
/** Of a queue or a caller. */
export const MAX_NAME_LENGTH = 64;
export const MAX_ATTEMPTS = 100;
export const MAX_BACKOFF_STEPS = 100;

export const MAX_BACKOFF_SECONDS = 7 * DAY_SECONDS;
export const MAX_TIMEOUT_SECONDS = 300;
export const MAX_JITTER_SECONDS = DAY_SECONDS;
export const MAX_YEARS_AHEAD = 10;
/** Ten years hold at most three leap days. */
export const MAX_DELAY_SECONDS = (MAX_YEARS_AHEAD * 365 + 3) * DAY_SECONDS;

/* SQS's own limits. It allows 10 attributes, and one is kept for the trigger's id. */
export const MAX_SQS_ATTRIBUTES = 9;
export const MAX_SQS_ATTRIBUTE_NAME_LENGTH = 256;
export const MAX_SQS_GROUP_ID_LENGTH = 128;

/** Triggers in one pull, and receipts in one call. */
export const MAX_PULLED_TRIGGERS = 1000;
export const MAX_WAIT_SECONDS = 30;
export const DEFAULT_LEASE_SECONDS = 30;
export const MIN_LEASE_SECONDS = 1;
export const MAX_LEASE_SECONDS = 12 * 3600;
/** It has room for the most receipts, and for a stack trace as a nack's error. */
export const MAX_RECEIPTS_BODY_BYTES = 512 * KIB;

export const MAX_CREDENTIAL_URLS = 50;
/** Of each string of an OAuth client. A signed JWT can be the secret. */
export const MAX_OAUTH_FIELD_LENGTH = 4096;

export const MIN_EVERY_SECONDS = 1;
export const MAX_RUNS = 1_000_000_000;
/** How many of its next runs a read of a schedule shows. */
export const NEXT_RUNS_SHOWN = 5;
export const DEFAULT_PREVIEW_RUNS = 5;
export const MAX_PREVIEW_RUNS = 1000;
export const DEFAULT_PAGE_ITEMS = 100;
export { MAX_PAGE_ITEMS } from '@tocsin/domain';
export const DEFAULT_WINDOW_SECONDS = 3600;
/** A replay by filter answers with a cursor after this many dead letters, or after this long. */
export const MAX_REPLAYS_PER_CALL = 50_000;
export const REPLAY_CALL_MS = 10_000;

/** Levels of arrays and objects in one field. Receivers' parsers often stop not far past this. */
export const MAX_NESTING_DEPTH = 512;
/** A trigger's JSON text without its payload and `kafka`. It bounds the work of validating one. */
export const MAX_FIELDS_BYTES = 64 * KIB;
/** The JSON text of `kafka`. It has room for the longest list of headers, in base64 or with escapes. */
export const MAX_KAFKA_FIELD_BYTES = 256 * KIB;

export const MAX_BATCH_TRIGGERS = 1000;
export const MAX_BODY_BYTES = 8 * KIB * KIB;
/** For a request's headers to arrive, and again for its body. */
export const REQUEST_TIMEOUT_MS = 30_000;

/* A caller's settings. With `MAX_FIELDS_BYTES`, these keep them within one record of the log. */
export const MAX_ALLOWED_URLS = 200;
export const MAX_ALLOWED_TOPICS = 200;
export const MAX_INTAKE_TOPICS = 10;
/** Kafka's own limit. */
export const MAX_TOPIC_LENGTH = 249;
export const MAX_CONCURRENCY = 10_000;
export const MAX_BREAKER_ATTEMPTS = 1_000_000;
export const MAX_BREAKER_SECONDS = 3600;
/** Of a queue, and of a caller's registers. The lowest is about nine a day. */
export const MIN_RATE_PER_SECOND = 0.0001;
export const MAX_RATE_PER_SECOND = 1_000_000;

export const DEFAULT_OVERLAP_SECONDS = DAY_SECONDS;
export const MAX_OVERLAP_SECONDS = 30 * DAY_SECONDS;
