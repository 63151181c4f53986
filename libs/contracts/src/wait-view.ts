import type { WaitCause } from '@tocsin/domain';

const DETAILS: Readonly<Record<WaitCause, string>> = {
  queue_paused: 'Its queue is paused.',
  breaker_open: "Its destination's circuit breaker is open.",
  no_worker: 'No worker of its queue is free to take it.',
  destination_busy:
    "All of the caller's calls to its destination are in use, since the receiver is slow to answer.",
  partition_full: 'Its partition has as many attempts in flight as it may.',
  replay_rate: 'Its replay has a rate, and others are ahead of it.',
  queue_limits: 'Its queue is at its rate or its concurrency.',
  outage: 'Tocsin or Kafka is away.',
  backlog: 'Tocsin is working through the triggers that are ahead of it.',
};

export const waitViewOf = (code: WaitCause): { code: string; detail: string } => ({
  code,
  detail: DETAILS[code],
});
