import type { ScheduleView } from '@tocsin/contracts';
import { Fragment, type ReactNode, useState } from 'react';
import { hasStatus, type Parameters, path } from '../../api/client';
import { firstItems, type Page as ListPage } from '../../api/pages';
import { useReadingOnce } from '../../api/reading';
import type { Send } from '../../api/session';
import { Card, Page } from '../../components/page';
import { PAGE_ITEMS } from '../../components/pager';
import { Loaded } from '../../components/states';
import { Time } from '../../components/time';
import { type Listed, TriggerTable } from '../../components/trigger-table';
import { Link, useParameters } from '../../shell/address';
import { ScheduleTable } from '../schedules/schedule-table';

/** An id as lists show it, with or without its start. */
const SHORT_ID = /^(?:trg_)?(?:…|\.{3})?([0-9a-z]{4,28})$/i;

/**
 * Some text may be a key, a tag, the end of an id, a schedule's name, or several of those. A search
 * can read much of history, so it is made once and not kept live.
 */
export function FindPage(): ReactNode {
  const { text = '' } = useParameters();
  const [searches, setSearches] = useState(0);
  const idSuffix = SHORT_ID.exec(text)?.[1]?.toLowerCase();
  const triggers = (title: string, filter: Parameters, search = listed<Listed>): ReactNode => (
    <Found
      {...{ title, search, list: '/triggers', filter: { ...filter, order: 'desc' } }}
      show={(items) => <TriggerTable triggers={items} empty={null} />}
    />
  );
  return (
    <Page
      title={text || 'Find'}
      parent={{ to: '/triggers', name: 'Triggers' }}
      actions={<button onClick={() => setSearches(searches + 1)}>Search again</button>}
    >
      {text !== '' && (
        <Fragment key={searches}>
          {triggers('With this key', { key: text }, withKey)}
          {triggers('With this tag', { tag: text })}
          {idSuffix !== undefined && triggers('With this short id', { idSuffix })}
          <Found
            title="Schedules, by the start of their name"
            list="/schedules"
            filter={{ prefix: text }}
            search={listed<ScheduleView>}
            show={(items) => <ScheduleTable schedules={items} empty={null} />}
          />
        </Fragment>
      )}
    </Page>
  );
}

/** Text that cannot be a key or a tag, such as "..", finds nothing. */
async function listed<Item>(send: Send, list: string, filter: Parameters): Promise<ListPage<Item>> {
  try {
    return await firstItems<Item>(send, { path: list, parameters: filter }, PAGE_ITEMS);
  } catch (error) {
    if (hasStatus(error, 400)) return { items: [], nextCursor: null };
    throw error;
  }
}

/** History has all that have had the key. The latest is also asked for directly, which cannot lag. */
async function withKey(send: Send, list: string, filter: Parameters): Promise<ListPage<Listed>> {
  const key = String(filter.key);
  const [page, latest] = await Promise.all([
    listed<Listed>(send, list, filter),
    send<Listed>({ path: path`/triggers/by-key/${key}` }).catch(() => null),
  ]);
  // A browser drops a path segment of dots, and so another route may have answered.
  if (latest?.body.key !== key) return page;
  const others = page.items.filter(({ triggerId }) => triggerId !== latest.body.triggerId);
  return { ...page, items: [latest.body, ...others] };
}

interface FoundProps<Item> {
  readonly title: string;
  /** The path of the API's list, and of the page that shows it. */
  readonly list: string;
  readonly filter: Parameters;
  readonly search: typeof listed<Item>;
  readonly show: (items: readonly Item[]) => ReactNode;
}

function Found<Item>({ title, list, filter, search, show }: FoundProps<Item>): ReactNode {
  const reading = useReadingOnce([list, filter], (send) => search(send, list, filter));
  const { value, readAt } = reading;
  const aside = value && (
    <>
      <span>
        {value.items.length === 0 ? 'None' : value.items.length} found, as of <Time at={readAt} />
      </span>
      {value.nextCursor !== null && (
        <Link to={list} parameters={filter}>
          There may be more
        </Link>
      )}
    </>
  );
  return (
    <Card title={title} aside={aside}>
      <Loaded reading={reading}>{({ items }) => show(items)}</Loaded>
    </Card>
  );
}
