import type { Unreadable } from './foreign';

/** Stands for the records from a reader's position up to where their partition now starts. */
export function deletedUnread(offset: number, startOffset: number): Unreadable {
  const detail = "The topic's retention, or its operator, deleted records before they were read";
  return { type: 'Unreadable', offset, lastOffset: startOffset - 1, reason: 'deleted', detail };
}
