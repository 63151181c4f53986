import { type Violation, violationOf } from './checker';
import { isCancelled, type Story } from './history';

/** A trigger as `GET /v1/triggers` lists it. */
export interface Listed {
  readonly triggerId: string;
  readonly status: string;
  readonly attempts: number;
  readonly fireAt: string;
  readonly callbackUrl?: string | null;
  readonly payload?: { readonly serial?: number | undefined } | null;
}

/** What the audit routes answered. `answers` has each answer's text by its question. */
export interface AuditView {
  readonly listed: readonly Listed[];
  readonly counts: Readonly<Record<string, number>>;
  readonly answers: ReadonlyMap<string, string>;
}

const serialOf = ({ callbackUrl, payload }: Listed): number =>
  Number(payload?.serial ?? callbackUrl?.split('/').at(-1));

/** Compares the projections with the receiver. If history is not kept, ended triggers may be gone. */
export function checkAudit(
  stories: readonly Story[],
  { listed, counts }: AuditView,
  isHistoryKept: boolean,
): Violation[] {
  const met = new Set<Story>();
  const wrong = listed.flatMap((trigger) => {
    const story = stories[serialOf(trigger)];
    const isRight = story !== undefined && !met.has(story) && agrees(trigger, story);
    if (story) met.add(story);
    return isRight ? [] : `${trigger.triggerId}(${trigger.status})`;
  });
  const isExpected = (story: Story): boolean =>
    isHistoryKept ? story.acknowledged || story.sightings.length > 0 : story.status === 'pending';
  const missing = stories.filter((story) => isExpected(story) && !met.has(story));
  const miscounted = Object.entries(isHistoryKept ? counts : {}).flatMap(([status, count]) => {
    const found = listed.filter((trigger) => trigger.status === status).length;
    return found === count ? [] : `${status}(${count} counted, ${found} listed)`;
  });
  return [
    ...violationOf('history disagrees', [...wrong, ...miscounted]),
    ...violationOf(
      'missing from history',
      missing.map(({ serial }) => `serial ${serial}`),
    ),
  ];
}

function agrees({ triggerId, status, attempts, fireAt }: Listed, story: Story): boolean {
  const { sightings } = story;
  if (Date.parse(fireAt) !== story.fireAt) return false;
  if (sightings.some((sighting) => sighting.triggerId !== triggerId)) return false;
  const hasSucceeded = sightings.some(({ succeeded }) => succeeded);
  const lastAttempt = Math.max(0, ...sightings.map(({ attempt }) => attempt));
  switch (status) {
    case 'delivered':
      return hasSucceeded && attempts === lastAttempt && story.cancelledAt === undefined;
    case 'failed':
      return !hasSucceeded && attempts === lastAttempt && story.deadLettered === true;
    // An attempt that was under way at the cancel may have landed, and its result been lost.
    case 'cancelled':
      return story.cancelSentAt !== undefined && attempts <= lastAttempt;
    case 'pending':
      return sightings.length === 0 && !isCancelled(story);
    default:
      return false;
  }
}

export function compareRebuilt(live: AuditView, rebuilt: AuditView): Violation[] {
  const questions = new Set([...live.answers.keys(), ...rebuilt.answers.keys()]);
  return violationOf(
    'rebuilt history differs',
    [...questions].filter((one) => live.answers.get(one) !== rebuilt.answers.get(one)),
  );
}
