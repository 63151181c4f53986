// Compares Tocsin's next runs with those of Quartz, Spring and robfig/cron, for random expressions in UTC.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { nextRun, parseCron } from '@tocsin/cron';
import fc from 'fast-check';
import { randomCron, textOf } from '../../libs/cron/src/testing/random-cron';
import { classPathOf } from '../support/maven-cache';
import { type Case, type Compared, KNOWN_DIFFERENCES } from './differences';

const [QUARTZ, SPRING] = ['2.5.2', '7.0.9'];
const SEED = 2026;
const EXPRESSIONS = 10_000;
/** Each expression is asked for the run after a random moment, and after each of the next that Tocsin gives. */
const STEPS = 5;
const YEAR = 2027;
const EXAMPLES_SHOWN = 10;

function casesOf(dialect: Compared): Case[] {
  const moments = fc.noBias(
    fc.integer({ min: Date.UTC(YEAR, 0) / 1000, max: Date.UTC(YEAR + 2, 0) / 1000 }),
  );
  const crons = fc.noBias(randomCron({ dialect, dayStars: 1, year: YEAR, isStrict: true }));
  return fc
    .sample(fc.tuple(crons, moments), { seed: SEED, numRuns: EXPRESSIONS })
    .flatMap(([cron, second]) => {
      const text = textOf(cron);
      const parsed = parseCron(text, 'UTC', dialect);
      if (!parsed.ok && !parsed.detail.includes('never matches'))
        throw new Error(`${text}: ${parsed.detail}`);
      const cases: Case[] = [];
      for (let after: number | null = second * 1000; after !== null && cases.length < STEPS;) {
        const ours: number | null = parsed.ok ? nextRun(text, 'UTC', after, dialect) : null;
        cases.push({ cron, text, after, ours });
        // Every other step starts late in the day, so that not all are within one hour.
        after =
          ours !== null && cases.length % 2 === 0 ? ours + 86_399_000 - (ours % 86_400_000) : ours;
      }
      return cases;
    });
}

async function theirAnswers(dialect: Compared, cases: readonly Case[]): Promise<string[]> {
  const input = cases.map(({ after, text }) => `${after}\t${text}\n`).join('');
  const options = { input, encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
  if (dialect === 'kubernetes')
    return execFileSync('go', ['run', '-C', join(__dirname, 'robfig'), '.'], options).split('\n');
  const classPath = await classPathOf(`quartz-${QUARTZ}-spring-${SPRING}`, [
    ['org.quartz-scheduler', 'quartz', QUARTZ],
    ['org.springframework', 'spring-context', SPRING],
  ]);
  return execFileSync(
    'java',
    ['-cp', classPath, join(__dirname, 'Runs.java'), dialect],
    options,
  ).split('\n');
}

const timeOf = (at: number | string | null): string =>
  Number(at) > 0 ? new Date(Number(at)).toISOString() : String(at);

/** Returns how many differences have no known cause. */
async function compare(dialect: Compared): Promise<number> {
  const cases = casesOf(dialect);
  const answers = await theirAnswers(dialect, cases);
  const counts = new Map<string, number>();
  let unknown = 0;
  for (const [index, each] of cases.entries()) {
    const answer = answers[index] ?? 'nothing';
    if (answer === String(each.ours)) continue;
    const theirs = answer === 'null' ? null : Number(answer);
    const cause = Number.isNaN(theirs)
      ? undefined
      : KNOWN_DIFFERENCES[dialect].find(({ explains }) => explains(each, theirs))?.cause;
    if (cause !== undefined) counts.set(cause, (counts.get(cause) ?? 0) + 1);
    else if (++unknown <= EXAMPLES_SHOWN)
      console.log(
        `  "${each.text}" after ${timeOf(each.after)}: ours ${timeOf(each.ours)}, theirs ${timeOf(answer)}`,
      );
  }
  console.log(
    `${dialect}: ${EXPRESSIONS} expressions, ${cases.length} runs, ${unknown} differences with no known cause`,
  );
  for (const [cause, count] of counts) console.log(`  ${count}: ${cause}`);
  return unknown;
}

async function main(): Promise<void> {
  for (const dialect of ['kubernetes', 'quartz', 'spring'] as const) {
    if ((await compare(dialect)) > 0) process.exitCode = 1;
  }
}

void main();
