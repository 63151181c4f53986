import { addToNotice } from '@tocsin/cluster';
import {
  attemptIn,
  destinationOf,
  type Event,
  type Incident,
  type IncidentReport,
  NOTICE_QUEUE,
  type Policies,
  reportOf,
} from '@tocsin/domain';
import { type FrameAt, InboxWriter } from '@tocsin/journal';
import type { Context } from '@tocsin/runtime';
import type { Projection } from './projection';

const INCIDENT_EVENTS: readonly string[] = [
  'TriggerDeadLettered',
  'TriggerExpired',
  'TriggerRejected',
  'RequestRefused',
];
/** With the longest examples, this many still make a small input. */
const REPORTS_PER_INPUT = 20;
const LOG_WITHIN_MS = 5000;

/** Logs each dead letter, and adds what goes wrong to the notices of the callers that want them. */
export class Incidents implements Pick<Projection, 'project'> {
  private readonly writer: InboxWriter;

  constructor(
    private readonly context: Context,
    private readonly callers: Pick<Policies, 'notices'>,
  ) {
    this.writer = new InboxWriter(context, { patienceMs: LOG_WITHIN_MS });
  }

  async project(
    frames: readonly FrameAt[],
    signal: AbortSignal,
    partition: number,
  ): Promise<boolean> {
    const reports = new Map<string, IncidentReport[]>();
    for (const { frame, offset } of frames) {
      if (!frame.eventTypes.some((type) => INCIDENT_EVENTS.includes(type))) continue;
      for (const [caller, incidents] of this.incidentsIn(frame.events())) {
        const settings = this.callers.notices(caller);
        const report =
          settings && reportOf(incidents, settings, frame.at, { partition, offset, at: frame.at });
        if (report) reports.set(caller, [...(reports.get(caller) ?? []), report]);
      }
    }
    await Promise.all(Array.from(reports, ([caller, some]) => this.send(caller, some, signal)));
    return reports.size > 0;
  }

  close(): Promise<void> {
    return this.writer.close(0);
  }

  /** One input at a time, since an owner takes a report only if it is later than the last that it took. */
  private async send(
    caller: string,
    reports: IncidentReport[],
    signal: AbortSignal,
  ): Promise<void> {
    while (reports.length > 0) {
      signal.throwIfAborted();
      const settings = this.callers.notices(caller);
      if (!settings) return;
      const input = {
        type: 'AddToNotice',
        caller,
        settings,
        reports: reports.slice(0, REPORTS_PER_INPUT),
      } as const;
      const offset = await addToNotice(this.writer, this.context, input).logged;
      if (offset !== undefined) reports.splice(0, REPORTS_PER_INPUT);
    }
  }

  private incidentsIn(events: readonly Event[]): Map<string, Incident[]> {
    const byCaller = new Map<string, Incident[]>();
    for (const [index, event] of events.entries()) {
      if (event.type === 'TriggerDeadLettered') this.log(event);
      // A record that became a rejected trigger has both events, and is one incident.
      if (event.type === 'TriggerRejected' && isRefusalOf(event, events[index + 1])) continue;
      const [caller, incident] = incidentOf(event) ?? [];
      if (caller === undefined || !incident) continue;
      if (!byCaller.get(caller)?.push(incident)) byCaller.set(caller, [incident]);
    }
    return byCaller;
  }

  private log({
    triggerId,
    registration,
    attempts,
    failures,
  }: Extract<Event, { type: 'TriggerDeadLettered' }>): void {
    const { caller, queue, delivery } = registration;
    const destination = destinationOf(delivery.target, queue);
    const lastError = failures.at(-1)?.error;
    this.context.logger.warn(
      { caller, triggerId, queue, destination, attempts, lastError },
      'A trigger was dead-lettered',
    );
  }
}

function isRefusalOf(
  { caller, key, reason }: Extract<Event, { type: 'TriggerRejected' }>,
  next: Event | undefined,
): boolean {
  return (
    next?.type === 'RequestRefused' &&
    next.caller === caller &&
    next.key === key &&
    next.reason === reason
  );
}

function incidentOf(event: Event): [caller: string, incident: Incident] | undefined {
  const error = attemptIn(event)?.error ?? null;
  switch (event.type) {
    case 'TriggerDeadLettered': {
      const { caller, queue, delivery } = event.registration;
      if (queue === NOTICE_QUEUE) return undefined;
      const destination = destinationOf(delivery.target, queue);
      return [caller, { kind: 'deadLettered', triggerId: event.triggerId, destination, error }];
    }
    case 'TriggerExpired':
      return [
        event.caller,
        { kind: 'expired', triggerId: event.triggerId, destination: null, error },
      ];
    case 'TriggerRejected':
    case 'RequestRefused':
      return [
        event.caller,
        { kind: 'rejected', triggerId: event.triggerId, destination: null, error: event.reason },
      ];
    default:
      return undefined;
  }
}
