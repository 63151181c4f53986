import type { Dice } from '../dice';

export interface Response {
  /** Null if the receiver hangs until the attempt times out. */
  readonly statusCode: number | null;
  readonly retryAfterMs?: number;
}

const OK: Response = { statusCode: 200 };

/** How each destination answers, by its URL. */
export const RECEIVERS: Readonly<Record<string, (dice: Dice) => Response>> = {
  'https://healthy.test/': () => OK,
  'https://flaky.test/': (dice) => (dice.chance(0.5) ? OK : { statusCode: 500 }),
  'https://broken.test/': () => ({ statusCode: 503 }),
  'https://hanging.test/': (dice) => (dice.chance(0.3) ? OK : { statusCode: null }),
  'https://busy.test/': (dice) =>
    dice.chance(0.5) ? OK : { statusCode: 429, retryAfterMs: dice.between(0, 3000) },
  'https://gone.test/': () => ({ statusCode: 410 }),
};
