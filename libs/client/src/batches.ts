import { errorOf, type Problem, TocsinError } from './errors';
import { stringify } from './json';
import { backOff, type Transport } from './transport';

const MAX_ITEMS = 1000;
/** The service's 8 MiB, less room for what goes around the items. */
const MAX_BYTES = 8 * 1024 * 1024 - 2 * MAX_ITEMS;

/** An item is accepted or refused on its own. `created` is false for a repeat or a replacement. */
export type ItemResult<Accepted> =
  | ({ ok: true; created: boolean; outcome?: 'undecided' } & Accepted)
  | { ok: false; error: TocsinError };

interface Answer {
  readonly httpStatus: number;
  readonly error?: Problem;
}

/**
 * Sends items that are safe to repeat, in as many calls as they take. If a whole call fails, its
 * items and all after them get that error, so the results of the earlier ones are never lost.
 */
export async function sendInBatches<Accepted>(
  transport: Transport,
  list: 'triggers' | 'schedules',
  items: readonly object[],
): Promise<ItemResult<Accepted>[]> {
  const results: ItemResult<Accepted>[] = [];
  try {
    for (const batch of batchesOf(items.map(stringify))) {
      const answers = await sendBatch(transport, list, batch);
      results.push(...answers.map((answer) => resultOf<Accepted>(answer)));
    }
  } catch (error) {
    if (!(error instanceof TocsinError)) throw error;
    while (results.length < items.length) results.push({ ok: false, error });
  }
  return results;
}

function* batchesOf(texts: readonly string[]): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const text of texts) {
    const size = Buffer.byteLength(text);
    if (batch.length === MAX_ITEMS || (batch.length > 0 && bytes + size > MAX_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(text);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** Items that the log did not confirm, or whose result was not known in time, go again. */
async function sendBatch(
  transport: Transport,
  list: string,
  texts: readonly string[],
  retries = 0,
): Promise<Answer[]> {
  const body = `{"${list}":[${texts.join(',')}]}`;
  const call = { method: 'POST', path: `${list}/batch`, body } as const;
  const { results } = await transport.call<{ results: Answer[] }>(call);
  const isOpen = (answer?: Answer): boolean => [202, 503].includes(answer?.httpStatus ?? 0);
  if (retries >= transport.maxRetries || !results.some(isOpen)) return results;

  await backOff(retries);
  const open = texts.filter((_, index) => isOpen(results[index]));
  const again = await sendBatch(transport, list, open, retries + 1).catch((): Answer[] => []);
  return results.map((answer) => {
    const later = isOpen(answer) ? again.shift() : undefined;
    return later && later.httpStatus !== 503 ? later : answer;
  });
}

function resultOf<Accepted>({ httpStatus, error, ...accepted }: Answer): ItemResult<Accepted> {
  if (error) return { ok: false, error: errorOf(error) };
  return { ok: true, created: httpStatus !== 200, ...(accepted as Accepted) };
}
