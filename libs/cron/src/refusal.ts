/** Why an expression or a zone cannot be used, in a sentence for the person who wrote it. */
export class Refusal extends Error {
  constructor(
    readonly field: 'cron' | 'timezone',
    detail: string,
  ) {
    super(`${field} ${detail}`);
  }
}

const MAX_QUOTED_LENGTH = 60;

export function quoted(text: string): string {
  const isLong = text.length > MAX_QUOTED_LENGTH;
  return JSON.stringify(isLong ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}

export interface CronFault {
  readonly ok: false;
  readonly field: 'cron' | 'timezone';
  /** Whole sentences, which start with the name in `field`. */
  readonly detail: string;
}

/** It throws any error that is no refusal. */
export function faultOf(error: unknown): CronFault {
  if (!(error instanceof Refusal)) throw error;
  return { ok: false, field: error.field, detail: error.message };
}
