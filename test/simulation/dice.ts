import type { Random } from '@tocsin/system';

/** Every choice that the simulator makes. */
export class Dice {
  constructor(private readonly random: Random) {}

  chance(probability: number): boolean {
    return probability > 0 && this.random.fraction() < probability;
  }

  /** A whole number. Both ends are possible. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.between(0, items.length - 1)];
    if (item === undefined) throw new Error('Expected something to pick from, found nothing');
    return item;
  }

  bytes(count: number): Buffer {
    return Buffer.from(this.random.bytes(count));
  }
}
