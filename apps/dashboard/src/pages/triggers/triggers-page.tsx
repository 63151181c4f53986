import type { TriggerList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { statusChoices } from '../../components/badge';
import { FilterForm, useFilter } from '../../components/filters';
import { Page } from '../../components/page';
import { PAGE_ITEMS, Pager } from '../../components/pager';
import { Segments } from '../../components/segments';
import { Empty, Loaded } from '../../components/states';
import { LagNotice, TriggerTable } from '../../components/trigger-table';
import { setParameters, useParameters } from '../../shell/address';
import { BulkCancel } from './bulk-cancel';
import { JobProgress } from './job-progress';
import { Retarget } from './retarget';
import { STATUS, TRIGGER_FIELDS } from './trigger-filter';

const STATUSES = statusChoices([
  'pending',
  'in_flight',
  'delivered',
  'failed',
  'cancelled',
  'expired',
  'rejected',
]);
const ORDERS = [
  ['desc', 'Latest first'],
  ['asc', 'Earliest first'],
] as const;

export function TriggersPage(): ReactNode {
  const filter = useFilter([STATUS, ...TRIGGER_FIELDS]);
  const { status = '' } = filter;
  // What is pending is read from the soonest on, and the rest from the latest back.
  const { cursor, job, order = status === 'pending' ? 'asc' : 'desc' } = useParameters();
  const reading = useRead<TriggerList>('/triggers', {
    ...filter,
    cursor,
    order,
    limit: PAGE_ITEMS,
  });
  const actions = (
    <>
      <Retarget from={filter.urlPrefix} />
      <BulkCancel filter={filter} />
    </>
  );
  return (
    <Page title="Triggers" actions={actions}>
      {job && <JobProgress jobId={job} />}
      <div className="spread">
        <Segments
          label="Status"
          chosen={status}
          choices={STATUSES}
          onChoose={(chosen) => setParameters({ status: chosen, order: null, cursor: null })}
        />
        <Segments
          label="Order"
          chosen={order}
          choices={ORDERS}
          onChoose={(chosen) => setParameters({ order: chosen, cursor: null })}
        />
      </div>
      <FilterForm fields={TRIGGER_FIELDS} />
      <div className="card">
        <Loaded reading={reading}>
          {({ body: { items, nextCursor, lagMs } }) => (
            <>
              <LagNotice lagMs={lagMs} />
              <TriggerTable
                triggers={items}
                empty={<Empty title={nextCursor ? 'None so far' : 'No trigger matches'} />}
              />
              <Pager nextCursor={nextCursor} />
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
