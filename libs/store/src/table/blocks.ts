import { type KeyValueStore, StoreDamagedError } from '../key-value-store';
import { Block, type Slot } from './block';

/** Enough for the blocks that are being fired and forgotten, at the highest rate of one partition. */
const CACHED_BYTES = 2 * 1024 * 1024;

/** Reads one table's blocks, and keeps the latest, since a row's neighbours are usually wanted next. */
export class Blocks {
  private readonly byName = new Map<string, Block>();
  private readonly slots = new Map<string, Slot>();
  private bytes = 0;

  /** @param prefix A block's key is this and its name. */
  constructor(
    private readonly store: KeyValueStore,
    readonly prefix: string,
  ) {}

  /** The row, if its block is in memory. */
  find(id: string): Slot | undefined {
    return this.slots.get(id);
  }

  async read(names: Iterable<string>): Promise<Block[]> {
    const blocks: Block[] = [];
    const missing: string[] = [];
    for (const name of names) {
      const block = this.byName.get(name);
      if (block) blocks.push(block);
      else missing.push(name);
    }
    if (missing.length === 0) return blocks;

    const values = await this.store.get(missing.map((name) => this.prefix + name));
    missing.forEach((name, index) => {
      const value = values[index];
      if (!value) throw new StoreDamagedError(`The block ${this.prefix}${name} is missing`);
      blocks.push(new Block(name, value));
    });
    return blocks;
  }

  /** They stay in memory at least until the next `trim`. */
  keep(blocks: readonly Block[]): void {
    for (const block of blocks) {
      if (this.byName.has(block.name)) continue;
      this.byName.set(block.name, block);
      this.bytes += block.bytes.length;
      for (const slot of block.slots) this.slots.set(slot.id, slot);
    }
  }

  /** Takes a row out of a block that is in memory. `settle` must follow. */
  remove(id: string): void {
    expectSlot(id, this.slots.get(id)).isRemoved = true;
    this.slots.delete(id);
  }

  settle(block: Block): void {
    block.slots = block.slots.filter(({ isRemoved }) => !isRemoved);
    if (block.slots.length === 0) this.drop(block);
  }

  /** Drops the blocks that were read first, until the rest fit. */
  trim(toBytes = CACHED_BYTES): void {
    for (const block of this.byName.values()) {
      if (this.bytes <= toBytes) return;
      this.drop(block);
    }
  }

  private drop(block: Block): void {
    this.byName.delete(block.name);
    this.bytes -= block.bytes.length;
    for (const { id } of block.slots) this.slots.delete(id);
  }
}

export function expectSlot(id: string, slot: Slot | undefined): Slot {
  if (slot) return slot;
  throw new StoreDamagedError(`The row ${id} is missing from its block`);
}
