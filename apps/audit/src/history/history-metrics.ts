import { STATUSES } from '@tocsin/domain';
import type { HistoryAnswer, Parts } from '@tocsin/history';
import {
  gauge,
  labelled,
  type Labels,
  MAX_QUEUES_LABELLED,
  type Metric,
  OTHER_QUEUES,
  type Sample,
} from '@tocsin/telemetry';
import type { HistoryFollower } from './history-follower';

/** Of the partitions that this process answers for, so that a sum over processes counts each once. */
export function historyMetrics(
  followers: readonly HistoryFollower[],
  answer: HistoryAnswer<'statistics'> | undefined,
): Metric[] {
  const counts = STATUSES.map((status) => [status, answer?.part.counts[status] ?? 0] as const);
  return [
    gauge(
      'tocsin_triggers',
      'Triggers in history, by status. The failed ones are dead letters.',
      labelled('status', Object.fromEntries(counts)),
    ),
    gauge(
      'tocsin_triggers_overdue',
      'Pending triggers that were due before this minute.',
      answer?.part.overdue ?? 0,
    ),
    gauge(
      'tocsin_history_lag_seconds',
      'How far the history of its slowest partition is behind the journal.',
      Math.max(0, ...(answer?.lags ?? []).map(({ lagMs }) => lagMs / 1000)),
      'max',
    ),
    gauge(
      'tocsin_history_rebuilding_records',
      'Journal records to read before history can answer for every partition.',
      followers.reduce((sum, each) => sum + (each.isComplete ? 0 : each.lagRecords), 0),
    ),
  ];
}

/** The queues come with the longest overdue first, and those keep their names. */
export function queueMetric(queues: Parts['queues']): Metric {
  const samplesOf = (names: Labels, some: Parts['queues']): Sample[] =>
    Object.entries({
      pending: 'pending',
      due: 'backlog',
      in_flight: 'inFlight',
      failed: 'deadLetters',
    } as const).map(([state, field]) => ({
      labels: { ...names, state },
      value: some.reduce((sum, each) => sum + each[field], 0),
    }));
  const named = queues.slice(0, MAX_QUEUES_LABELLED).flatMap((each) => {
    const [caller = '', queue = ''] = each.destination.split(' ');
    return samplesOf({ caller, queue }, [each]);
  });
  return gauge(
    'tocsin_queue_triggers',
    'Triggers by caller and queue. The due ones are among the pending.',
    [...named, ...samplesOf(OTHER_QUEUES, queues.slice(MAX_QUEUES_LABELLED))],
  );
}
