import type { DeadLetterList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { FilterForm, useFilter } from '../../components/filters';
import { Card } from '../../components/page';
import { PAGE_ITEMS, Pager } from '../../components/pager';
import { Empty, Loaded } from '../../components/states';
import { LagNotice, TriggerTable } from '../../components/trigger-table';
import { Link, useOwnPath, useParameters } from '../../shell/address';
import { DEAD_LETTER_FIELDS } from './dead-letter-filter';

export function LatestDeadLetters({ route }: { readonly route: string }): ReactNode {
  const filter = useFilter(DEAD_LETTER_FIELDS);
  const { cursor } = useParameters();
  const reading = useRead<DeadLetterList>(route, { ...filter, cursor, limit: PAGE_ITEMS });
  const showAll = <Link to={useOwnPath()}>Show all</Link>;
  return (
    <>
      <FilterForm fields={DEAD_LETTER_FIELDS} />
      <Card title="Latest" aside={Object.keys(filter).length > 0 && showAll}>
        <Loaded reading={reading}>
          {({ body: { items, nextCursor, lagMs } }) => (
            <>
              <LagNotice lagMs={lagMs} />
              <TriggerTable
                triggers={items}
                time="endedAt"
                empty={<Empty title={nextCursor ? 'None so far' : 'None'} />}
              />
              <Pager nextCursor={nextCursor} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
