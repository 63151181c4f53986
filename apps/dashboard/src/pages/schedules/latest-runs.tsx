import type { ScheduleView, TriggerList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useReading } from '../../api/reading';
import type { Send } from '../../api/session';
import { Card } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { type Listed, TriggerTable } from '../../components/trigger-table';
import { Link } from '../../shell/address';
import { msOf } from '../../text/time';

const RUNS_SHOWN = 10;
/** Each pause or change cancels the upcoming run, and those would crowd out the runs that took place. */
const STATUSES = ['pending', 'in_flight', 'delivered', 'failed', 'expired'];

async function latestRuns(send: Send, schedule: string): Promise<Listed[]> {
  const pages = await Promise.all(
    STATUSES.map((status) =>
      send<TriggerList>({
        path: '/triggers',
        parameters: { schedule, status, order: 'desc', limit: RUNS_SHOWN + 1 },
      }),
    ),
  );
  // A run that moves on between two of the reads is in both.
  const runs = new Map(
    pages.flatMap(({ body }) => body.items.map((run) => [run.triggerId, run] as const)),
  );
  return [...runs.values()].sort((one, other) => msOf(other.fireAt) - msOf(one.fireAt));
}

export function LatestRuns({ schedule }: { readonly schedule: ScheduleView }): ReactNode {
  const { name, timezone, nextTriggerId } = schedule;
  const reading = useReading(['runs', name], (send) => latestRuns(send, name));
  const allRuns = (
    <Link to="/triggers" parameters={{ schedule: name }}>
      Show all, with the cancelled ones
    </Link>
  );
  return (
    <Card title="Latest runs" aside={allRuns}>
      <Loaded reading={reading}>
        {(runs) => (
          <TriggerTable
            triggers={runs
              .filter(({ triggerId }) => triggerId !== nextTriggerId)
              .slice(0, RUNS_SHOWN)}
            zone={timezone}
            empty={<Empty title="No runs yet" />}
          />
        )}
      </Loaded>
    </Card>
  );
}
