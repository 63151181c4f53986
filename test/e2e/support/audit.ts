import type { Stats, TriggerEventView } from '@tocsin/contracts';
import type { Reply } from '../../support/api-client';
import type { Caller } from './caller';
import { until } from './until';

/** Reads an audit route, once some process answers for every partition. */
export async function audited(api: Caller, path: string): Promise<Reply['json']> {
  const { status, text, json } = await api.decided(() => api.call('GET', path));
  if (status !== 200) throw new Error(`Expected 200 for ${path}, but found ${status}: ${text}`);
  return json;
}

/** Resolves once history has these counts. */
export function counted(api: Caller, counts: Partial<Stats['counts']>): Promise<Stats> {
  return until(
    async () => (await audited(api, '/v1/stats')) as Stats,
    (stats) =>
      Object.entries(counts).every(
        ([status, count]) => stats.counts[status as keyof typeof counts] === count,
      ),
  );
}

export async function eventsOf(api: Caller, triggerId: string): Promise<TriggerEventView[]> {
  return (await audited(api, `/v1/triggers/${triggerId}/events`)).items as TriggerEventView[];
}

/** The ids on every page of a list whose path has a query already. */
export async function listedIds(api: Caller, path: string): Promise<string[]> {
  const ids: string[] = [];
  for (let cursor: unknown = ''; typeof cursor === 'string';) {
    const { items, nextCursor } = await audited(api, `${path}&cursor=${cursor}`);
    ids.push(...(items as { triggerId: string }[]).map(({ triggerId }) => triggerId));
    cursor = nextCursor;
  }
  return ids;
}
