import type { DeadLetterGroupList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { useFilter } from '../../components/filters';
import { Card, Page } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { Relative } from '../../components/time';
import { Line } from '../../components/user-text';
import { Link } from '../../shell/address';
import { numberText } from '../../text/numbers';
import { BulkReplay } from './bulk-replay';
import { DEAD_LETTER_FIELDS } from './dead-letter-filter';
import { LatestDeadLetters } from './latest-dead-letters';

export function DeadLettersPage(): ReactNode {
  const filter = useFilter(DEAD_LETTER_FIELDS);
  const label = Object.keys(filter).length > 0 ? 'Replay these' : 'Replay all';
  return (
    <Page
      title="Dead letters"
      actions={<BulkReplay label={label} filter={filter} className="primary" />}
    >
      <GroupsCard />
      <LatestDeadLetters route="/dead-letters" />
    </Page>
  );
}

function GroupsCard(): ReactNode {
  const reading = useRead<DeadLetterGroupList>('/dead-letters/groups');
  const total = reading.value?.body.total ?? 0;
  return (
    <Card title="By destination and error" aside={total > 0 && `${numberText(total)} in all`}>
      <Loaded reading={reading}>
        {({ body: { items } }) => (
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
        )}
      </Loaded>
    </Card>
  );
}
