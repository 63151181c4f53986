import type { TriggerEvents, TriggerEventView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/reading';
import type { Tone } from '../../components/badge';
import { Card } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { LagNotice } from '../../components/trigger-table';
import { Block, Line } from '../../components/user-text';
import { countText } from '../../text/numbers';
import { dateTimeText, durationText, exactText } from '../../text/time';

const HEADINGS: Record<TriggerEventView['type'], readonly [string, Tone]> = {
  TriggerRegistered: ['Registered', 'info'],
  TriggerUpdated: ['Changed', 'info'],
  TriggerRejected: ['Rejected', 'bad'],
  TriggerFired: ['Issued', 'plain'],
  LeaseReleased: ['Not tried', 'warn'],
  TriggerDelivered: ['Delivered', 'good'],
  TriggerRetried: ['Failed, to be retried', 'warn'],
  TriggerDeadLettered: ['Dead-lettered', 'bad'],
  TriggerCancelRequested: ['Cancel requested', 'plain'],
  TriggerCancelled: ['Cancelled', 'plain'],
  TriggerExpired: ['Expired', 'warn'],
  TriggerReplayed: ['Replayed', 'info'],
  TriggerImported: ['Imported, without its earlier events', 'plain'],
  TriggerRestored: ['Restored, without its earlier events', 'plain'],
};

export function TimelineCard({ id }: { readonly id: string }): ReactNode {
  const reading = useRead<TriggerEvents>(path`/triggers/${id}/events`);
  const omitted = reading.value?.body.omitted ?? 0;
  return (
    <Card title="Timeline" aside={omitted > 0 && `${countText(omitted, 'event')} left out`}>
      <Loaded reading={reading}>
        {({ body: { items, lagMs } }) => (
          <>
            <LagNotice lagMs={lagMs} />
            {items.length === 0 && <Empty title="It has not reached history yet" />}
            <ol className="timeline">
              {items.map((event, index) => (
                <Step key={index} event={event} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Step({ event }: { readonly event: TriggerEventView }): ReactNode {
  const { type, at, attempt, error, reason, response, change, waitedFor } = event;
  const [heading, tone] = HEADINGS[type];
  const trouble = error ?? reason ?? event.problem?.detail;
  return (
    <li className={tone}>
      <header>
        <strong>{heading}</strong>
        {attempt !== undefined && <span className="muted">attempt {attempt}</span>}
        <time dateTime={at}>{exactText(at)}</time>
      </header>
      <small>{notesOf(event).join(' · ')}</small>
      {change !== undefined && (
        <div>
          <Line text={change} />
        </div>
      )}
      {waitedFor && <div>It had to wait. At the time: {waitedFor.detail}</div>}
      {trouble !== undefined && (
        <p>
          <Line text={trouble} />
        </p>
      )}
      {response && <Block text={response} />}
    </li>
  );
}

function notesOf(event: TriggerEventView): string[] {
  const { fireAt, statusCode, durationMs, latenessMs, nextAttemptAt } = event;
  return [
    fireAt !== undefined && `Fires at ${dateTimeText(fireAt)}`,
    typeof statusCode === 'number' && `HTTP ${statusCode}`,
    durationMs !== undefined && `took ${durationText(durationMs)}`,
    typeof latenessMs === 'number' && `started ${durationText(latenessMs)} late`,
    nextAttemptAt !== undefined && !fireAt && `next attempt at ${dateTimeText(nextAttemptAt)}`,
  ].filter((note) => note !== false);
}
