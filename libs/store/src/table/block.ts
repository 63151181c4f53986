import { decoding } from '../codecs';

const NEWLINE = 0x0a;

/** A row as a block holds it. */
export interface BlockRow {
  readonly id: string;
  readonly at: number;
  readonly value: Buffer;
}

/** What the rows of a block have in common. */
export interface BlockLabel {
  readonly note: string;
  /** The keys of the directories that list the block, and its line in each of them. */
  readonly directories: readonly string[];
  readonly line: string;
}

/** The label, the first time, and for each row its id, its time after the first, and its size. */
type Head = [BlockLabel, number, string[], number[], number[]];

/** One line of JSON, and then the values end to end. */
export function encodeBlock(label: BlockLabel, rows: readonly BlockRow[]): Buffer {
  const firstAt = rows[0]?.at ?? 0;
  const values = rows.map(({ value }) => value);
  const head: Head = [
    label,
    firstAt,
    rows.map(({ id }) => id),
    rows.map(({ at }) => at - firstAt),
    values.map(({ length }) => length),
  ];
  return Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), ...values]);
}

/** A row of a block that has been read. */
export class Slot implements BlockRow {
  isRemoved = false;

  constructor(
    readonly block: Block,
    readonly id: string,
    readonly at: number,
    private readonly start: number,
    private readonly end: number,
  ) {}

  get value(): Buffer {
    return this.block.bytes.subarray(this.start, this.end);
  }
}

export class Block {
  readonly label: BlockLabel;
  slots: Slot[];

  constructor(
    readonly name: string,
    readonly bytes: Buffer,
  ) {
    let end = bytes.indexOf(NEWLINE) + 1;
    const [label, firstAt, ids, times, sizes] = decoding(
      () => JSON.parse(bytes.toString('utf8', 0, end)) as Head,
    );
    this.label = label;
    this.slots = ids.map(
      (id, index) =>
        new Slot(this, id, firstAt + (times[index] ?? 0), end, (end += sizes[index] ?? 0)),
    );
  }

  slotOf(id: string): Slot | undefined {
    return this.slots.find((slot) => slot.id === id);
  }
}
