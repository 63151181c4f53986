import type { Schedule } from './schedules/schedule';
import type { Target } from './targets';
import type { Registration, TriggerStatus } from './trigger';

/** Compares URLs by whole path segments, however they are spelled. */
export interface UrlPrefixes {
  covers(prefix: string, url: string): boolean;
  /** The URL with `to` in place of `from`, or undefined if it is not to be moved. */
  moved(url: string, from: string, to: string): string | undefined;
}

/** Null matches any. Every bound is inclusive. */
export interface CancelFilter {
  readonly status: TriggerStatus | null;
  readonly tag: string | null;
  readonly queue: string | null;
  readonly schedule: string | null;
  readonly urlPrefix: string | null;
  /** Bounds on `fireAt`. */
  readonly from: number | null;
  readonly to: number | null;
  readonly acceptedFrom: number | null;
  readonly acceptedTo: number | null;
}

export const ANY_TRIGGER: CancelFilter = {
  status: null,
  tag: null,
  queue: null,
  schedule: null,
  urlPrefix: null,
  from: null,
  to: null,
  acceptedFrom: null,
  acceptedTo: null,
};

export interface ScheduleFilter {
  /** How its name starts. */
  readonly prefix?: string;
  readonly tag?: string;
  readonly status?: Schedule['progress']['status'];
  readonly urlPrefix?: string;
  readonly owner?: string;
}

type Wanted<Value> = Value | null | undefined;

const is = <Value>(wanted: Wanted<Value>, found: Value): boolean => (wanted ?? found) === found;

const isAmong = (wanted: Wanted<string>, tags: readonly string[]): boolean =>
  !wanted || tags.includes(wanted);

const isBetween = (from: Wanted<number>, to: Wanted<number>, at: number): boolean =>
  (from ?? at) <= at && at <= (to ?? at);

const goesTo = (prefix: Wanted<string>, target: Target, urls: UrlPrefixes): boolean =>
  !prefix || (target.type === 'Webhook' && urls.covers(prefix, target.url));

export function registrationMeets(
  registration: Registration,
  filter: Partial<Omit<CancelFilter, 'status'>>,
  urls: UrlPrefixes,
): boolean {
  return (
    isAmong(filter.tag, registration.tags) &&
    is(filter.queue, registration.queue) &&
    is(filter.schedule, registration.schedule?.name) &&
    isBetween(filter.from, filter.to, registration.fireAt) &&
    isBetween(filter.acceptedFrom, filter.acceptedTo, registration.acceptedAt) &&
    goesTo(filter.urlPrefix, registration.delivery.target, urls)
  );
}

export function scheduleMeets(
  { name, definition, progress }: Schedule,
  filter: ScheduleFilter,
  urls: UrlPrefixes,
): boolean {
  return (
    name.startsWith(filter.prefix ?? '') &&
    isAmong(filter.tag, definition.template.tags) &&
    is(filter.status, progress.status) &&
    is(filter.owner, definition.owner) &&
    goesTo(filter.urlPrefix, definition.template.delivery.target, urls)
  );
}
