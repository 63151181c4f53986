import type { Call } from './client';
import type { Send } from './session';

/** Each looks at some thousands of rows. */
const MAX_PAGES = 20;

export interface Page<Item> {
  readonly items: readonly Item[];
  readonly nextCursor: string | null;
}

/** The first items of a list. A page may be short or empty when few rows meet its filter. */
export async function firstItems<Item>(send: Send, call: Call, count: number): Promise<Page<Item>> {
  const items: Item[] = [];
  let nextCursor: string | null = null;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const parameters = { ...call.parameters, cursor: nextCursor, limit: count - items.length };
    const page: Page<Item> = (await send<Page<Item>>({ ...call, parameters })).body;
    items.push(...page.items);
    nextCursor = page.nextCursor;
    if (nextCursor === null || items.length >= count) break;
  }
  return { items, nextCursor };
}
