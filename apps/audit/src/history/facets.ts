import { URL_PREFIXES } from '@tocsin/destinations';
import {
  type DeadLetterFilter,
  DEFAULT_QUEUE,
  destinationOf,
  type Recorded,
  registrationMeets,
  type Status,
  type Trigger,
  type TriggerFilter,
} from '@tocsin/domain';

/*
 * A facet names one of a caller's lists. A trigger is on a list for its status, and on one for that
 * status with each of its tags, its queue and its schedule. A dead letter is on lists by the time of
 * its failure too. A query reads the narrowest list that it can, and tests the rest of its filter.
 */

export interface Listing {
  readonly facet: string;
  readonly at: number;
}

/** Quoted, so that no value is the beginning of another. */
const facetOf = (kind: string, value: string): string => kind + JSON.stringify(value);

const DEAD = 'dead';

export const statusOf = (row: Recorded): Status =>
  row.type === 'Trigger' ? row.status : 'rejected';

export const errorOf = ({ failures }: Trigger): string => failures.at(-1)?.error ?? '';

export const groupOf = (destination: string, error: string): string =>
  JSON.stringify([destination, error]);

/** The time under which a trigger is on the list for its status. */
export const fireAtOf = (row: Recorded): number =>
  row.type === 'Trigger' ? row.registration.fireAt : row.fireAt;

/** The lists that a trigger is on, besides the one for its status. */
export function otherListingsOf(row: Recorded): Listing[] {
  if (row.type === 'Rejection') return [];
  const { status, statusAt, registration } = row;
  const { fireAt, tags, queue, schedule, delivery } = registration;
  const labels = tags.map((tag) => facetOf(':tag', tag));
  // Most triggers are in the default queue, so a list of them would be the same list again.
  if (queue !== DEFAULT_QUEUE) labels.push(facetOf(':queue', queue));
  if (schedule) labels.push(facetOf(':schedule', schedule.name));
  const listings = labels.map((label) => ({ facet: status + label, at: fireAt }));
  if (status !== 'failed') return listings;

  const destination = destinationOf(delivery.target, queue);
  labels.push('', facetOf(':to', destination), `:group${groupOf(destination, errorOf(row))}`);
  return [...listings, ...labels.map((label) => ({ facet: DEAD + label, at: statusAt }))];
}

function labelFor({ schedule, tag, queue }: TriggerFilter): string {
  if (schedule !== undefined) return facetOf(':schedule', schedule);
  if (tag !== undefined) return facetOf(':tag', tag);
  return queue === undefined || queue === DEFAULT_QUEUE ? '' : facetOf(':queue', queue);
}

export const triggerFacetFor = (status: Status, filter: TriggerFilter): string =>
  status + labelFor(filter);

export function deadLetterFacetFor(filter: DeadLetterFilter): string {
  const { destination, error, tag } = filter;
  if (destination === undefined || tag !== undefined) return DEAD + labelFor(filter);
  if (error === undefined) return DEAD + facetOf(':to', destination);
  return `${DEAD}:group${groupOf(destination, error)}`;
}

/**
 * Tests the rest of a filter. The list in which the trigger was found has settled status and time.
 */
export function meets(row: Recorded, filter: TriggerFilter & DeadLetterFilter): boolean {
  const { key, idSuffix = '', destination, error } = filter;
  const keyFound = row.type === 'Trigger' ? row.registration.key : row.key;
  if (!row.triggerId.endsWith(idSuffix) || (key !== undefined && key !== keyFound)) return false;
  if (row.type === 'Rejection') {
    const { tag, queue, schedule, urlPrefix, acceptedFrom = row.at, acceptedTo = row.at } = filter;
    return (
      (tag ?? queue ?? schedule ?? urlPrefix) === undefined &&
      acceptedFrom <= row.at &&
      row.at <= acceptedTo
    );
  }
  const { registration } = row;
  return (
    registrationMeets(registration, filter, URL_PREFIXES) &&
    (destination === undefined ||
      destinationOf(registration.delivery.target, registration.queue) === destination) &&
    (error === undefined || errorOf(row) === error)
  );
}
