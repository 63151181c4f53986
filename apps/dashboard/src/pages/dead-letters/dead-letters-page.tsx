import type { DeadLetterGroupList, DeadLetterList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks';
import { Card, Page } from '../../components/page';
import { PAGE_ITEMS, Pager } from '../../components/pager';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { Relative } from '../../components/time';
import { LagNotice, TriggerTable } from '../../components/trigger-table';
import { Line } from '../../components/user-text';
import { Link, useParameters } from '../../shell/address';
import { numberText } from '../../text/numbers';
import { BulkReplay } from './bulk-replay';

export function DeadLettersPage(): ReactNode {
  const { destination, error, tag, queue, cursor } = useParameters();
  const filter = { destination, error, tag, queue };
  const filterText = Object.values(filter).filter(Boolean).join(' · ');
  const list = useRead<DeadLetterList>('/dead-letters', { ...filter, cursor, limit: PAGE_ITEMS });
  const narrowing = filterText !== '' && (
    <>
      <Line text={filterText} /> <Link to="/dead-letters">Show all</Link>
    </>
  );
  return (
    <Page
      title="Dead letters"
      actions={
        <BulkReplay
          label={filterText ? 'Replay these' : 'Replay all'}
          filter={filter}
          className="primary"
        />
      }
    >
      <GroupsCard />
      <Card title="Latest" aside={narrowing}>
        <Loaded reading={list}>
          {({ items, nextCursor }) => (
            <>
              <TriggerTable triggers={items} time="endedAt" empty={<Empty title="None" />} />
              <Pager nextCursor={nextCursor} />
            </>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

function GroupsCard(): ReactNode {
  const reading = useRead<DeadLetterGroupList>('/dead-letters/groups');
  const total = reading.data?.body.total ?? 0;
  return (
    <Card title="By destination and error" aside={total > 0 && `${numberText(total)} in all`}>
      <Loaded reading={reading}>
        {({ items, lagMs }) => (
          <>
            <LagNotice lagMs={lagMs} />
            <Table
              rows={items}
              keyOf={({ destination, error }) => `${destination} ${error}`}
              empty={
                <Empty title="No dead letters">
                  A trigger comes here when it has used up its attempts.
                </Empty>
              }
              columns={[
                {
                  name: 'Destination',
                  kind: 'wide',
                  cell: (row) => <Line text={row.destination} />,
                },
                {
                  name: 'Error',
                  kind: 'wide',
                  cell: ({ destination, error }) => (
                    <Link to="/dead-letters" parameters={{ destination, error }}>
                      <Line text={error} />
                    </Link>
                  ),
                },
                { name: 'Count', kind: 'number', cell: ({ count }) => numberText(count) },
                { name: 'First', cell: ({ firstFailedAt }) => <Relative at={firstFailedAt} /> },
                { name: 'Last', cell: ({ lastFailedAt }) => <Relative at={lastFailedAt} /> },
                {
                  name: 'Actions',
                  kind: 'actions',
                  cell: ({ destination, error }) => (
                    <BulkReplay label="Replay" filter={{ destination, error }} className="small" />
                  ),
                },
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
