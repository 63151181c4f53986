import { nameOfRecord } from '../world/source-topic';
import type { Evidence } from './evidence';
import type { Request } from './requests';

/**
 * Each record makes its change or is refused, once. That a copy changes nothing, that a cancel
 * holds and that a repeat is one are checked as for any request.
 */
export function* sourceRecordsCountOnce({ ledgers, requests, world }: Evidence): Iterable<string> {
  const refusals = new Map(ledgers.map((ledger) => [ledger, [...ledger.refusals]]));
  // A topic that was made again can bring one offset twice to a frame, so those in need choose first.
  const byNeed = requests.toSorted((one, other) => Number(mayPass(one)) - Number(mayPass(other)));
  for (const request of byNeed) {
    const { change, frame, ledger, origin } = request;
    if (!origin) continue;
    if (change) {
      world.count('source record took effect');
      continue;
    }
    const unclaimed = refusals.get(ledger) ?? [];
    const place = unclaimed.findIndex(
      (one) =>
        one.frame === frame && one.partition === origin.partition && one.offset === origin.offset,
    );
    if (place >= 0) {
      unclaimed.splice(place, 1);
      world.count('source record refused');
    } else if (!mayPass(request)) {
      yield `${nameOfRecord(origin)} had no effect, and was not refused`;
    }
  }
  for (const { partition, offset, reason } of [...refusals.values()].flat()) {
    yield `requests[${partition}]@${offset} was refused as ${reason}, though it had been taken`;
  }
}

/** Whether it can rightly lead to neither a change nor a refusal. */
function mayPass({ found, input, named }: Request): boolean {
  if ('registration' in input) return input.registration.idempotency !== null;
  if (input.type === 'CancelTrigger') return named !== undefined || input.purge;
  if (input.type === 'DeleteSchedule') return found !== undefined;
  return input.type === 'CancelTag' || input.type === 'PutSchedule';
}
