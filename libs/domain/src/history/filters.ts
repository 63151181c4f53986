export const STATUSES = [
  'pending',
  'in_flight',
  'delivered',
  'failed',
  'cancelled',
  'expired',
  'rejected',
] as const;
export type Status = (typeof STATUSES)[number];

/** What the lists of triggers and of dead letters can both be narrowed by. */
interface SharedFilter {
  readonly tag?: string;
  readonly queue?: string;
  /** Written as an entry of `allowedUrls` is. */
  readonly urlPrefix?: string;
  /** Bounds on `acceptedAt`. Both are inclusive. */
  readonly acceptedFrom?: number;
  readonly acceptedTo?: number;
}

export interface TriggerFilter extends SharedFilter {
  readonly status?: Status;
  readonly schedule?: string;
  readonly key?: string;
  /** How their ids end. */
  readonly idSuffix?: string;
  /** Bounds on `fireAt`. Both are inclusive. */
  readonly from?: number;
  readonly to?: number;
}

export interface DeadLetterFilter extends SharedFilter {
  /** As `destinationOf` spells it. */
  readonly destination?: string;
  /** As a `DeadLetterGroup` spells it. */
  readonly error?: string;
  /** Bounds on the time of failure. Both are inclusive. */
  readonly failedFrom?: number;
  readonly failedTo?: number;
}

export const MAX_PAGE_ITEMS = 1000;

export interface PageQuery {
  /** From 1 to `MAX_PAGE_ITEMS`. */
  readonly limit: number;
  readonly cursor: string | null;
  readonly order: 'asc' | 'desc';
}

/** A filter that few triggers meet, or large payloads, can make a page short, or even empty. */
export interface Page<Item> {
  readonly items: readonly Item[];
  /** Null on the last page, and only there. */
  readonly nextCursor: string | null;
}
