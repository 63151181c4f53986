import { ANY_TRIGGER, type BulkChange, newFilterCancellation, newRetarget } from '@tocsin/domain';
import { expectBoundsInOrder } from '../audit/query-parser';
import { refusal } from '../problem';
import type { TagCancelled } from '../response.schemas';
import { parseSettings } from '../settings-reader';
import { isGiven } from '../validation';
import {
  breakerResetRequestSchema,
  cancelRequestSchema,
  type Retargeted,
  retargetRequestSchema,
} from './bulk.schemas';

export interface BulkRequest {
  readonly task: BulkChange;
  readonly waits: boolean;
}

/** A tag alone is found by its index, and needs no look at other triggers. */
export function parseBulkCancel(body: Buffer | undefined): BulkRequest | { readonly tag: string } {
  const { dryRun, wait, ...filter } = parseSettings(cancelRequestSchema, body);
  const given = Object.entries(filter).filter(([, value]) => isGiven(value));
  if (given.length === 0) {
    const detail = `tag or another filter is required, since this would cancel every trigger. Give at least one of ${Object.keys(ANY_TRIGGER).join(', ')}.`;
    throw refusal('missing_field', detail, 'tag');
  }
  expectBoundsInOrder(filter);
  const waits = wait ?? true;
  if (given.length === 1 && isGiven(filter.tag) && waits && !dryRun) return { tag: filter.tag };
  return {
    task: newFilterCancellation({ ...ANY_TRIGGER, ...Object.fromEntries(given) }, dryRun ?? false),
    waits,
  };
}

export function parseRetarget(body: Buffer | undefined): BulkRequest {
  const { from, to, dryRun, wait } = parseSettings(retargetRequestSchema, body);
  return { task: newRetarget(from, to, dryRun ?? false), waits: wait ?? true };
}

export function parseBreakerReset(body: Buffer | undefined): string {
  return parseSettings(breakerResetRequestSchema, body).destination;
}

export function countsOf(task: BulkChange): Retargeted | TagCancelled {
  return task.type === 'Retarget'
    ? { triggers: task.triggers, schedules: task.schedules }
    : { cancelled: task.cancelled, inFlight: task.inFlight };
}
