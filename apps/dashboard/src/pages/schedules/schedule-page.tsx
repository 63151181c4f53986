import type { ScheduleView } from '@tocsin/contracts';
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
import { TriggerLink } from '../../components/trigger-table';
import { Line } from '../../components/user-text';
import { useLastSegment } from '../../shell/address';
import { numberText } from '../../text/numbers';
import { LastResult } from './last-result';
import { LatestRuns } from './latest-runs';
import { Recurrence } from './recurrence';
import { ScheduleActions } from './schedule-actions';

export function SchedulePage(): ReactNode {
  const name = useLastSegment();
  const reading = useRead<ScheduleView>(path`/schedules/${name}`);
  const shown = reading.value?.body;
  return (
    <Page
      title={name}
      parent={{ to: '/schedules', name: 'Schedules' }}
      badge={shown && <Badge status={shown.status} />}
      actions={shown && <ScheduleActions schedule={shown} />}
    >
      <Loaded reading={reading}>
        {({ body: schedule, text }) => (
          <>
            <div className="halves">
              <Timetable schedule={schedule} />
              <div className="stack">
                <DeliveryCard run={schedule} />
                <PayloadCard run={schedule} response={text} />
              </div>
            </div>
            <LatestRuns schedule={schedule} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Timetable({ schedule }: { readonly schedule: ScheduleView }): ReactNode {
  const { nextRuns, nextTriggerId, runs, maxRuns, timezone, lastResult } = schedule;
  const time = (at: string | null): ReactNode =>
    at !== null && <TimeAndRelative at={at} zone={timezone} />;
  const next = nextRuns.map((at) => (
    <div key={at} className="next-run">
      {time(at)}
    </div>
  ));
  return (
    <Card title="Timetable">
      <Facts
        facts={{
          Recurs: <Recurrence schedule={schedule} />,
          Regions: schedule.regions?.join(', '),
          'Last result': <LastResult schedule={schedule} />,
          'Last error': lastResult?.error && <Line text={lastResult.error} />,
          'Next runs': next.length > 0 ? next : 'None',
          'Upcoming run': nextTriggerId !== null && <TriggerLink id={nextTriggerId} />,
          'Slots run': (
            <>
              {numberText(runs) + (maxRuns === null ? '' : ` of ${numberText(maxRuns)}`)}{' '}
              <span className="muted">(a run by hand takes no slot)</span>
            </>
          ),
          Starts: time(schedule.startAt),
          Ends: time(schedule.endAt),
          Overlap: schedule.overlap,
          'Catch-up': schedule.catchUp,
          'Owner label': schedule.owner,
          Changed: <TimeAndRelative at={schedule.updatedAt} />,
        }}
      />
    </Card>
  );
}
