import type { Random } from '@tocsin/system';
import { seededRandom } from '@tocsin/system/testing';

/** Seeded choices. Each user has its own stream, so that the load's pace cannot change the faults. */
export class Dice {
  private readonly random: Random;

  constructor(seed: number, stream: string) {
    this.random = seededRandom(`${seed} ${stream}`);
  }

  chance(probability: number): boolean {
    return this.random.fraction() < probability;
  }

  /** A whole number from `least` up to, but not including, `limit`. */
  between(least: number, limit: number): number {
    return least + Math.floor(this.random.fraction() * (limit - least));
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.between(0, items.length)];
    if (item === undefined) throw new Error('Expected something to pick from');
    return item;
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    return items
      .map((item) => ({ item, rank: this.random.fraction() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}
