import type { QueueList, QueueView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { Badge } from '../../components/badge';
import { DestinationsCard } from '../../components/destinations-card';
import { Card, Page } from '../../components/page';
import { QueueLink } from '../../components/run-cards';
import { Loaded } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { NONE, Relative } from '../../components/time';
import { numberText } from '../../text/numbers';
import { Limits, QueueActions } from './queue-actions';

const UNSET = { ratePerSecond: null, concurrency: null, paused: false };
const NO_LIMIT = <span className="muted">No limit</span>;

const counted = (
  name: string,
  count: 'backlog' | 'pending' | 'inFlight' | 'deadLetters',
): Column<QueueView> => ({
  name,
  kind: 'number',
  cell: ({ work }) => (work ? numberText(work[count]) : NONE),
});

const COLUMNS: Column<QueueView>[] = [
  { name: 'Queue', kind: 'wide', cell: ({ name }) => <QueueLink queue={name} /> },
  { name: 'Status', cell: ({ paused }) => <Badge status={paused ? 'paused' : 'active'} /> },
  { name: 'Oldest due', cell: ({ work }) => <Relative at={work?.oldestDueAt ?? null} /> },
  counted('Due', 'backlog'),
  counted('Pending', 'pending'),
  counted('In flight', 'inFlight'),
  counted('Dead letters', 'deadLetters'),
  { name: 'Each second', kind: 'number', cell: (row) => row.ratePerSecond ?? NO_LIMIT },
  { name: 'At once', kind: 'number', cell: (row) => row.concurrency ?? NO_LIMIT },
  { name: 'Actions', kind: 'actions', cell: (queue) => <QueueActions queue={queue} /> },
];

function merged(configured: readonly QueueView[], busy: readonly QueueView[]): QueueView[] {
  const settings = new Map(configured.map((queue) => [queue.name, queue]));
  const work = new Map(busy.map((queue) => [queue.name, queue.work]));
  const names = [...new Set(['default', ...settings.keys(), ...work.keys()])].sort();
  return names.map((name) => ({ name, ...UNSET, ...settings.get(name), work: work.get(name) }));
}

export function QueuesPage(): ReactNode {
  // The counts come from history. They are read apart, so that a queue can be paused while it is away.
  const configured = useRead<QueueList>('/queues');
  const busy = useRead<QueueList>('/queues', { withWork: 'true' });
  return (
    <Page title="Queues" actions={<Limits label="Limit a queue" />}>
      <Card title="Queues" aside="Limits hold across the cluster">
        <Loaded reading={configured}>
          {({ body: { items } }) => (
            <>
              <Table
                rows={merged(items, busy.value?.body.items ?? [])}
                keyOf={({ name }) => name}
                empty={null}
                columns={COLUMNS}
              />
              {!configured.isOverdue && !configured.error && (
                <Loaded reading={busy}>{() => null}</Loaded>
              )}
            </>
          )}
        </Loaded>
      </Card>
      <DestinationsCard />
    </Page>
  );
}
