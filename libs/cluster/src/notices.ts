import {
  type AddToNotice,
  type Incident,
  NOTICE_QUEUE,
  type NoticeSettings,
  partitionOfRef,
  byKey,
  reportOf,
} from '@tocsin/domain';
import type { InboxWriter, Ticket } from '@tocsin/journal';
import type { Context } from '@tocsin/runtime';

type Place = Pick<Context, 'clock' | 'topics'>;

/** All of a caller's incidents go to one partition, which sums them up. */
export function addToNotice(writer: InboxWriter, { topics }: Place, input: AddToNotice): Ticket {
  return writer.add(
    partitionOfRef(input.caller, byKey(NOTICE_QUEUE), topics.partitionCount),
    input,
  );
}

/** For incidents that are not in the journal. A crash can lose them. */
export function tell(
  writer: InboxWriter,
  place: Place,
  settings: NoticeSettings | undefined,
  caller: string,
  incidents: readonly Incident[],
): void {
  const report =
    settings && reportOf(incidents, settings, Math.max(settings.since, place.clock.now()));
  if (report)
    addToNotice(writer, place, { type: 'AddToNotice', caller, settings, reports: [report] });
}
