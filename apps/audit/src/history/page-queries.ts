import {
  callerOf,
  type DeadLetterFilter,
  type Recorded,
  STATUSES,
  type TriggerFilter,
} from '@tocsin/domain';
import { EVERYONE, MAX_PAGE_BYTES, type PagePart, type Queries } from '@tocsin/history';
import { deadLetterFacetFor, meets, triggerFacetFor } from './facets';
import { afterTime } from './keys';
import { type Found, ListReader, type Span, takeMerged } from './list-reader';
import type { PartitionHistory } from './partition-history';
import { decodeRecord } from './revision';
import { tallyIn } from './tallies';
import { callersWithDeadLetters } from './tally-queries';

/** A page looks at this many triggers at most, however few of them meet its filter. */
const MAX_EXAMINED = 5000;
/** With the largest payloads, these are 32 MB. */
const RECORDS_AT_ONCE = 128;
const SMALLEST_STRIDE = 8;

type Histories = readonly PartitionHistory[];
type List = readonly [history: PartitionHistory, caller: string, facet: string];

export async function listTriggers(
  histories: Histories,
  caller: string,
  query: Queries['triggers'],
): Promise<PagePart> {
  const { filter } = query;
  const lists = await Promise.all(
    histories.map(async (history) => {
      const counts = tallyIn((await history.store.get([history.keys.counts(caller)]))[0]);
      return STATUSES.filter(
        (status) => counts[status] && status === (filter.status ?? status),
      ).map((status): List => [history, caller, triggerFacetFor(status, filter)]);
    }),
  );
  return pageOf(lists.flat(), { ...query, from: filter.from, to: filter.to });
}

export async function listDeadLetters(
  histories: Histories,
  caller: string,
  query: Queries['deadLetters'],
): Promise<PagePart> {
  const { filter } = query;
  const lists = await Promise.all(
    histories.map(async (history) => {
      const callers = caller === EVERYONE ? await callersWithDeadLetters(history) : [caller];
      return callers.map((each): List => [history, each, deadLetterFacetFor(filter)]);
    }),
  );
  return pageOf(lists.flat(), { ...query, from: filter.failedFrom, to: filter.failedTo });
}

export async function findRecord(
  [history]: Histories,
  caller: string,
  { triggerId }: Queries['record'],
): Promise<string | null> {
  const value = (await history?.table.load([triggerId]))?.[0]?.value;
  if (!history || !value) return null;
  const { row } = decodeRecord(value);
  if (row.type === 'Alias') return findRecord([history], caller, { triggerId: row.originalId });
  return callerOf(row) === caller ? value.toString('base64') : null;
}

async function pageOf(
  lists: readonly List[],
  query: Span & { limit: number; filter: TriggerFilter & DeadLetterFilter },
): Promise<PagePart> {
  const { limit, order, filter } = query;
  const stride = Math.max(SMALLEST_STRIDE, Math.ceil((2 * limit) / lists.length));
  const readers = lists.map(
    ([history, caller, facet]) =>
      new ListReader(history, history.keys.list(caller, facet), query, stride),
  );
  const items: PagePart['items'][number][] = [];
  let [bytes, examined] = [0, 0];
  let through: string | null = null;

  // It reads one item more than the page needs, to know whether this is the last page.
  while (examined < MAX_EXAMINED) {
    const wanted = Math.min(RECORDS_AT_ONCE, Math.max(limit + 1 - items.length, examined));
    const found = await takeMerged(readers, order, wanted);
    const values = await recordsAt(found);
    for (const { place } of found) {
      const value = values.get(afterTime(place));
      if (value && meets(decodeRecord(value).row as Recorded, filter)) {
        if (items.length >= limit || bytes >= MAX_PAGE_BYTES) return { items, through };
        items.push({ place, record: value.toString('base64') });
        bytes += value.length;
      }
      through = place;
    }
    if (found.length < wanted) return { items, through: null };
    examined += found.length;
  }
  return { items, through };
}

/** Encoded records, by id. */
async function recordsAt(found: readonly Found[]): Promise<Map<string, Buffer | undefined>> {
  const values = new Map<string, Buffer | undefined>();
  const loads = [...new Set(found.map(({ history }) => history))].map(async (history) => {
    const ids = found
      .filter((each) => each.history === history)
      .map(({ place }) => afterTime(place));
    const stored = await history.table.load(ids);
    ids.forEach((id, index) => values.set(id, stored[index]?.value));
  });
  await Promise.all(loads);
  return values;
}
