import { setTimeout as delay } from 'node:timers/promises';
import type { Callers } from './callers';
import { idOf, isFinished, type Story } from './history';

/** A lease, the longest wait before a refire, and room for a slow machine. */
const DRAIN_LIMIT_MS = 120_000;
const LOOK_EVERY_MS = 250;
/** Triggers that are not read count as lost, so this limit can hide nothing. */
const MAX_READS = 10_000;
const READS_AT_ONCE = 50;

/** The ids of the triggers that the topics show to have ended so. The sets grow. */
export interface Endings {
  readonly deadLetters: ReadonlySet<string>;
  readonly cancels: ReadonlySet<string>;
}

/** Waits for every trigger that falls due by `dueBy` to finish, and asks Tocsin about the rest. */
export async function drain(
  stories: readonly Story[],
  dueBy: number,
  { deadLetters, cancels }: Endings,
  callers: Callers,
): Promise<void> {
  const markEndings = (among: readonly Story[]): void => {
    for (const story of among) {
      const triggerId = idOf(story) ?? '';
      if (deadLetters.has(triggerId)) story.deadLettered = true;
      if (cancels.has(triggerId)) story.journaledCancel = true;
    }
  };
  const isOpen = (story: Story): boolean => story.acknowledged && !isFinished(story);

  const giveUpAt = performance.now() + DRAIN_LIMIT_MS;
  let open = stories.filter(isOpen);
  while (open.some(({ fireAt }) => fireAt <= dueBy) && performance.now() < giveUpAt) {
    await delay(LOOK_EVERY_MS);
    markEndings(open);
    open = open.filter(isOpen);
  }

  markEndings(stories);
  const meantToSucceed = stories.filter(({ failures, maxAttempts }) => failures < maxAttempts);
  const unexpectedlyDead = meantToSucceed.filter(({ deadLettered }) => deadLettered === true);
  const unread = [...unexpectedlyDead.slice(0, READS_AT_ONCE), ...open.slice(0, MAX_READS)];
  const readUntil = performance.now() + DRAIN_LIMIT_MS;
  while (unread.length > 0 && performance.now() < readUntil) {
    const some = unread.splice(0, READS_AT_ONCE);
    await Promise.all(some.map((story) => callers.readStatus(story, idOf(story) ?? '')));
  }
  markEndings(stories);
}
