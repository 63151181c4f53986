import type { RejectedView, TriggerView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/reading';
import { Badge } from '../../components/badge';
import { Facts } from '../../components/facts';
import { Card, Page } from '../../components/page';
import { PayloadCard } from '../../components/payload-card';
import { DeliveryCard } from '../../components/run-cards';
import { Loaded } from '../../components/states';
import { TimeAndRelative } from '../../components/time';
import { Line } from '../../components/user-text';
import { Link, useLastSegment } from '../../shell/address';
import { TimelineCard } from './timeline-card';
import { TriggerActions } from './trigger-actions';
import { WhyWaiting } from './why-waiting';

export function TriggerPage(): ReactNode {
  const id = useLastSegment();
  const reading = useRead<TriggerView | RejectedView>(path`/triggers/${id}`);
  const shown = reading.value?.body;
  return (
    <Page
      title={id}
      parent={{ to: '/triggers', name: 'Triggers' }}
      badge={shown && <Badge status={shown.status} />}
      actions={shown && shown.status !== 'rejected' && <TriggerActions trigger={shown} />}
    >
      <Loaded reading={reading}>
        {({ body: trigger, text: response }) => (
          <>
            {trigger.status === 'pending' && <WhyWaiting trigger={trigger} />}
            {['failed', 'rejected'].includes(trigger.status) && (
              <p className="notice bad">
                <strong>Last error:</strong> <Line text={trigger.lastError ?? ''} />
              </p>
            )}
            <div className="main-and-side">
              <TimelineCard id={id} />
              {trigger.status !== 'rejected' && (
                <div className="stack">
                  <Summary trigger={trigger} />
                  <DeliveryCard run={trigger} />
                  <PayloadCard run={trigger} response={response} />
                </div>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Summary({ trigger }: { readonly trigger: TriggerView }): ReactNode {
  const { key, schedule, idempotencyKey, traceparent, tracestate } = trigger;
  const time = (at: string | null): ReactNode => at !== null && <TimeAndRelative at={at} />;
  return (
    <Card title="Summary">
      <Facts
        facts={{
          Key: key !== null && <Line text={key} />,
          Schedule: schedule !== null && (
            <Link to={path`/schedules/${schedule}`}>
              <Line text={schedule} />
            </Link>
          ),
          'Fires at': time(trigger.fireAt),
          'Next attempt': trigger.nextAttemptAt !== trigger.fireAt && time(trigger.nextAttemptAt),
          'Leased until': time(trigger.leaseUntil ?? null),
          Ended: time(trigger.endedAt),
          Attempts: `${trigger.attempts} of ${trigger.retry.maxAttempts}`,
          'Idempotency key': idempotencyKey !== null && <Line text={idempotencyKey} />,
          Trace: traceparent !== null && <code>{traceparent}</code>,
          'Trace state': tracestate !== undefined && <Line text={tracestate} />,
        }}
      />
    </Card>
  );
}
