import type { Dialect } from './dialects';
import { quoted, Refusal } from './refusal';

const UNITS_MS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  minute: 60_000,
  hour: 3_600_000,
  day: 86_400_000,
};
const GO_DURATION = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

interface Form {
  readonly dialect: Dialect;
  readonly pattern: RegExp;
  readonly example: string;
  msOf(text: string): number | undefined;
}

const FORMS: readonly Form[] = [
  {
    dialect: 'kubernetes',
    pattern: /^@every\b\s*(.*)$/s,
    example: '@every 1h30m',
    // Kubernetes drops a fraction of a second, and waits for one second at least.
    msOf(text) {
      const parts = [...text.matchAll(GO_DURATION)];
      if (text === '' || parts.map(([part]) => part).join('') !== text) return undefined;
      const ms = parts.reduce(
        (sum, [, count, unit = '']) => sum + Number(count) * (UNITS_MS[unit] ?? 0),
        0,
      );
      return Math.max(1, Math.floor(Math.round(ms * 1000) / 1e6)) * 1000;
    },
  },
  {
    dialect: 'aws',
    pattern: /^rate\s*\((.*)\)$/s,
    example: 'rate(5 minutes)',
    msOf(text) {
      const [, count, unit = ''] = /^\s*(0*[1-9]\d*)\s+(minute|hour|day)s?\s*$/.exec(text) ?? [];
      return count === undefined ? undefined : Number(count) * (UNITS_MS[unit] ?? 0);
    },
  },
];

/** The interval that stands in the place of an expression, if one does. */
export function intervalMsIn(text: string, dialect: Dialect | null): number | undefined {
  for (const form of FORMS) {
    const [, inside] = form.pattern.exec(text.toLowerCase()) ?? [];
    if (inside === undefined) continue;
    const ms = form.msOf(inside);
    if (ms !== undefined && dialect === form.dialect) return ms;
    const advice =
      dialect === form.dialect
        ? `Write it as in ${form.example}.`
        : `Give dialect "${form.dialect}", or everySeconds${ms === undefined ? '' : ` ${ms / 1000}`} in place of cron.`;
    throw new Refusal(
      'cron',
      `${quoted(text)} is an interval that cannot be read${dialect === form.dialect ? '' : ' in this dialect'}. ${advice}`,
    );
  }
  return undefined;
}
