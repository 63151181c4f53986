import type { PageQuery } from '@tocsin/domain';
import { comesBefore } from '@tocsin/history';
import { type KeyRange, positionOf } from '@tocsin/store';
import { timesUnder } from './keys';
import type { PartitionHistory } from './partition-history';

const MAX_STRIDE = 1024;

export interface Span {
  readonly order: PageQuery['order'];
  readonly from: number | undefined;
  readonly to: number | undefined;
  readonly after: string | null;
}

/** Reads the entries of one list, in batches that grow for as long as more is wanted. */
export class ListReader {
  private places: string[] = [];
  private range: KeyRange;
  private isExhausted = false;

  constructor(
    readonly history: PartitionHistory,
    private readonly list: string,
    private readonly span: Span,
    private stride: number,
  ) {
    this.range = timesUnder('', span.from, span.to);
    if (span.after !== null) this.passOver(span.after);
  }

  get needsFilling(): boolean {
    return this.places.length === 0 && !this.isExhausted;
  }

  get first(): string | undefined {
    return this.places[0];
  }

  shift(): void {
    this.places.shift();
  }

  async fill(): Promise<void> {
    const { floors, table } = this.history;
    const { list, range, stride } = this;
    const floor = floors.of(list);
    const fromEnd = this.span.order === 'desc';
    const after = range.after > floor ? range.after : floor;
    const { before } = range;
    const query = { list, after, before, count: stride, fromEnd, willLoad: true };
    const found = after < before ? (await table.scan(query)).map(positionOf) : [];

    this.isExhausted = found.length < stride;
    const isAtFloor = after === floor || range.after === timesUnder('').after;
    if (isAtFloor && after < before && (!fromEnd || this.isExhausted)) {
      floors.raise(list, found.at(fromEnd ? -1 : 0) ?? before);
    }
    this.places = found;
    const last = found.at(-1);
    if (last !== undefined) this.passOver(last);
    this.stride = Math.min(2 * stride, MAX_STRIDE);
  }

  private passOver(place: string): void {
    const { after, before } = this.range;
    this.range =
      this.span.order === 'asc'
        ? { after: place > after ? place : after, before }
        : { after, before: place < before ? place : before };
  }
}

export interface Found {
  readonly history: PartitionHistory;
  readonly place: string;
}

/** Takes the next entries of several lists, in order. It gives fewer only at their end. */
export async function takeMerged(
  readers: readonly ListReader[],
  order: Span['order'],
  count: number,
): Promise<Found[]> {
  const found: Found[] = [];
  while (found.length < count) {
    const empty = readers.filter(({ needsFilling }) => needsFilling);
    if (empty.length > 0) await Promise.all(empty.map((reader) => reader.fill()));
    let best: [ListReader, string] | undefined;
    for (const reader of readers) {
      const { first } = reader;
      if (first !== undefined && (!best || comesBefore(order, first, best[1]))) {
        best = [reader, first];
      }
    }
    if (!best) break;
    best[0].shift();
    found.push({ history: best[0].history, place: best[1] });
  }
  return found;
}
