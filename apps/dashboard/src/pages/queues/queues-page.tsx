import type { QueueList, QueueView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/hooks';
import { ActionButton, DialogButton } from '../../components/actions';
import { Badge } from '../../components/badge';
import { DestinationsCard } from '../../components/destinations-card';
import { Field, numberOrNull } from '../../components/form';
import { Card, Page } from '../../components/page';
import { QueueLink } from '../../components/run-cards';
import { Loaded } from '../../components/states';
import { Table } from '../../components/table';

const OPEN: QueueView = { name: 'default', ratePerSecond: null, concurrency: null, paused: false };
const NO_LIMIT = <span className="muted">No limit</span>;

const patch = (name: string, body: object) =>
  ({ method: 'PATCH', path: path`/queues/${name}`, body }) as const;

export function QueuesPage(): ReactNode {
  const reading = useRead<QueueList>('/queues');
  return (
    <Page title="Queues" actions={<Limits label="Limit a queue" />}>
      <Card title="Queues" aside="Limits hold across the cluster">
        <Loaded reading={reading}>
          {({ items }) => (
            <Table
              rows={items.some(({ name }) => name === OPEN.name) ? items : [OPEN, ...items]}
              keyOf={({ name }) => name}
              empty={null}
              columns={[
                { name: 'Queue', kind: 'wide', cell: ({ name }) => <QueueLink queue={name} /> },
                {
                  name: 'Status',
                  cell: ({ paused }) => <Badge status={paused ? 'paused' : 'active'} />,
                },
                {
                  name: 'Each second',
                  kind: 'number',
                  cell: (row) => row.ratePerSecond ?? NO_LIMIT,
                },
                { name: 'At once', kind: 'number', cell: (row) => row.concurrency ?? NO_LIMIT },
                { name: 'Actions', kind: 'actions', cell: (queue) => <Actions queue={queue} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <DestinationsCard />
    </Page>
  );
}

function Actions({ queue }: { readonly queue: QueueView }): ReactNode {
  const { name, paused } = queue;
  return (
    <>
      <Limits label="Limits" queue={queue} />
      <ActionButton
        label={paused ? 'Resume' : 'Pause'}
        className="small"
        done={paused ? 'Resumed.' : 'Paused. Its due triggers wait.'}
        call={patch(name, { paused: !paused })}
      />
    </>
  );
}

function Limits({
  label,
  queue,
}: {
  readonly label: string;
  readonly queue?: QueueView;
}): ReactNode {
  return (
    <DialogButton
      label={label}
      className={queue && 'small'}
      title="A queue's limits"
      submit="Save"
      done="Saved."
      callOf={(valueOf) =>
        patch(valueOf('name').trim(), {
          ratePerSecond: numberOrNull(valueOf('rate')),
          concurrency: numberOrNull(valueOf('concurrency')),
        })
      }
    >
      <Field label="Queue">
        <input name="name" required readOnly={!!queue} defaultValue={queue?.name} />
      </Field>
      <Field label="Attempts each second" hint="Leave it empty for no limit.">
        <input
          name="rate"
          type="number"
          min={0}
          step="any"
          defaultValue={queue?.ratePerSecond ?? ''}
        />
      </Field>
      <Field label="Attempts at once" hint="Leave it empty for no limit.">
        <input name="concurrency" type="number" min={1} defaultValue={queue?.concurrency ?? ''} />
      </Field>
    </DialogButton>
  );
}
