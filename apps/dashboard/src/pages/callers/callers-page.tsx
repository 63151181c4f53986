import type { CallerList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/reading';
import { Page } from '../../components/page';
import { Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { NONE } from '../../components/time';
import { Line } from '../../components/user-text';
import { Link } from '../../shell/address';
import { NoCallers } from '../../shell/caller-gate';
import { numberText } from '../../text/numbers';

export const listOrNone = (names: readonly string[]): ReactNode =>
  names.length === 0 ? NONE : <Line text={names.join(', ')} />;

export function CallersPage(): ReactNode {
  const reading = useRead<CallerList>('/admin/callers');
  return (
    <Page title="Callers">
      <div className="card">
        <Loaded reading={reading}>
          {({ body: { items } }) => (
            <Table
              rows={items}
              keyOf={({ id }) => id}
              empty={<NoCallers />}
              columns={[
                {
                  name: 'Caller',
                  kind: 'wide',
                  cell: ({ id }) => (
                    <Link to={path`/callers/${id}`} parameters={{ caller: id }}>
                      {id}
                    </Link>
                  ),
                },
                { name: 'May call', kind: 'wide', cell: (row) => listOrNone(row.allowedUrls) },
                {
                  name: 'May publish to',
                  kind: 'wide',
                  cell: (row) => listOrNone(row.allowedTopics),
                },
                {
                  name: 'Calls at once',
                  kind: 'number',
                  cell: ({ maxConcurrentCalls }) => numberText(maxConcurrentCalls),
                },
              ]}
            />
          )}
        </Loaded>
      </div>
    </Page>
  );
}
