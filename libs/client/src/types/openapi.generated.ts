/* Generated from the OpenAPI document by `npm run generate`. Do not edit it. */

/** A string is RFC 3339 with an offset. */
export type Time = Date | string;

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
  schemas: {
    /** @description A webhook, a record, a message or a job, for later. Give one of `callbackUrl`, `kafka`, `sqs` and `pull`, and one of `delaySeconds` and `fireAt`. `method`, `headers`, `bodyFormat` and `credential` are for webhooks only. */
    TriggerRequest: {
      /** @description The http or https URL to call, without credentials. */
      callbackUrl?: string | null;
      kafka?: components['schemas']['KafkaTarget'] | null;
      sqs?: components['schemas']['SqsTarget'] | null;
      /** @description It waits in its `queue` until a worker pulls it. */
      pull?: boolean | null;
      /** @description How long after acceptance to fire. A fraction rounds up to the millisecond. */
      delaySeconds?: number | null;
      /** @description When to fire: RFC 3339 with an offset, at most 10 years ahead. A time that has passed fires at once. */
      fireAt?: Time | null;
      /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
      payload?: unknown;
      /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
      payloadText?: string | null;
      /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
      payloadBase64?: string | null;
      /**
       * @description GET sends no body, so it takes no payload.
       * @default POST
       */
      method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Sent with each attempt: up to 50, of 16384 bytes in all. Reads mask the values. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /**
       * @description `envelope` wraps the payload with the trigger id. `raw` sends it alone, and is the only format of `payloadText` and `payloadBase64`.
       * @default envelope
       */
      bodyFormat?: ('envelope' | 'raw') | null;
      /** @description One of the caller's credentials, which is looked up at each attempt. */
      credential?: string | null;
      retry?: components['schemas']['Retry'] | null;
      /**
       * @description The time allowed for one attempt. A pulled trigger has its worker's lease instead.
       * @default 15
       */
      timeoutSeconds?: number | null;
      /** @description No attempt starts later than this after `fireAt`. The trigger ends as `expired`. */
      expiresAfterSeconds?: number | null;
      /** @description Adds a random wait of up to this to `fireAt`. It replaces the caller's setting. */
      jitterSeconds?: number | null;
      /**
       * @description The queue whose rate, concurrency and pause apply.
       * @default default
       */
      queue?: string | null;
      /**
       * @description Higher goes first among a queue's due triggers.
       * @default 0
       */
      priority?: number | null;
      /**
       * @description Aims at the very millisecond. It is in flight from a moment before, so a cancel then comes too late.
       * @default false
       */
      precise?: boolean | null;
      /** @description The caller's own name for the trigger, of up to 200 characters. No two of its unfinished triggers share one. */
      key?: string | null;
      /** @description Up to 10 names to cancel by, of up to 200 characters each. A repeat counts once. */
      tags?: string[] | null;
      /** @description The region that keeps and fires it, by default the one that is called. A batch goes to another region only if all its items name that one. */
      region?: string | null;
    };
    /** @description A Kafka record to publish. The payload is its value. */
    KafkaTarget: {
      /** @description A topic within the caller's `allowedTopics`. Its name has up to 249 characters. */
      topic: string;
      /** @description The record's key, which picks its partition: up to 1024 bytes of UTF-8. */
      key?: string | null;
      /** @description In place of `key`: any bytes, up to 8192. */
      keyBase64?: string | null;
      /** @description The partition to publish to, whatever the key is. */
      partition?: number | null;
      /**
       * @description In place of `partition`: how the key picks one. `murmur2` is as Kafka's Java client, and `crc32` as librdkafka.
       * @default murmur2
       */
      partitioner?: ('murmur2' | 'crc32') | null;
      /** @description The record's headers. An object holds up to 50, of 16384 bytes in all. A list keeps its order, repeats and nulls, and holds up to 200, of 65536 bytes in all. Reads mask the values. */
      headers?:
        | (
            | {
                [key: string]: string | null;
              }
            | components['schemas']['RecordHeader'][]
          )
        | null;
    };
    /** @description A message to send to Amazon SQS. The payload is its body. */
    SqsTarget: {
      /** @description A queue within the caller's `allowedQueueUrls`. */
      queueUrl: string;
      /** @description The message's group. For a FIFO queue, the default is the trigger's id. */
      groupId?: string | null;
      /** @description Up to 9 string attributes, of 16384 bytes in all. Reads mask the values. */
      attributes?: {
        [key: string]: string | null;
      } | null;
    };
    /** @description When to try again after a failed attempt. */
    Retry: {
      /**
       * @description The first attempt counts.
       * @default 6
       */
      maxAttempts?: number | null;
      /**
       * @description The wait after each failure in turn. The last one repeats.
       * @default [
       *       10,
       *       30,
       *       120,
       *       600,
       *       1800
       *     ]
       */
      backoffSeconds?: number[] | null;
      /**
       * @description Each wait varies by up to this fraction, either way.
       * @default 0.25
       */
      jitter?: number | null;
    };
    /** @description A trigger that is safely in the log. */
    Registered: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /** @constant */
      status: 'pending';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description Read this id later: it gives the trigger, an earlier one with the key, or a rejection. */
    UndecidedRegister: {
      /**
       * @description The request is in the log, but its result was not known in time.
       * @constant
       */
      outcome: 'undecided';
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description Triggers that are accepted or refused one by one. */
    BatchRequest: {
      triggers: components['schemas']['BatchItem'][];
    };
    /** @description A trigger in a batch. Give one of `callbackUrl`, `kafka`, `sqs` and `pull`, and one of `delaySeconds` and `fireAt`. `method`, `headers`, `bodyFormat` and `credential` are for webhooks only. */
    BatchItem: {
      /** @description The http or https URL to call, without credentials. */
      callbackUrl?: string | null;
      kafka?: components['schemas']['KafkaTarget'] | null;
      sqs?: components['schemas']['SqsTarget'] | null;
      /** @description It waits in its `queue` until a worker pulls it. */
      pull?: boolean | null;
      /** @description How long after acceptance to fire. A fraction rounds up to the millisecond. */
      delaySeconds?: number | null;
      /** @description When to fire: RFC 3339 with an offset, at most 10 years ahead. A time that has passed fires at once. */
      fireAt?: Time | null;
      /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
      payload?: unknown;
      /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
      payloadText?: string | null;
      /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
      payloadBase64?: string | null;
      /**
       * @description GET sends no body, so it takes no payload.
       * @default POST
       */
      method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Sent with each attempt: up to 50, of 16384 bytes in all. Reads mask the values. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /**
       * @description `envelope` wraps the payload with the trigger id. `raw` sends it alone, and is the only format of `payloadText` and `payloadBase64`.
       * @default envelope
       */
      bodyFormat?: ('envelope' | 'raw') | null;
      /** @description One of the caller's credentials, which is looked up at each attempt. */
      credential?: string | null;
      retry?: components['schemas']['Retry'] | null;
      /**
       * @description The time allowed for one attempt. A pulled trigger has its worker's lease instead.
       * @default 15
       */
      timeoutSeconds?: number | null;
      /** @description No attempt starts later than this after `fireAt`. The trigger ends as `expired`. */
      expiresAfterSeconds?: number | null;
      /** @description Adds a random wait of up to this to `fireAt`. It replaces the caller's setting. */
      jitterSeconds?: number | null;
      /**
       * @description The queue whose rate, concurrency and pause apply.
       * @default default
       */
      queue?: string | null;
      /**
       * @description Higher goes first among a queue's due triggers.
       * @default 0
       */
      priority?: number | null;
      /**
       * @description Aims at the very millisecond. It is in flight from a moment before, so a cancel then comes too late.
       * @default false
       */
      precise?: boolean | null;
      /** @description The caller's own name for the trigger, of up to 200 characters. No two of its unfinished triggers share one. */
      key?: string | null;
      /** @description Up to 10 names to cancel by, of up to 200 characters each. A repeat counts once. */
      tags?: string[] | null;
      /** @description The region that keeps and fires it, by default the one that is called. A batch goes to another region only if all its items name that one. */
      region?: string | null;
      /** @description Does for this item what the `Idempotency-Key` header does for a single trigger. */
      idempotencyKey?: string | null;
      /** @description A W3C trace context, in place of the request's header. An invalid one is ignored. */
      traceparent?: unknown;
      /** @description The vendors' part of the item's `traceparent`. An invalid one is ignored. */
      tracestate?: unknown;
    };
    /** @description One result for each item, in the same order. */
    BatchResponse: {
      results: (components['schemas']['BatchAccepted'] | components['schemas']['BatchFailed'])[];
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
    };
    /** @description An item of a batch that is in the log. */
    BatchAccepted: {
      /**
       * @description What the item would get if sent alone.
       * @enum {number}
       */
      httpStatus: 200 | 201 | 202;
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /**
       * @description The request is in the log, but its result was not known in time.
       * @constant
       */
      outcome?: 'undecided';
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description An item of a batch that failed. */
    BatchFailed: {
      /** @description What the item would get if sent alone. */
      httpStatus: number;
      error: components['schemas']['Problem'];
    };
    FingerprintsRequest: {
      requests: {
        idempotencyKey: string;
        /** @description The trigger's `key`, if it was given one. */
        key?: string | null;
      }[];
    };
    Fingerprints: {
      /** @description In the order asked. Null for an idempotency key that no request holds. */
      fingerprints: (string | null)[];
    };
    /** @description A trigger and how far it has come. */
    Trigger: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /** @description The caller's own name for the trigger. */
      key: string | null;
      /** @enum {string} */
      status: 'pending' | 'in_flight' | 'delivered' | 'failed' | 'cancelled' | 'expired';
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /** @description No attempt starts after this time. Null is never. */
      expiresAt: string | null;
      /** Format: date-time */
      acceptedAt: string;
      /** @description When it was delivered, failed, expired or was cancelled. */
      endedAt: string | null;
      /** @description How many attempts have finished. */
      attempts: number;
      /** @description Null unless the trigger is pending. */
      nextAttemptAt: string | null;
      /**
       * Format: date-time
       * @description While a worker has it: when its lease runs out.
       */
      leaseUntil?: string;
      /** @description Why the latest failed attempt failed. */
      lastError: string | null;
      /** @description The latest failed attempts, oldest first. */
      failures: components['schemas']['Failure'][];
      /** @description In a read of one trigger that is due and has not fired. */
      waitingFor?: {
        /** @description One of `queue_paused`, `breaker_open`, `no_worker`, `destination_busy`, `partition_full`, `replay_rate`, `queue_limits`, `outage`, `backlog`. More may be added. */
        code: string;
        /** @description The same in words. */
        detail: string;
      };
      /** @description Whether a cancel came during an attempt. */
      cancelRequested: boolean;
      /** @description Null unless it is a webhook, as are the next three. */
      callbackUrl: string | null;
      method: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Each value is masked. */
      headers: {
        [key: string]: string;
      } | null;
      bodyFormat: ('envelope' | 'raw') | null;
      /** @description Null for any other target. Each header value is masked. */
      kafka: {
        topic: string;
        /** @description Null if there is none, or it was given as bytes. */
        key: string | null;
        /** @description The key, if it was given as bytes. */
        keyBase64?: string;
        /** @description Left out unless one was chosen. */
        partition?: number;
        /**
         * @description Left out if it is the default.
         * @enum {string}
         */
        partitioner?: 'murmur2' | 'crc32';
        /** @description Each name once, in whichever form they were given. */
        headers: {
          [key: string]: string;
        };
        /** @description The headers in order, if they were given as a list. */
        headerList?: {
          name: string;
          value?: string | null;
          valueBase64?: string;
        }[];
      } | null;
      /** @description Left out for any other target. Each attribute value is masked. */
      sqs?: {
        queueUrl: string;
        groupId: string | null;
        attributes: {
          [key: string]: string;
        };
      };
      /**
       * @description Left out for any other target.
       * @constant
       */
      pull?: true;
      /** @description Left out unless the webhook names one. */
      credential?: string;
      timeoutSeconds: number;
      expiresAfterSeconds: number | null;
      queue: string;
      priority: number;
      retry: {
        maxAttempts: number;
        backoffSeconds: number[];
        jitter: number;
      };
      tags: string[];
      /** @description The registered bytes. Left out if there were none. */
      payload?: unknown;
      /** @description In place of `payload`, if it was given so. */
      payloadText?: string;
      /** @description In place of `payload`, if it was given so. */
      payloadBase64?: string;
      /** @description The name of the schedule that it is a run of. */
      schedule: string | null;
      /** @description A run's time in its schedule, without jitter or delay. */
      slotAt: string | null;
      /** @description The W3C trace context that it was registered in. */
      traceparent: string | null;
      /** @description The vendors' part of that context, if it had one. */
      tracestate?: string;
      idempotencyKey: string | null;
      precise: boolean;
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
    };
    /** @description An attempt that failed. */
    Failure: {
      /** Format: date-time */
      startedAt: string;
      durationMs: number;
      /** @description Null if no response came. */
      statusCode: number | null;
      /** @description Why the attempt failed. */
      error: string | null;
      /** @description Up to 256 bytes of the response's body. */
      response: string;
    };
    /** @description A register that was answered 202 and then refused. */
    RejectedTrigger: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /** @description The caller's own name for the trigger. */
      key: string | null;
      /** @constant */
      status: 'rejected';
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /** Format: date-time */
      endedAt: string;
      /** @constant */
      attempts: 0;
      nextAttemptAt: null;
      lastError: string;
      problem: components['schemas']['Problem'];
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
    };
    /** @description What to change: at least one field. What is left out stays as it is. `kafka`, `sqs` and `pull` replace the whole target. */
    TriggerChange: {
      /** @description How long after acceptance to fire. A fraction rounds up to the millisecond. */
      delaySeconds?: number | null;
      /** @description When to fire: RFC 3339 with an offset, at most 10 years ahead. A time that has passed fires at once. */
      fireAt?: Time | null;
      /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
      payload?: unknown;
      /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
      payloadText?: string | null;
      /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
      payloadBase64?: string | null;
      /** @description The http or https URL to call, without credentials. */
      callbackUrl?: string | null;
      kafka?: components['schemas']['KafkaTarget'] | null;
      sqs?: components['schemas']['SqsTarget'] | null;
      /** @description It waits in its `queue` until a worker pulls it. */
      pull?: boolean | null;
      /** @description GET cannot go with a payload. */
      method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Replaces all of a webhook's headers. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /** @description `envelope` or `raw`. */
      bodyFormat?: ('envelope' | 'raw') | null;
      /** @description An empty string takes it away. */
      credential?: (string | '') | null;
      /** @description Higher goes first among a queue's due triggers. */
      priority?: number | null;
    };
    /** @description A trigger that has been changed. A failed one stays failed. */
    Updated: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /** @enum {string} */
      status: 'pending' | 'failed';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description A request that takes effect once the cluster gets to it. */
    Undecided: {
      /**
       * @description The request is in the log, but its result was not known in time.
       * @constant
       */
      outcome: 'undecided';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description Which triggers to cancel. Give at least one filter. */
    CancelTagRequest: {
      /** @description One of their tags. */
      tag?: string | null;
      /** @description Their queue. */
      queue?: string | null;
      /** @description Their callback URL lies within it, by whole path segments. */
      urlPrefix?: string | null;
      /** @description They were registered at this time or later. */
      acceptedFrom?: Time | null;
      /** @description They were registered at this time or earlier. */
      acceptedTo?: Time | null;
      /** @description The schedule that they are runs of. */
      schedule?: string | null;
      /** @description `fireAt` is this time or later. */
      from?: Time | null;
      /** @description `fireAt` is this time or earlier. */
      to?: Time | null;
      /** @description By default, all of these. `pending` also stops the retries of those in flight. */
      status?: ('pending' | 'in_flight' | 'failed' | 'expired') | null;
      /** @description Counts them, and changes none. */
      dryRun?: boolean | null;
      /**
       * @description With false, the answer is a 202 with a `jobId` as soon as the log has the request.
       * @default true
       */
      wait?: boolean | null;
    };
    /** @description A URL prefix to replace. */
    RetargetRequest: {
      /** @description The start of the URLs to change, by whole path segments. */
      from: string;
      /** @description What takes its place. It must be within the caller's `allowedUrls`. */
      to: string;
      /** @description Counts them, and changes none. */
      dryRun?: boolean | null;
      /**
       * @description With false, the answer is a 202 with a `jobId` as soon as the log has the request.
       * @default true
       */
      wait?: boolean | null;
    };
    /** @description What a retarget came to. */
    Retargeted: {
      /** @description Those that may yet be sent, with dead letters and schedules' upcoming runs. */
      triggers: number;
      schedules: number;
    };
    /** @description A bulk change that is in the log, and is not known to have ended. */
    BulkUndecided: {
      /**
       * @description The request is in the log, but its result was not known in time.
       * @constant
       */
      outcome: 'undecided';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
      /** @description Read its progress at `/v1/jobs/{jobId}`. A cancel by tag alone has none. */
      jobId?: string;
    };
    /** @description How far a bulk change has come, with the counts of its type. */
    BulkJob: {
      jobId: string;
      /** @enum {string} */
      type: 'cancel' | 'retarget';
      /**
       * @description `incomplete`: some partition did not take it. Repeat the request.
       * @enum {string}
       */
      status: 'running' | 'done' | 'incomplete';
      dryRun: boolean;
      partitions: number;
      partitionsDone: number;
      /** @description The rows that it has looked at. */
      examined: number;
      /** @description Triggers that this call ended. No attempt of theirs starts. */
      cancelled?: number;
      /** @description Triggers whose current attempt may still arrive, and is the last. */
      inFlight?: number;
      /** @description Those that may yet be sent, with dead letters and schedules' upcoming runs. */
      triggers?: number;
      schedules?: number;
    };
    /** @description Whose breaker to close. */
    BreakerResetRequest: {
      /** @description As the list of destinations has it. */
      destination: string;
    };
    /** @description A breaker that is closed in every processor. */
    BreakerReset: {
      destination: string;
      wasOpen: boolean;
    };
    /** @description Where a caller hears of what goes wrong. Give one of `callbackUrl` and `kafka`. */
    NoticesRequest: {
      /** @description It must be within the caller's `allowedUrls`. */
      callbackUrl?: string | null;
      /** @description The name of a credential to send them with. */
      credential?: string | null;
      kafka?: {
        topic: string;
      } | null;
      /** @description By default, all. */
      on?: ('deadLettered' | 'expired' | 'rejected' | 'breakerOpened')[] | null;
    };
    /** @description Where a caller hears of what goes wrong. */
    Notices: {
      callbackUrl: string | null;
      credential: string | null;
      kafka: {
        topic: string;
      } | null;
      on: ('deadLettered' | 'expired' | 'rejected' | 'breakerOpened')[];
    };
    /** @description No more notices are begun. */
    NoticesDeleted: {
      /** @constant */
      status: 'deleted';
    };
    /** @description The payload of a notice: what has gone wrong since the last. */
    Notice: {
      /** @constant */
      type: 'Notice';
      caller: string;
      /**
       * Format: date-time
       * @description When the first of its incidents happened.
       */
      from: string;
      /** Format: date-time */
      to: string;
      counts: {
        deadLettered: number;
        expired: number;
        rejected: number;
        breakerOpened: number;
      };
      /** @description Up to ten, each of a different kind, destination or error. */
      examples: {
        /** @enum {string} */
        kind: 'deadLettered' | 'expired' | 'rejected' | 'breakerOpened';
        triggerId: string | null;
        destination: string | null;
        error: string | null;
      }[];
    };
    /** @description Callers, and what they should have. */
    ApplyRequest: {
      /** @description The label that everything in it gets. */
      owner: string;
      /** @description Gives the changes, and makes none. */
      dryRun?: boolean | null;
      /** @description Also removes what has this label, and is no longer in it. */
      prune?: boolean | null;
      callers: {
        [key: string]: {
          /** @description They replace all of its settings. Without them, the caller must exist. */
          settings?: components['schemas']['CallerRequest'];
          /** @description API keys, by their labels. */
          keys?: {
            [key: string]: string;
          };
          signingSecret?: string;
          queues?: {
            [key: string]: components['schemas']['QueueRequest'];
          };
          credentials?: {
            [key: string]: components['schemas']['CredentialRequest'];
          };
          notices?: components['schemas']['NoticesRequest'];
          schedules?: {
            [key: string]: {
              /** @description It may repeat the path's. */
              name?: string | null;
              cron?: string | null;
              /** @description The system whose rules `cron` is read by. Without it they are those of `debian`. */
              dialect?: ('debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws') | null;
              /**
               * @description The IANA zone whose clocks `cron` follows.
               * @default UTC
               */
              timezone?: string | null;
              /** @description A fixed time between slots, whatever the clocks do. */
              everySeconds?: number | null;
              /** @description No slot lies before this time, at most 10 years ahead. */
              startAt?: Time | null;
              /** @description No slot lies after this time. */
              endAt?: Time | null;
              /** @description The schedule ends after this many runs. */
              maxRuns?: number | null;
              /**
               * @description What a slot does while an earlier run has not ended.
               * @default allow
               */
              overlap?: ('allow' | 'skip' | 'queue') | null;
              /**
               * @description Which of the slots that were missed in an outage still run.
               * @default latest
               */
              catchUp?: ('latest' | 'all' | 'skip') | null;
              /** @description The label of the file for `apply` that it belongs to. */
              owner?: string | null;
              /** @description Makes it global. The first of these regions that is up runs it. */
              regions?: string[] | null;
              /** @description The http or https URL to call, without credentials. */
              callbackUrl?: string | null;
              kafka?: components['schemas']['KafkaTarget'] | null;
              sqs?: components['schemas']['SqsTarget'] | null;
              /** @description It waits in its `queue` until a worker pulls it. */
              pull?: boolean | null;
              /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
              payload?: unknown;
              /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
              payloadText?: string | null;
              /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
              payloadBase64?: string | null;
              /**
               * @description GET sends no body, so it takes no payload.
               * @default POST
               */
              method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
              /** @description Sent with each attempt: up to 50, of 16384 bytes in all. Reads mask the values. */
              headers?: {
                [key: string]: string | null;
              } | null;
              /**
               * @description `envelope` wraps the payload with the trigger id. `raw` sends it alone, and is the only format of `payloadText` and `payloadBase64`.
               * @default envelope
               */
              bodyFormat?: ('envelope' | 'raw') | null;
              /** @description One of the caller's credentials, which is looked up at each attempt. */
              credential?: string | null;
              retry?: components['schemas']['Retry'] | null;
              /**
               * @description The time allowed for one attempt. A pulled trigger has its worker's lease instead.
               * @default 15
               */
              timeoutSeconds?: number | null;
              /** @description No attempt starts later than this after `fireAt`. The trigger ends as `expired`. */
              expiresAfterSeconds?: number | null;
              /** @description Puts each run off by a random wait of up to this. It replaces the caller's setting. */
              jitterSeconds?: number | null;
              /**
               * @description The queue whose rate, concurrency and pause apply.
               * @default default
               */
              queue?: string | null;
              /**
               * @description Higher goes first among a queue's due triggers.
               * @default 0
               */
              priority?: number | null;
              /** @description Up to 10 names to cancel by, of up to 200 characters each. A repeat counts once. */
              tags?: string[] | null;
              /** @description If it is left out, a pause stays as it is. */
              paused?: boolean | null;
            };
          };
        };
      };
    };
    /** @description What applying a file came to, or would come to. */
    Applied: {
      dryRun: boolean;
      changes: components['schemas']['Change'][];
      unchanged: number;
    };
    /** @description One difference between a file and the cluster. */
    Change: {
      /**
       * @description `keep`: it was to be pruned, and cannot be yet.
       * @enum {string}
       */
      action: 'create' | 'update' | 'delete' | 'keep';
      caller: string;
      /** @enum {string} */
      kind: 'caller' | 'key' | 'signingSecret' | 'queue' | 'credential' | 'notices' | 'schedule';
      /** @description Null if a caller has only one of its kind. */
      name: string | null;
      /** @description A secret or a payload has only its name here. */
      fields: {
        field: string;
        from?: unknown;
        to?: unknown;
      }[];
      /** @description Why it is kept. */
      reason?: string;
      warnings?: components['schemas']['Warning'][];
    };
    /** @description What a cancel of many triggers came to. */
    TagCancelled: {
      /** @description Triggers that this call ended. No attempt of theirs starts. */
      cancelled: number;
      /** @description Triggers whose current attempt may still arrive, and is the last. */
      inFlight: number;
    };
    /** @description A trigger that has been erased. No attempt starts after this answer. */
    Purged: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /**
       * @description How it ended.
       * @enum {string}
       */
      status: 'cancelled' | 'delivered' | 'rejected';
      /** @constant */
      purged: true;
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
    };
    /** @description No attempt starts after this answer. */
    Cancelled: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /** @constant */
      status: 'cancelled';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
    };
    /** @description A cancel that may have come too late. */
    CancelAccepted: {
      /**
       * @description `in_flight`: the current attempt may still arrive, and is the last. `undecided`: the cancel is in the log, but its result was not known in time.
       * @enum {string}
       */
      outcome: 'in_flight' | 'undecided';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
    };
    /** @description A page of triggers, by `fireAt`. */
    TriggerList: {
      items: (components['schemas']['Trigger'] | components['schemas']['RejectedTrigger'])[];
      /** @description Null after the last page, and only then: a page may be short, or even empty. */
      nextCursor: string | null;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description A trigger's history, oldest first. */
    TriggerEvents: {
      triggerId: string;
      items: components['schemas']['TriggerEvent'][];
      /** @description Events left out of the middle of a very long history. */
      omitted: number;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description A step in a trigger's life. One that ends an attempt has the fields from `attempt` on. */
    TriggerEvent: {
      /** @enum {string} */
      type:
        | 'TriggerRegistered'
        | 'TriggerUpdated'
        | 'TriggerRejected'
        | 'TriggerFired'
        | 'LeaseReleased'
        | 'TriggerDelivered'
        | 'TriggerRetried'
        | 'TriggerDeadLettered'
        | 'TriggerCancelRequested'
        | 'TriggerCancelled'
        | 'TriggerExpired'
        | 'TriggerReplayed'
        | 'TriggerImported'
        | 'TriggerRestored';
      /** Format: date-time */
      at: string;
      /**
       * Format: date-time
       * @description As it was registered or updated.
       */
      fireAt?: string;
      /** @description The update was a PUT by key or an upsert. */
      isReplacement?: boolean;
      /**
       * Format: date-time
       * @description When the attempt was due.
       */
      dueAt?: string;
      /** Format: date-time */
      nextAttemptAt?: string;
      /** @description Why an attempt was not made. */
      reason?: string;
      /** @description What last held the attempt up, if it waited for over a second. */
      waitedFor?: {
        /** @description One of `queue_paused`, `breaker_open`, `no_worker`, `destination_busy`, `partition_full`, `replay_rate`, `queue_limits`, `outage`, `backlog`. More may be added. */
        code: string;
        /** @description The same in words. */
        detail: string;
      };
      /** @description What an update changed besides the time, in words. */
      change?: string;
      /** @description Why the trigger was rejected. */
      problem?: components['schemas']['Problem'];
      /** @description Counts from 1, and from 1 again after a replay. */
      attempt?: number;
      /** Format: date-time */
      startedAt?: string;
      durationMs?: number;
      /** @description Null if no response came. */
      statusCode?: number | null;
      /** @description Why the attempt failed. */
      error?: string | null;
      /** @description Up to 256 bytes of the response's body. */
      response?: string;
      /** @description From when it was due to when it started. */
      latenessMs?: number | null;
    };
    /** @description A dead letter that has a fresh set of attempts. */
    Replayed: {
      triggerId: string;
      /** @constant */
      status: 'pending';
      /** Format: date-time */
      nextAttemptAt: string;
    };
    /** @description A caller's statistics. */
    Stats: {
      /** @description Every trigger in history by its status, whatever the window. */
      counts: {
        pending: number;
        in_flight: number;
        delivered: number;
        failed: number;
        cancelled: number;
        expired: number;
        rejected: number;
      };
      /**
       * Format: date-time
       * @description The start of the window, which is widened to whole steps.
       */
      from: string;
      /** Format: date-time */
      to: string;
      /** @description A minute up to 3 hours, an hour up to 7 days, then a day. */
      stepSeconds: number;
      totals: components['schemas']['Activity'];
      /** @description Averages over the part of the window that has passed. */
      rates: {
        registeredPerSecond: number;
        attemptsPerSecond: number;
        deliveredPerSecond: number;
        failedPerSecond: number;
      };
      /** @description Every step of the window, idle ones too. */
      series: components['schemas']['Step'][];
      /** @description When pending triggers fall due. */
      upcoming: {
        /** @description The second in which the first is due, which may be past. */
        nextAt: string | null;
        /** @description Those that were due before this minute. */
        overdue: number;
        /** @description 60 minutes, starting with this one. */
        minutes: {
          /** Format: date-time */
          at: string;
          count: number;
        }[];
        /** @description 24 hours, starting with this one. */
        hours: {
          /** Format: date-time */
          at: string;
          count: number;
        }[];
      };
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description What happened in a span of time. */
    Activity: {
      registered: number;
      attempts: number;
      delivered: number;
      retried: number;
      /** @description Dead-lettered. */
      failed: number;
      cancelled: number;
      expired: number;
      /** @description Null if there was no attempt. */
      lateness: components['schemas']['Lateness'] | null;
    };
    /** @description What happened in one step of a window. */
    Step: {
      registered: number;
      attempts: number;
      delivered: number;
      retried: number;
      /** @description Dead-lettered. */
      failed: number;
      cancelled: number;
      expired: number;
      /** @description Null if there was no attempt. */
      lateness: components['schemas']['Lateness'] | null;
      /**
       * Format: date-time
       * @description Its start.
       */
      at: string;
    };
    /** @description From when attempts were due to when they started. Each is up to 10% high. */
    Lateness: {
      p50Ms: number;
      p90Ms: number;
      p99Ms: number;
      maxMs: number;
    };
    /** @description Destinations with unfinished triggers, dead letters or an open breaker. */
    DestinationList: {
      items: components['schemas']['Destination'][];
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description A place that triggers go to, and what waits for it. */
    Destination: {
      /** @description A callback URL's scheme, host and port, with `#` and its credential if it has one; or `kafka:` and a topic, `pull:` and a queue, or `sqs:` and a queue's URL. */
      destination: string;
      /**
       * @description Each processor has its own. `open`: any is. `unknown`: an owner did not answer.
       * @enum {string}
       */
      breaker: 'closed' | 'open' | 'unknown';
      /** @description When the first of the open breakers opened. */
      openSince: string | null;
      /** @description Null unless it is open, and no probe is out. */
      nextProbeAt: string | null;
      /** @description Due or not. */
      pending: number;
      /** @description Pending triggers that are due. */
      backlog: number;
      inFlight: number;
      deadLetters: number;
      /** @description The second in which the first of those fell due. */
      oldestDueAt: string | null;
      /** @description For a `pull:` destination: whether a worker has pulled in the last 10 s. Null if an owner did not answer. */
      isPulled?: boolean | null;
    };
    /** @description A page of dead letters, by `endedAt`, which is when they failed. */
    DeadLetterList: {
      items: components['schemas']['Trigger'][];
      /** @description Null after the last page, and only then: a page may be short, or even empty. */
      nextCursor: string | null;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description A page of all callers' dead letters. */
    AllDeadLetters: {
      items: {
        /** @description `trg_` and 28 letters and digits. */
        triggerId: string;
        /** @description The caller's own name for the trigger. */
        key: string | null;
        /** @enum {string} */
        status: 'pending' | 'in_flight' | 'delivered' | 'failed' | 'cancelled' | 'expired';
        /**
         * Format: date-time
         * @description No attempt starts before this time. It includes any jitter.
         */
        fireAt: string;
        /** @description No attempt starts after this time. Null is never. */
        expiresAt: string | null;
        /** Format: date-time */
        acceptedAt: string;
        /** @description When it was delivered, failed, expired or was cancelled. */
        endedAt: string | null;
        /** @description How many attempts have finished. */
        attempts: number;
        /** @description Null unless the trigger is pending. */
        nextAttemptAt: string | null;
        /**
         * Format: date-time
         * @description While a worker has it: when its lease runs out.
         */
        leaseUntil?: string;
        /** @description Why the latest failed attempt failed. */
        lastError: string | null;
        /** @description The latest failed attempts, oldest first. */
        failures: components['schemas']['Failure'][];
        /** @description In a read of one trigger that is due and has not fired. */
        waitingFor?: {
          /** @description One of `queue_paused`, `breaker_open`, `no_worker`, `destination_busy`, `partition_full`, `replay_rate`, `queue_limits`, `outage`, `backlog`. More may be added. */
          code: string;
          /** @description The same in words. */
          detail: string;
        };
        /** @description Whether a cancel came during an attempt. */
        cancelRequested: boolean;
        /** @description Null unless it is a webhook, as are the next three. */
        callbackUrl: string | null;
        method: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
        /** @description Each value is masked. */
        headers: {
          [key: string]: string;
        } | null;
        bodyFormat: ('envelope' | 'raw') | null;
        /** @description Null for any other target. Each header value is masked. */
        kafka: {
          topic: string;
          /** @description Null if there is none, or it was given as bytes. */
          key: string | null;
          /** @description The key, if it was given as bytes. */
          keyBase64?: string;
          /** @description Left out unless one was chosen. */
          partition?: number;
          /**
           * @description Left out if it is the default.
           * @enum {string}
           */
          partitioner?: 'murmur2' | 'crc32';
          /** @description Each name once, in whichever form they were given. */
          headers: {
            [key: string]: string;
          };
          /** @description The headers in order, if they were given as a list. */
          headerList?: {
            name: string;
            value?: string | null;
            valueBase64?: string;
          }[];
        } | null;
        /** @description Left out for any other target. Each attribute value is masked. */
        sqs?: {
          queueUrl: string;
          groupId: string | null;
          attributes: {
            [key: string]: string;
          };
        };
        /**
         * @description Left out for any other target.
         * @constant
         */
        pull?: true;
        /** @description Left out unless the webhook names one. */
        credential?: string;
        timeoutSeconds: number;
        expiresAfterSeconds: number | null;
        queue: string;
        priority: number;
        retry: {
          maxAttempts: number;
          backoffSeconds: number[];
          jitter: number;
        };
        tags: string[];
        /** @description The registered bytes. Left out if there were none. */
        payload?: unknown;
        /** @description In place of `payload`, if it was given so. */
        payloadText?: string;
        /** @description In place of `payload`, if it was given so. */
        payloadBase64?: string;
        /** @description The name of the schedule that it is a run of. */
        schedule: string | null;
        /** @description A run's time in its schedule, without jitter or delay. */
        slotAt: string | null;
        /** @description The W3C trace context that it was registered in. */
        traceparent: string | null;
        /** @description The vendors' part of that context, if it had one. */
        tracestate?: string;
        idempotencyKey: string | null;
        precise: boolean;
        /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
        region?: string;
        caller: string;
      }[];
      /** @description Null after the last page, and only then: a page may be short, or even empty. */
      nextCursor: string | null;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description Dead letters by destination and error, the largest group first. */
    DeadLetterGroups: {
      items: components['schemas']['DeadLetterGroup'][];
      /** @description All dead letters, with those of any groups that were left out. */
      total: number;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description Dead letters that failed in the same way at the same place. */
    DeadLetterGroup: {
      /** @description A callback URL's scheme, host and port, with `#` and its credential if it has one; or `kafka:` and a topic, `pull:` and a queue, or `sqs:` and a queue's URL. */
      destination: string;
      /** @description Of their last attempt. The filter `error` takes it as it is. */
      error: string;
      count: number;
      /** Format: date-time */
      firstFailedAt: string;
      /** Format: date-time */
      lastFailedAt: string;
    };
    /** @description Which dead letters to replay, and how fast. With no filter it is all of them. */
    BulkReplayRequest: {
      /** @description Where they were bound, as a group has it. */
      destination?: string | null;
      /** @description Their last attempt's error, as a group has it. */
      error?: string | null;
      /** @description One of their tags. */
      tag?: string | null;
      /** @description Their queue. */
      queue?: string | null;
      /** @description Their callback URL lies within it, by whole path segments. */
      urlPrefix?: string | null;
      /** @description They were registered at this time or later. */
      acceptedFrom?: Time | null;
      /** @description They were registered at this time or earlier. */
      acceptedTo?: Time | null;
      /** @description They failed at this time or later. */
      failedFrom?: Time | null;
      /** @description They failed at this time or earlier. */
      failedTo?: Time | null;
      /** @description The most attempts each second, for all of them together. Without it, all are due at once. */
      ratePerSecond?: number | null;
      /** @description Counts them, and replays none. */
      dryRun?: boolean | null;
      /** @description The `nextCursor` of the call before, to go on where it stopped. */
      cursor?: string | null;
    };
    /** @description What a replay by filter came to, or would come to. */
    BulkReplayed: {
      replayed: number;
      skipped: number;
      /** @description The reasons, which add up to `skipped`. */
      skippedFor: {
        /** @description An unfinished trigger has their key. */
        keyInUse: number;
        /** @description The caller may no longer use their URL or topic. */
        targetNotAllowed: number;
        /** @description They had just been replayed, cancelled or purged. */
        noLongerFailed: number;
      };
      dryRun: boolean;
      /** @description When the last one that was replayed is due. */
      lastDueAt: string | null;
      /** @description If not null, there may be more. Send the same request with this as `cursor`. */
      nextCursor: string | null;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
    };
    /** @description A replay by filter, part of which takes effect once the cluster gets to it. */
    BulkReplayUndecided: {
      replayed: number;
      skipped: number;
      /** @description The reasons, which add up to `skipped`. */
      skippedFor: {
        /** @description An unfinished trigger has their key. */
        keyInUse: number;
        /** @description The caller may no longer use their URL or topic. */
        targetNotAllowed: number;
        /** @description They had just been replayed, cancelled or purged. */
        noLongerFailed: number;
      };
      dryRun: boolean;
      /** @description When the last one that was replayed is due. */
      lastDueAt: string | null;
      /** @description If not null, there may be more. Send the same request with this as `cursor`. */
      nextCursor: string | null;
      /** @description The answer reflects everything that happened more than this long ago. */
      lagMs: number;
      /**
       * @description The request is in the log, but its result was not known in time.
       * @constant
       */
      outcome: 'undecided';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
      /** @description Replays that are in the log, and in neither of the other counts. */
      undecided: number;
    };
    /** @description Whose a key or token is. */
    Identity: {
      /** @enum {string} */
      role: 'admin' | 'caller';
      /** @description Null for the admin. */
      caller: string | null;
    };
    /** @description When to run, and what each run is. Give one of `cron` and `everySeconds`, and one of `callbackUrl`, `kafka`, `sqs` and `pull`. */
    ScheduleRequest: {
      /** @description It may repeat the path's. */
      name?: string | null;
      cron?: string | null;
      /** @description The system whose rules `cron` is read by. Without it they are those of `debian`. */
      dialect?: ('debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws') | null;
      /**
       * @description The IANA zone whose clocks `cron` follows.
       * @default UTC
       */
      timezone?: string | null;
      /** @description A fixed time between slots, whatever the clocks do. */
      everySeconds?: number | null;
      /** @description No slot lies before this time, at most 10 years ahead. */
      startAt?: Time | null;
      /** @description No slot lies after this time. */
      endAt?: Time | null;
      /** @description The schedule ends after this many runs. */
      maxRuns?: number | null;
      /**
       * @description What a slot does while an earlier run has not ended.
       * @default allow
       */
      overlap?: ('allow' | 'skip' | 'queue') | null;
      /**
       * @description Which of the slots that were missed in an outage still run.
       * @default latest
       */
      catchUp?: ('latest' | 'all' | 'skip') | null;
      /** @description The label of the file for `apply` that it belongs to. */
      owner?: string | null;
      /** @description Makes it global. The first of these regions that is up runs it. */
      regions?: string[] | null;
      /** @description The http or https URL to call, without credentials. */
      callbackUrl?: string | null;
      kafka?: components['schemas']['KafkaTarget'] | null;
      sqs?: components['schemas']['SqsTarget'] | null;
      /** @description It waits in its `queue` until a worker pulls it. */
      pull?: boolean | null;
      /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
      payload?: unknown;
      /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
      payloadText?: string | null;
      /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
      payloadBase64?: string | null;
      /**
       * @description GET sends no body, so it takes no payload.
       * @default POST
       */
      method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Sent with each attempt: up to 50, of 16384 bytes in all. Reads mask the values. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /**
       * @description `envelope` wraps the payload with the trigger id. `raw` sends it alone, and is the only format of `payloadText` and `payloadBase64`.
       * @default envelope
       */
      bodyFormat?: ('envelope' | 'raw') | null;
      /** @description One of the caller's credentials, which is looked up at each attempt. */
      credential?: string | null;
      retry?: components['schemas']['Retry'] | null;
      /**
       * @description The time allowed for one attempt. A pulled trigger has its worker's lease instead.
       * @default 15
       */
      timeoutSeconds?: number | null;
      /** @description No attempt starts later than this after `fireAt`. The trigger ends as `expired`. */
      expiresAfterSeconds?: number | null;
      /** @description Puts each run off by a random wait of up to this. It replaces the caller's setting. */
      jitterSeconds?: number | null;
      /**
       * @description The queue whose rate, concurrency and pause apply.
       * @default default
       */
      queue?: string | null;
      /**
       * @description Higher goes first among a queue's due triggers.
       * @default 0
       */
      priority?: number | null;
      /** @description Up to 10 names to cancel by, of up to 200 characters each. A repeat counts once. */
      tags?: string[] | null;
    };
    /** @description What to change. What is left out stays as it is, and null returns a field to its default. The target and the payload change as a trigger's do. */
    ScheduleChange: {
      /** @description It may repeat the path's. */
      name?: string | null;
      cron?: string | null;
      /** @description The system whose rules `cron` is read by. Without it they are those of `debian`. */
      dialect?: ('debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws') | null;
      /**
       * @description The IANA zone whose clocks `cron` follows.
       * @default UTC
       */
      timezone?: string | null;
      /** @description A fixed time between slots, whatever the clocks do. */
      everySeconds?: number | null;
      /** @description No slot lies before this time, at most 10 years ahead. */
      startAt?: Time | null;
      /** @description No slot lies after this time. */
      endAt?: Time | null;
      /** @description The schedule ends after this many runs. */
      maxRuns?: number | null;
      /**
       * @description What a slot does while an earlier run has not ended.
       * @default allow
       */
      overlap?: ('allow' | 'skip' | 'queue') | null;
      /**
       * @description Which of the slots that were missed in an outage still run.
       * @default latest
       */
      catchUp?: ('latest' | 'all' | 'skip') | null;
      /** @description The label of the file for `apply` that it belongs to. */
      owner?: string | null;
      /** @description Makes it global. The first of these regions that is up runs it. */
      regions?: string[] | null;
      /** @description The http or https URL to call, without credentials. */
      callbackUrl?: string | null;
      kafka?: components['schemas']['KafkaTarget'] | null;
      sqs?: components['schemas']['SqsTarget'] | null;
      /** @description It waits in its `queue` until a worker pulls it. */
      pull?: boolean | null;
      /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
      payload?: unknown;
      /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
      payloadText?: string | null;
      /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
      payloadBase64?: string | null;
      /** @description GET cannot go with a payload. */
      method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Replaces all of a webhook's headers. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /** @description `envelope` or `raw`. */
      bodyFormat?: ('envelope' | 'raw') | null;
      /** @description An empty string takes it away. */
      credential?: (string | '') | null;
      retry?: components['schemas']['Retry'] | null;
      /**
       * @description The time allowed for one attempt. A pulled trigger has its worker's lease instead.
       * @default 15
       */
      timeoutSeconds?: number | null;
      /** @description No attempt starts later than this after `fireAt`. The trigger ends as `expired`. */
      expiresAfterSeconds?: number | null;
      /** @description Puts each run off by a random wait of up to this. It replaces the caller's setting. */
      jitterSeconds?: number | null;
      /**
       * @description The queue whose rate, concurrency and pause apply.
       * @default default
       */
      queue?: string | null;
      /**
       * @description Higher goes first among a queue's due triggers.
       * @default 0
       */
      priority?: number | null;
      /** @description Up to 10 names to cancel by, of up to 200 characters each. A repeat counts once. */
      tags?: string[] | null;
    };
    /** @description A schedule, how far it has come, and what its runs inherit. */
    Schedule: {
      name: string;
      /**
       * @description `finished`: it has no slots or runs left.
       * @enum {string}
       */
      status: 'active' | 'paused' | 'finished';
      /** @description When the upcoming run is due, with its jitter. Null while there is none. */
      nextRunAt: string | null;
      /** @description The upcoming run, an ordinary trigger. */
      nextTriggerId: string | null;
      /** @description Its next 5 slots, without jitter. */
      nextRuns: string[];
      /** @description How many slots have run. `maxRuns` bounds this. */
      runs: number;
      /** @description The run of the latest slot that fired. */
      lastTriggerId: string | null;
      /** Format: date-time */
      createdAt: string;
      /**
       * Format: date-time
       * @description When it was last changed.
       */
      updatedAt: string;
      /** @description With single spaces, and in one letter case. */
      cron: string | null;
      /**
       * @description Left out if none was given or needed.
       * @enum {string}
       */
      dialect?: 'debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws';
      timezone: string | null;
      everySeconds: number | null;
      startAt: string | null;
      endAt: string | null;
      maxRuns: number | null;
      /** @enum {string} */
      overlap: 'allow' | 'skip' | 'queue';
      /** @enum {string} */
      catchUp: 'latest' | 'all' | 'skip';
      /** @description Left out unless it is global. */
      regions?: string[];
      jitterSeconds: number;
      /** @description The label of the file for `apply` that it belongs to. */
      owner?: string;
      /** @description Of the run that ended last, or null if none has. Only reads have it, and only if history answers. */
      lastResult?: {
        triggerId: string;
        /** @enum {string} */
        status: 'delivered' | 'failed' | 'expired';
        /** Format: date-time */
        at: string;
        error: string | null;
      } | null;
      /** @description Runs that have failed or expired since one was delivered. */
      failuresInARow?: number;
      /** @description Null unless it is a webhook, as are the next three. */
      callbackUrl: string | null;
      method: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Each value is masked. */
      headers: {
        [key: string]: string;
      } | null;
      bodyFormat: ('envelope' | 'raw') | null;
      /** @description Null for any other target. Each header value is masked. */
      kafka: {
        topic: string;
        /** @description Null if there is none, or it was given as bytes. */
        key: string | null;
        /** @description The key, if it was given as bytes. */
        keyBase64?: string;
        /** @description Left out unless one was chosen. */
        partition?: number;
        /**
         * @description Left out if it is the default.
         * @enum {string}
         */
        partitioner?: 'murmur2' | 'crc32';
        /** @description Each name once, in whichever form they were given. */
        headers: {
          [key: string]: string;
        };
        /** @description The headers in order, if they were given as a list. */
        headerList?: {
          name: string;
          value?: string | null;
          valueBase64?: string;
        }[];
      } | null;
      /** @description Left out for any other target. Each attribute value is masked. */
      sqs?: {
        queueUrl: string;
        groupId: string | null;
        attributes: {
          [key: string]: string;
        };
      };
      /**
       * @description Left out for any other target.
       * @constant
       */
      pull?: true;
      /** @description Left out unless the webhook names one. */
      credential?: string;
      timeoutSeconds: number;
      expiresAfterSeconds: number | null;
      queue: string;
      priority: number;
      retry: {
        maxAttempts: number;
        backoffSeconds: number[];
        jitter: number;
      };
      tags: string[];
      /** @description The registered bytes. Left out if there were none. */
      payload?: unknown;
      /** @description In place of `payload`, if it was given so. */
      payloadText?: string;
      /** @description In place of `payload`, if it was given so. */
      payloadBase64?: string;
      /** @description Only in the answer to a PUT, and only if there are any. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description A page of schedules, in the order of their names. */
    ScheduleList: {
      items: components['schemas']['Schedule'][];
      /** @description Null after the last page. */
      nextCursor: string | null;
    };
    /** @description Where a schedule stands. */
    ScheduleState: {
      name: string;
      /**
       * @description `finished`: it has no slots or runs left.
       * @enum {string}
       */
      status: 'active' | 'paused' | 'finished';
      /** @description When the upcoming run is due, with its jitter. Null while there is none. */
      nextRunAt: string | null;
      /** @description The upcoming run, an ordinary trigger. */
      nextTriggerId: string | null;
    };
    /** @description A schedule that is gone, and what became of its unfinished runs. */
    ScheduleDeleted: {
      /** @description Triggers that this call ended. No attempt of theirs starts. */
      cancelled: number;
      /** @description Triggers whose current attempt may still arrive, and is the last. */
      inFlight: number;
      name: string;
      /** @constant */
      status: 'deleted';
    };
    /** @description Schedules that are accepted or refused one by one. */
    ScheduleBatchRequest: {
      schedules: components['schemas']['ScheduleItem'][];
    };
    /** @description A schedule in a batch. Give one of `cron` and `everySeconds`, and one of `callbackUrl`, `kafka`, `sqs` and `pull`. */
    ScheduleItem: {
      /** @description Any text of up to 200 characters. */
      name: string;
      cron?: string | null;
      /** @description The system whose rules `cron` is read by. Without it they are those of `debian`. */
      dialect?: ('debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws') | null;
      /**
       * @description The IANA zone whose clocks `cron` follows.
       * @default UTC
       */
      timezone?: string | null;
      /** @description A fixed time between slots, whatever the clocks do. */
      everySeconds?: number | null;
      /** @description No slot lies before this time, at most 10 years ahead. */
      startAt?: Time | null;
      /** @description No slot lies after this time. */
      endAt?: Time | null;
      /** @description The schedule ends after this many runs. */
      maxRuns?: number | null;
      /**
       * @description What a slot does while an earlier run has not ended.
       * @default allow
       */
      overlap?: ('allow' | 'skip' | 'queue') | null;
      /**
       * @description Which of the slots that were missed in an outage still run.
       * @default latest
       */
      catchUp?: ('latest' | 'all' | 'skip') | null;
      /** @description The label of the file for `apply` that it belongs to. */
      owner?: string | null;
      /** @description Makes it global. The first of these regions that is up runs it. */
      regions?: string[] | null;
      /** @description The http or https URL to call, without credentials. */
      callbackUrl?: string | null;
      kafka?: components['schemas']['KafkaTarget'] | null;
      sqs?: components['schemas']['SqsTarget'] | null;
      /** @description It waits in its `queue` until a worker pulls it. */
      pull?: boolean | null;
      /** @description Any JSON value within the caller's limit (65536 bytes by default), delivered unchanged. */
      payload?: unknown;
      /** @description In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`. */
      payloadText?: string | null;
      /** @description In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`. */
      payloadBase64?: string | null;
      /**
       * @description GET sends no body, so it takes no payload.
       * @default POST
       */
      method?: ('POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET') | null;
      /** @description Sent with each attempt: up to 50, of 16384 bytes in all. Reads mask the values. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /**
       * @description `envelope` wraps the payload with the trigger id. `raw` sends it alone, and is the only format of `payloadText` and `payloadBase64`.
       * @default envelope
       */
      bodyFormat?: ('envelope' | 'raw') | null;
      /** @description One of the caller's credentials, which is looked up at each attempt. */
      credential?: string | null;
      retry?: components['schemas']['Retry'] | null;
      /**
       * @description The time allowed for one attempt. A pulled trigger has its worker's lease instead.
       * @default 15
       */
      timeoutSeconds?: number | null;
      /** @description No attempt starts later than this after `fireAt`. The trigger ends as `expired`. */
      expiresAfterSeconds?: number | null;
      /** @description Puts each run off by a random wait of up to this. It replaces the caller's setting. */
      jitterSeconds?: number | null;
      /**
       * @description The queue whose rate, concurrency and pause apply.
       * @default default
       */
      queue?: string | null;
      /**
       * @description Higher goes first among a queue's due triggers.
       * @default 0
       */
      priority?: number | null;
      /** @description Up to 10 names to cancel by, of up to 200 characters each. A repeat counts once. */
      tags?: string[] | null;
    };
    /** @description One result for each item, in the same order. */
    ScheduleBatchResponse: {
      results: (
        | components['schemas']['ScheduleAccepted']
        | components['schemas']['ScheduleUndecided']
        | components['schemas']['BatchFailed']
      )[];
    };
    /** @description An item of a batch that is in force. */
    ScheduleAccepted: {
      name: string;
      /**
       * @description `finished`: it has no slots or runs left.
       * @enum {string}
       */
      status: 'active' | 'paused' | 'finished';
      /** @description When the upcoming run is due, with its jitter. Null while there is none. */
      nextRunAt: string | null;
      /** @description The upcoming run, an ordinary trigger. */
      nextTriggerId: string | null;
      /**
       * @description What the item would get if sent alone.
       * @enum {number}
       */
      httpStatus: 200 | 201;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description An item of a batch that takes effect once the cluster gets to it. */
    ScheduleUndecided: {
      /**
       * @description The request is in the log, but its result was not known in time.
       * @constant
       */
      outcome: 'undecided';
      /** @description The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region. */
      region?: string;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
      /** @constant */
      httpStatus: 202;
      name: string;
    };
    /** @description A stretch of the past whose slots are to run. */
    BackfillRequest: {
      /** @description The first slot is at or after this time. */
      from: Time;
      /** @description The last slot is at or before this time. */
      to: Time;
    };
    /** @description What a backfill came to. */
    Backfilled: {
      /** @description How many runs were registered: one for each slot. */
      runs: number;
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description A cron expression to try. */
    CronPreviewRequest: {
      /** @description Debian's five fields, or six with the second first, or `@daily` and its kin. With `dialect`, a line of that system. */
      cron: string;
      /** @description The system whose rules `cron` is read by. Without it they are those of `debian`. */
      dialect?: ('debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws') | null;
      /**
       * @description The IANA zone whose clocks `cron` follows.
       * @default UTC
       */
      timezone?: string | null;
      /** @description The runs are strictly after this time. By default, now. */
      after?: Time | null;
      /**
       * @description How many runs to give.
       * @default 5
       */
      count?: number | null;
    };
    /** @description When a cron expression would run, earliest first. */
    CronPreview: {
      runs: string[];
      /** @description Left out if there are none. */
      warnings?: components['schemas']['Warning'][];
    };
    /** @description A queue's limits, which hold across the cluster. */
    QueueRequest: {
      /** @description If given, it must be the name in the path. */
      name?: string | null;
      /** @description Attempts started each second. It may be a fraction. */
      ratePerSecond?: number | null;
      /** @description Attempts under way at once. */
      concurrency?: number | null;
      /** @description Due triggers wait, and can still be cancelled. */
      paused?: boolean | null;
    };
    /** @description One of a caller's queues. */
    Queue: {
      name: string;
      /** @description Null is no limit. */
      ratePerSecond: number | null;
      /** @description Null is no limit. */
      concurrency: number | null;
      paused: boolean;
      /** @description In a list with `withWork=true`. It comes from history. */
      work?: {
        /** @description Due or not. */
        pending: number;
        /** @description Pending triggers that are due. */
        backlog: number;
        inFlight: number;
        deadLetters: number;
        oldestDueAt: string | null;
      };
    };
    /** @description A caller's configured queues. */
    QueueList: {
      items: components['schemas']['Queue'][];
    };
    /** @description What a worker asks for. The body may be left out. */
    PullRequest: {
      /**
       * @description The most triggers to take.
       * @default 1
       */
      max?: number | null;
      /**
       * @description How long to wait if none is due.
       * @default 0
       */
      waitSeconds?: number | null;
      /**
       * @description How long the worker has them, unless it extends that.
       * @default 30
       */
      leaseSeconds?: number | null;
      /**
       * @description Gives a JSON payload as `payloadText`, so that no parser changes its bytes.
       * @default false
       */
      jsonAsText?: boolean | null;
    };
    /** @description What was due. It is empty if nothing came in time. */
    Pulled: {
      items: components['schemas']['PulledTrigger'][];
    };
    /** @description A trigger that a worker has under a lease. */
    PulledTrigger: {
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /** @description Names this lease in an ack, a nack, a release or an extend. */
      receipt: string;
      /** @description Counts from 1. */
      attempt: number;
      /**
       * Format: date-time
       * @description No attempt starts before this time. It includes any jitter.
       */
      fireAt: string;
      /** @description The caller's own name for the trigger. */
      key: string | null;
      /** Format: date-time */
      leaseUntil: string;
      /** @description The name of the schedule that it is a run of. */
      schedule: string | null;
      /** @description A run's time in its schedule, without jitter or delay. */
      slotAt: string | null;
      /** @description The W3C trace context that it was registered in. */
      traceparent: string | null;
      /** @description The vendors' part of that context, if it had one. */
      tracestate?: string;
      /** @description The registered bytes. Left out if there were none. */
      payload?: unknown;
      /** @description In place of `payload`, if it was given so. */
      payloadText?: string;
      /** @description In place of `payload`, if it was given so. */
      payloadBase64?: string;
    };
    /** @description Jobs that are done. */
    AckRequest: {
      receipts: string[];
    };
    /** @description Jobs that failed. Each spends an attempt. */
    NackRequest: {
      receipts: string[];
      /** @description Why they failed. The first 200 characters are kept. */
      error?: string | null;
      /** @description In place of the wait that the retry policy gives. */
      delaySeconds?: number | null;
      /**
       * @description Dead-letters them, whatever attempts are left.
       * @default false
       */
      final?: boolean | null;
    };
    /** @description Jobs to give back, with no attempt spent. */
    ReleaseRequest: {
      receipts: string[];
      /**
       * @description Before they are due again.
       * @default 0
       */
      delaySeconds?: number | null;
    };
    /** @description Jobs that are still being worked on. */
    ExtendRequest: {
      receipts: string[];
      /** @description From now. A lease is never shortened. */
      leaseSeconds: number;
    };
    /** @description One result for each receipt, in the same order. */
    ReceiptResults: {
      results: (components['schemas']['ReceiptAccepted'] | components['schemas']['BatchFailed'])[];
    };
    /** @description A receipt that was taken. */
    ReceiptAccepted: {
      /** @enum {number} */
      httpStatus: 200 | 202;
      /** @description `trg_` and 28 letters and digits. */
      triggerId: string;
      /**
       * @description With 200: the trigger's status now.
       * @enum {string}
       */
      status?: 'pending' | 'in_flight' | 'delivered' | 'failed' | 'cancelled' | 'expired';
      /**
       * Format: date-time
       * @description After an extend.
       */
      leaseUntil?: string;
      /** @description After an extend: whether the worker should stop, and then nack or release. */
      cancelRequested?: boolean;
      /**
       * @description With 202: it is in the log, and counts if the lease was still open.
       * @constant
       */
      outcome?: 'undecided';
    };
    /** @description A secret that webhooks name. Give one of `oauth2`, `headers` and `certificate`. */
    CredentialRequest: {
      /** @description If given, it must be the name in the path. */
      name?: string | null;
      /** @description Where it may be sent. Each is written as an entry of `allowedUrls` is. */
      urls: string[];
      /** @description Gets a bearer token by the client credentials grant. */
      oauth2?: {
        /** @description It must be within the caller's `allowedUrls`. */
        tokenUrl: string;
        clientId: string;
        clientSecret: string;
        /** @description Several are parted by spaces. */
        scope?: string | null;
        audience?: string | null;
        /**
         * @description Whether the id and secret go in `Authorization`, or in the form.
         * @default basic
         */
        clientAuth?: ('basic' | 'body') | null;
      } | null;
      /** @description They replace a trigger's own headers of the same names. */
      headers?: {
        [key: string]: string | null;
      } | null;
      /** @description A TLS client certificate. */
      certificate?: {
        /** @description The certificate, and then any intermediate ones. */
        cert: string;
        /** @description Its private key, not encrypted. */
        key: string;
      } | null;
    };
    /** @description A credential. Its secret is never shown. */
    Credential: {
      name: string;
      /** @enum {string} */
      type: 'oauth2' | 'headers' | 'certificate';
      urls: string[];
      /** Format: date-time */
      updatedAt: string;
    };
    /** @description A caller's credentials. */
    CredentialList: {
      items: components['schemas']['Credential'][];
    };
    /** @description A credential that is no longer sent. */
    CredentialDeleted: {
      name: string;
      /** @constant */
      status: 'deleted';
    };
    /** @description What a caller may call, and how much. */
    CallerRequest: {
      /** @description If given, it must be the id in the path. */
      id?: string | null;
      /**
       * @description Each allows one origin, or its subdomains with `*.`, and the paths under its own.
       * @default []
       */
      allowedUrls?: string[] | null;
      /**
       * @description The Kafka topics that triggers may name as their target. A name may end in `*`.
       * @default []
       */
      allowedTopics?: string[] | null;
      /**
       * @description The SQS queues that triggers may name, written as `allowedUrls` are.
       * @default []
       */
      allowedQueueUrls?: string[] | null;
      /**
       * @description Lets whoever may write to the `requests` topic act as this caller.
       * @default false
       */
      kafkaIntake?: boolean | null;
      /**
       * @description Up to 10 topics whose records are requests of this caller alone.
       * @default []
       */
      intakeTopics?: string[] | null;
      /**
       * @description Publishes the events of this caller's triggers to the `outcomes` topic.
       * @default false
       */
      outcomes?: boolean | null;
      /**
       * @description Allows private and loopback addresses. Link-local ones are never allowed.
       * @default false
       */
      allowPrivateNetworks?: boolean | null;
      /**
       * @description Allows loopback addresses without the other private ones.
       * @default false
       */
      allowLoopback?: boolean | null;
      /**
       * @description The largest payload of a trigger.
       * @default 65536
       */
      maxPayloadBytes?: number | null;
      /** @description Triggers that each API instance accepts in a second. Without it there is no limit. */
      registersPerSecond?: number | null;
      /**
       * @description Calls that each dispatcher has open at once.
       * @default 100
       */
      maxConcurrentCalls?: number | null;
      /**
       * @description For triggers that give no `jitterSeconds` of their own.
       * @default 0
       */
      jitterSeconds?: number | null;
      breaker?: components['schemas']['Breaker'] | null;
    };
    /** @description When to stop calling a destination that keeps failing. */
    Breaker: {
      /**
       * @description It opens when more than this share of the window's attempts failed. At 1 it never does.
       * @default 0.5
       */
      failureRatio?: number | null;
      /**
       * @description How far back attempts count.
       * @default 30
       */
      windowSeconds?: number | null;
      /**
       * @description It stays closed while the window has fewer attempts than this.
       * @default 20
       */
      minAttempts?: number | null;
      /**
       * @description The longest wait between probes, and the longest pause that a Retry-After gets.
       * @default 60
       */
      openSeconds?: number | null;
    };
    /** @description A caller's settings, with the defaults filled in. */
    Caller: {
      id: string;
      allowedUrls: string[];
      allowedTopics: string[];
      /** @description Left out if there are none. */
      allowedQueueUrls?: string[];
      kafkaIntake: boolean;
      intakeTopics: string[];
      outcomes: boolean;
      allowPrivateNetworks: boolean;
      /** @description True if loopback is the only private range allowed. */
      allowLoopback: boolean;
      maxPayloadBytes: number;
      /** @description Null is no limit. */
      registersPerSecond: number | null;
      maxConcurrentCalls: number;
      jitterSeconds: number;
      breaker: {
        failureRatio: number;
        windowSeconds: number;
        minAttempts: number;
        openSeconds: number;
      };
    };
    /** @description Every caller. */
    CallerList: {
      items: components['schemas']['Caller'][];
    };
    /** @description A caller whose keys no longer work. */
    CallerDeleted: {
      id: string;
      /** @constant */
      status: 'deleted';
    };
    /** @description A new API key. The body may be left out. */
    KeyRequest: {
      /** @description Says what the key is for. */
      label?: string | null;
    };
    /** @description A new API key. */
    IssuedKey: {
      /** @description Only its digest is stored. */
      apiKey: string;
      /** @description Names the key in order to revoke it. It is not a secret. */
      keyId: string;
    };
    /** @description A caller's API keys. */
    KeyList: {
      items: {
        /** @description Names the key in order to revoke it. It is not a secret. */
        keyId: string;
        /** Format: date-time */
        createdAt: string;
        label?: string;
      }[];
    };
    /** @description A key that no longer works. */
    RevokedKey: {
      /** @description Names the key in order to revoke it. It is not a secret. */
      keyId: string;
      /** @constant */
      status: 'revoked';
    };
    /** @description How to rotate a signing secret. The body may be left out. */
    RotationRequest: {
      /**
       * @description How long the old secret goes on signing beside the new one.
       * @default 86400
       */
      overlapSeconds?: number | null;
    };
    /** @description The secret that signs a caller's webhooks. */
    SigningSecret: {
      /** @description `whsec_` and base64, as Standard Webhooks has it. */
      signingSecret: string;
    };
    /** @description The stored format, each process's version, and each partition's owner and lag. */
    Cluster: {
      /** @description The stored format that the cluster writes. */
      format: number;
      /** @description Null while Kafka is away, or processes are joining or leaving. */
      processes:
        | {
            /** @description Its advertised URL. Release 0.1.0 does not always tell it. */
            address: string | null;
            /** @description The IP address that Kafka sees it connect from. */
            host: string | null;
            /** @description Its `--zone`, if it was given one. */
            zone: string | null;
            roles: string[];
            /** @description Its release. */
            version: string;
            /** @description The newest stored format that it can read. */
            newestFormat: number;
          }[]
        | null;
      /** @description A field is null if no process answers for it. */
      partitions: {
        partition: number;
        /** @description The URL of the process that decides for it. */
        owner: string | null;
        epoch: number | null;
        /** @description Attempts that have been issued and have not ended. */
        inFlight: number | null;
        /** @description Inbox records that the owner has yet to decide. */
        inboxLag: number | null;
        /** @description Journal records that the dispatchers have yet to take. */
        dispatcherLag: number | null;
        /** @description The URL of the process that keeps its history. */
        auditor: string | null;
        /** @description Journal records that are not in history yet. */
        auditLag: number | null;
        /** @description How far history is behind. */
        auditLagMs: number | null;
      }[];
      /** @description Left out unless the cluster is a region. */
      regions?: {
        name: string;
        /**
         * @description `away` if it has been silent past the time-out, for any partition.
         * @enum {string}
         */
        status: 'here' | 'up' | 'away';
        /** @description It has handed its global schedules over. */
        isStandingDown: boolean;
        /** @description The longest that a partition here has not heard from it. */
        silentMs: number;
      }[];
      /** @description Counted by their regions, and by which of those is active. */
      globalSchedules?: {
        regions: string[];
        /** @description The region that runs them. Null while they change hands. */
        active: string | null;
        schedules: number;
      }[];
    };
    /** @description A cluster that writes the newest format. */
    Upgraded: {
      /** @description The stored format that the cluster writes. */
      format: number;
    };
    /** @description Whether this region leaves its global schedules to the others. */
    RegionDuty: {
      /** @description With true, this region runs a global schedule only if no other of its regions is up. */
      isStandingDown: boolean;
    };
    /** @description An error, in the form of RFC 9457. */
    Problem: {
      /** @description The code, as a URI. */
      type: string;
      /** @description What the code means. */
      title: string;
      /** @description The HTTP status. */
      status: number;
      /** @description A stable name for the kind of problem. */
      code: string;
      /** @description What was wrong, and how to put it right. */
      detail: string;
      /** @description The field, header or query parameter at fault. */
      field?: string;
      /**
       * @description Where a target is not allowed: the rule that refused it.
       * @enum {string}
       */
      rule?:
        | 'allowedUrls'
        | 'privateNetworks'
        | 'linkLocal'
        | 'allowedTopics'
        | 'reservedTopics'
        | 'allowedQueueUrls';
      /** @description With `key_in_use`: the trigger that has the key. */
      triggerId?: string;
      /** @description With `rate_limited`: how long to wait. */
      retryAfterSeconds?: number;
    };
    /** @description Something in an accepted request that is probably a mistake. */
    Warning: {
      /** @description A stable name for the kind of warning. */
      code: string;
      /** @description What looks like a mistake, and how to put it right. */
      detail: string;
    };
    /** @description One of a record's headers. With neither `value` nor `valueBase64`, its value is null. */
    RecordHeader: {
      name: string;
      /** @description The value as text. */
      value?: string | null;
      /** @description The value as bytes, in place of `value`. */
      valueBase64?: string | null;
    };
    registerTriggerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listTriggersQuery: {
      /** @description One of `pending`, `in_flight`, `delivered`, `failed`, `cancelled`, `expired`, `rejected`. */
      status?: string;
      /** @description One of their tags. */
      tag?: string;
      /** @description Their queue. */
      queue?: string;
      /** @description Their callback URL lies within it, by whole path segments. */
      urlPrefix?: string;
      /** @description They were registered at this time or later. */
      acceptedFrom?: Time;
      /** @description They were registered at this time or earlier. */
      acceptedTo?: Time;
      /** @description The schedule that they are runs of. */
      schedule?: string;
      /** @description `fireAt` is this time or later. */
      from?: Time;
      /** @description `fireAt` is this time or earlier. */
      to?: Time;
      /** @description Their key. Every trigger that has had it is listed. */
      key?: string;
      /** @description How their id ends. */
      idSuffix?: string;
      /** @description `asc` or `desc`. The default is `asc`. */
      order?: string;
      /** @description The most items in the page: up to 1000, or 100. */
      limit?: number;
      /** @description The `nextCursor` of the page before, with the same filter and order. */
      cursor?: string;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    registerBatchQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getFingerprintsQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putTriggerByKeyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getTriggerByKeyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    updateTriggerByKeyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    cancelTriggerByKeyQuery: {
      /**
       * @description Also erases the trigger, whatever its status. One in flight goes after its attempt.
       * @default false
       */
      purge?: boolean;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    cancelTagQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getTriggerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    updateTriggerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    cancelTriggerQuery: {
      /**
       * @description Also erases the trigger, whatever its status. One in flight goes after its attempt.
       * @default false
       */
      purge?: boolean;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getTriggerEventsQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    replayTriggerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getStatsQuery: {
      /** @description The window's length, 3600 by default. Give this or `from`. */
      windowSeconds?: number;
      /** @description The window's start. */
      from?: Time;
      /** @description The window's end. The default is now. */
      to?: Time;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listDestinationsQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listDeadLettersQuery: {
      /** @description Where they were bound, as a group has it. */
      destination?: string;
      /** @description Their last attempt's error, as a group has it. */
      error?: string;
      /** @description One of their tags. */
      tag?: string;
      /** @description Their queue. */
      queue?: string;
      /** @description Their callback URL lies within it, by whole path segments. */
      urlPrefix?: string;
      /** @description They were registered at this time or later. */
      acceptedFrom?: Time;
      /** @description They were registered at this time or earlier. */
      acceptedTo?: Time;
      /** @description They failed at this time or later. */
      failedFrom?: Time;
      /** @description They failed at this time or earlier. */
      failedTo?: Time;
      /** @description `asc` or `desc`. The default is `desc`. */
      order?: string;
      /** @description The most items in the page: up to 1000, or 100. */
      limit?: number;
      /** @description The `nextCursor` of the page before, with the same filter and order. */
      cursor?: string;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    groupDeadLettersQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    replayDeadLettersQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getOwnSigningSecretQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    whoamiQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    retargetQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getJobQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    resetBreakerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putNoticesQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getNoticesQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    deleteNoticesQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listAllDeadLettersQuery: {
      /** @description Where they were bound, as a group has it. */
      destination?: string;
      /** @description Their last attempt's error, as a group has it. */
      error?: string;
      /** @description One of their tags. */
      tag?: string;
      /** @description Their queue. */
      queue?: string;
      /** @description Their callback URL lies within it, by whole path segments. */
      urlPrefix?: string;
      /** @description They were registered at this time or later. */
      acceptedFrom?: Time;
      /** @description They were registered at this time or earlier. */
      acceptedTo?: Time;
      /** @description They failed at this time or later. */
      failedFrom?: Time;
      /** @description They failed at this time or earlier. */
      failedTo?: Time;
      /** @description `asc` or `desc`. The default is `desc`. */
      order?: string;
      /** @description The most items in the page: up to 1000, or 100. */
      limit?: number;
      /** @description The `nextCursor` of the page before, with the same filter and order. */
      cursor?: string;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putScheduleQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getScheduleQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    patchScheduleQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    deleteScheduleQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putSchedulesQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listSchedulesQuery: {
      /**
       * @description The most that a page holds. One with large payloads holds fewer.
       * @default 100
       */
      limit?: number;
      /** @description The `nextCursor` of the page before. */
      cursor?: string;
      /** @description How their names start. */
      prefix?: string;
      /** @description One of their tags. */
      tag?: string;
      /** @description `active`, `paused` or `finished`. */
      status?: string;
      /** @description Their callback URL lies within it, by whole path segments. */
      urlPrefix?: string;
      /** @description The label of the file for `apply` that they belong to. */
      owner?: string;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    pauseScheduleQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    resumeScheduleQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    runScheduleQuery: {
      /**
       * @description Refuses the request if its `Idempotency-Key` would be ignored, as it is while the cluster writes stored format 1.
       * @default false
       */
      requireIdempotency?: boolean;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    backfillScheduleQuery: {
      /**
       * @description Refuses the request if its `Idempotency-Key` would be ignored, as it is while the cluster writes stored format 1.
       * @default false
       */
      requireIdempotency?: boolean;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    previewCronQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listQueuesQuery: {
      /** @description With `true`, it also lists the queues that have unfinished triggers or dead letters, and counts those. */
      withWork?: string;
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getQueueQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putQueueQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    patchQueueQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    pullQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    ackQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    nackQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    releaseQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    extendQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listCredentialsQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getCredentialQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putCredentialQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    deleteCredentialQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listCallersQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getCallerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putCallerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    deleteCallerQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    listKeysQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    issueKeyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    revokeKeyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getSigningSecretQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    rotateSigningSecretQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    getClusterQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    upgradeClusterQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    putDutyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
    applyQuery: {
      /** @description The region that is to carry out the call, by default the one that is called. */
      region?: string;
    };
  };
  responses: never;
  parameters: never;
  requestBodies: never;
  headers: never;
  pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
