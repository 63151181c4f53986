import type { TriggerList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks';
import { statusText } from '../../components/badge';
import { Field, Form } from '../../components/form';
import { Page } from '../../components/page';
import { PAGE_ITEMS, Pager } from '../../components/pager';
import { Segments } from '../../components/segments';
import { Empty, Loaded } from '../../components/states';
import { LagNotice, TriggerTable } from '../../components/trigger-table';
import { setParameters, useParameters } from '../../shell/address';
import { instantIn, localText, msOf } from '../../text/time';

const STATUSES = [
  'pending',
  'in_flight',
  'delivered',
  'failed',
  'cancelled',
  'expired',
  'rejected',
];
const CHOICES = [
  ['', 'All'],
  ...STATUSES.map((each) => [each, statusText(each)] as const),
] as const;

const typedOf = (at = ''): string => (Number.isNaN(msOf(at)) ? '' : localText(at).slice(0, 19));

export function TriggersPage(): ReactNode {
  const { status = '', tag, queue, schedule, from, to, cursor, order } = useParameters();
  // What is pending is read from the soonest on, and the rest from the latest back.
  const shownOrder = order ?? (status === 'pending' ? 'asc' : 'desc');
  const filter = { tag, queue, schedule, from, to };
  const query = { ...filter, status, cursor, order: shownOrder, limit: PAGE_ITEMS };
  const reading = useRead<TriggerList>('/triggers', query);

  function search(valueOf: (name: string) => string): void {
    const texts = ['tag', 'queue', 'schedule'].map((name) => [name, valueOf(name)] as const);
    const times = { from: instantIn(valueOf('from')), to: instantIn(valueOf('to')) };
    setParameters({
      ...Object.fromEntries(texts),
      ...times,
      order: valueOf('order'),
      cursor: null,
    });
  }

  const choose = (chosen: string): void =>
    setParameters({ status: chosen, order: null, cursor: null });
  return (
    <Page title="Triggers">
      <Segments label="Status" chosen={status} choices={CHOICES} onChoose={choose} />
      <Form key={JSON.stringify([filter, shownOrder])} className="filters" onSubmit={search}>
        <Field label="Tag">
          <input name="tag" defaultValue={tag} />
        </Field>
        <Field label="Queue">
          <input name="queue" defaultValue={queue} />
        </Field>
        <Field label="Schedule">
          <input name="schedule" defaultValue={schedule} />
        </Field>
        <Field label="Fires from">
          <input name="from" type="datetime-local" step={1} defaultValue={typedOf(from)} />
        </Field>
        <Field label="Fires until">
          <input name="to" type="datetime-local" step={1} defaultValue={typedOf(to)} />
        </Field>
        <Field label="Order">
          <select name="order" defaultValue={shownOrder}>
            <option value="desc">Latest first</option>
            <option value="asc">Earliest first</option>
          </select>
        </Field>
        <button className="primary">Search</button>
      </Form>
      <div className="card">
        <Loaded reading={reading}>
          {({ items, nextCursor, lagMs }) => (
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
