/** 200 bytes as JSON. */
export const PAYLOAD = { note: 'x'.repeat(189) };

const BATCH_SIZE = 1000;
const BATCHES_AT_ONCE = 4;

export const tomorrow = (): number => Date.now() + 24 * 60 * 60 * 1000;

/** Triggers that fall due at even gaps, or with no gap all at once. */
export interface Series {
  readonly count: number;
  readonly startAt: number;
  readonly everyMs: number;
  /** Each is due up to this much later. */
  readonly spreadMs?: number;
  /** Every other one has a key. */
  readonly hasKeys?: boolean;
  /** They go to a worker with an empty handler, and not to the receiver. */
  readonly isForWorkers?: boolean;
}

export const dueAtIn = ({ startAt, everyMs, spreadMs = 0 }: Series, index: number): number =>
  startAt + Math.floor(index * everyMs) + scattered(index, spreadMs);

/** A peer's id for one of a series. */
export const nameIn = ({ startAt }: Series, index: number): string => `${startAt}-${index}`;

export const keyIn = (series: Series, index: number): string | undefined =>
  series.hasKeys && index % 2 === 0 ? nameIn(series, index) : undefined;

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** A whole number below `span`. Those of consecutive indexes lie far apart, and fill it evenly. */
export const scattered = (index: number, span: number): number =>
  Math.floor(((index * GOLDEN_RATIO) % 1) * span);

export async function inBatches(
  count: number,
  send: (indexes: number[]) => Promise<unknown>,
  size = BATCH_SIZE,
): Promise<void> {
  let next = 0;
  const sendBatches = async (): Promise<void> => {
    while (next < count) {
      const first = next;
      next = Math.min(count, first + size);
      await send(Array.from({ length: next - first }, (_, index) => first + index));
    }
  };
  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, sendBatches));
}
