import { type Problem, problemOf } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { LeaseRef } from '@tocsin/domain';

/** No id or name has it. */
const SEPARATOR = '~';

export interface Receipt extends LeaseRef {
  readonly queue: string;
  readonly leasedAt: number;
}

const FORGED = problemOf(
  'forged_receipt',
  'This is not a receipt that Tocsin gave out, or it has been changed. Send it exactly as the pull gave it.',
);
const OTHER_CALLER = problemOf(
  'receipt_of_other_caller',
  'This receipt was given to another caller. Use the key that pulled it.',
);

/** A receipt carries all that is needed to report on a lease, so any API instance can take it. */
export function writeReceipt(sealer: CallerAdmin['sealer'], receipt: Receipt): string {
  const { triggerId, lease, leasedAt, caller, queue } = receipt;
  const text = [triggerId, lease, leasedAt, caller, queue].join(SEPARATOR);
  return text + SEPARATOR + sealer.sign(text);
}

export function readReceipt(
  sealer: CallerAdmin['sealer'],
  written: string,
  expected: Pick<Receipt, 'caller' | 'queue'>,
): Receipt | Problem {
  const end = written.lastIndexOf(SEPARATOR);
  const text = written.slice(0, end);
  if (!sealer.hasSigned(text, written.slice(end + 1))) return FORGED;
  const [triggerId = '', lease, leasedAt, caller = '', queue = ''] = text.split(SEPARATOR);
  if (caller !== expected.caller) return OTHER_CALLER;
  if (queue !== expected.queue) {
    const detail = `This receipt is for the queue ${queue}. Send it there.`;
    return problemOf('receipt_of_other_queue', detail);
  }
  return { triggerId, lease: Number(lease), leasedAt: Number(leasedAt), caller, queue };
}
