import { partitionOf, type TriggerFired } from '@tocsin/domain';
import type { InboxWriter } from '@tocsin/journal';

/** Returns leases that no worker will get. If the log does not take this, they run out by themselves. */
export function handBack(
  writer: InboxWriter,
  partitionCount: number,
  leased: readonly TriggerFired[],
): void {
  for (const { triggerId, lease } of leased) {
    writer.add(partitionOf(triggerId, partitionCount), {
      type: 'HandBack',
      triggerId,
      lease: lease.number,
      reason: 'its worker had stopped waiting',
    });
  }
}
