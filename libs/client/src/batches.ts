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
  readonly region?: string;
}

/** A batch goes to one region, so each gets its own. One that is away fails only its triggers. */
export async function sendByRegion<Accepted>(
  transport: Transport,
  triggers: readonly { readonly region?: string | undefined }[],
): Promise<ItemResult<Accepted>[]> {
  const regions = [...new Set(triggers.map(({ region }) => region))];
  const results = new Array<ItemResult<Accepted>>(triggers.length);
  await Promise.all(
    regions.map(async (region) => {
      const places = triggers.flatMap((each, place) => (each.region === region ? place : []));
      const items = triggers.filter((each) => each.region === region);
      const sent = await sendInBatches<Accepted>(transport, 'triggers', items, region);
      for (const [index, result] of sent.entries()) results[places[index] ?? index] = result;
    }),
  );
  return results;
}

/**
 * Sends items that are safe to repeat, in as many calls as they take. If a whole call fails, its
 * items and all after them get that error, so the results of the earlier ones are never lost.
 */
export async function sendInBatches<Accepted>(
  transport: Transport,
  list: 'triggers' | 'schedules',
  items: readonly object[],
  region?: string,
): Promise<ItemResult<Accepted>[]> {
  const results: ItemResult<Accepted>[] = [];
  try {
    for (const batch of batchesOf(items.map(stringify))) {
      const answers = await sendBatch(transport, list, batch, region);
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
  region: string | undefined,
  retries = 0,
): Promise<Answer[]> {
  const body = `{"${list}":[${texts.join(',')}]}`;
  const call = { method: 'POST', path: `${list}/batch`, body, region } as const;
  const reply = await transport.call<{ results: Answer[]; region?: string }>(call);
  const named = reply.region === undefined ? {} : { region: reply.region };
  const results = reply.results.map((answer) => ({ ...answer, ...named }));
  const isOpen = (answer?: Answer): boolean => [202, 503].includes(answer?.httpStatus ?? 0);
  if (retries >= transport.maxRetries || !results.some(isOpen)) return results;

  await backOff(retries);
  const open = texts.filter((_, index) => isOpen(results[index]));
  const again = await sendBatch(transport, list, open, region, retries + 1).catch(
    (): Answer[] => [],
  );
  return results.map((answer) => {
    const later = isOpen(answer) ? again.shift() : undefined;
    return later && later.httpStatus !== 503 ? later : answer;
  });
}

function resultOf<Accepted>({ httpStatus, error, ...accepted }: Answer): ItemResult<Accepted> {
  if (error) return { ok: false, error: errorOf(error) };
  return { ok: true, created: httpStatus !== 200, ...(accepted as Accepted) };
}
