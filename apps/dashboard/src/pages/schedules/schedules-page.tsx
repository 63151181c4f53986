import type { ScheduleList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { statusChoices } from '../../components/badge';
import { FilterForm, TAG, URL_PREFIX, useFilter } from '../../components/filters';
import { Page } from '../../components/page';
import { PAGE_ITEMS, Pager } from '../../components/pager';
import { Segments } from '../../components/segments';
import { Empty, Loaded } from '../../components/states';
import { setParameters, useParameters } from '../../shell/address';
import { ScheduleTable } from './schedule-table';

const STATUSES = statusChoices(['active', 'paused', 'finished']);
const FIELDS = [{ name: 'prefix', label: 'Name starts with' }, TAG, URL_PREFIX];

const NO_SCHEDULES = (
  <Empty title="No schedules">
    Create one with <code>tocsin schedules put</code>.
  </Empty>
);

export function SchedulesPage(): ReactNode {
  const { status = '', cursor } = useParameters();
  const filter = { ...useFilter(FIELDS), status };
  const isNarrowed = Object.values(filter).some(Boolean);
  const reading = useRead<ScheduleList>('/schedules', { ...filter, cursor, limit: PAGE_ITEMS });
  const choose = (chosen: string): void => setParameters({ status: chosen, cursor: null });
  return (
    <Page title="Schedules">
      <Segments label="Status" chosen={status} choices={STATUSES} onChoose={choose} />
      <FilterForm fields={FIELDS} />
      <div className="card">
        <Loaded reading={reading}>
          {({ body: { items, nextCursor } }) => (
            <>
              <ScheduleTable
                schedules={items}
                empty={
                  isNarrowed ? (
                    <Empty title={nextCursor ? 'None so far' : 'No schedule matches'} />
                  ) : (
                    NO_SCHEDULES
                  )
                }
              />
              <Pager nextCursor={nextCursor} />
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
