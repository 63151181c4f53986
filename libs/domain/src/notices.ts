export const INCIDENT_KINDS = ['deadLettered', 'expired', 'rejected', 'breakerOpened'] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

/** A notice is an ordinary trigger in this queue. What goes wrong in it is no incident. */
export const NOTICE_QUEUE = 'tocsin.notices';

const MAX_EXAMPLES = 10;

/** Where a caller hears of incidents. One of `url` and `topic` is set. */
export interface NoticeSettings {
  readonly url: string | null;
  readonly credential: string | null;
  readonly topic: string | null;
  readonly on: readonly IncidentKind[];
  /** What happened before this is not told. */
  readonly since: number;
}

/** It has no URL's path, header or payload, since any of those may hold a secret. */
export interface Incident {
  readonly kind: IncidentKind;
  readonly triggerId: string | null;
  readonly destination: string | null;
  readonly error: string | null;
}

export interface IncidentSum {
  /** When the first and the last of them happened. */
  readonly from: number;
  readonly to: number;
  readonly counts: Readonly<Record<IncidentKind, number>>;
  readonly examples: readonly Incident[];
}

/** A frame of one partition's journal. */
export interface JournalMark {
  readonly partition: number;
  readonly offset: number;
  readonly at: number;
}

export interface IncidentReport {
  /** The frame that they are in. A report with a mark counts once, however often it comes. */
  readonly mark: JournalMark | null;
  readonly sum: IncidentSum;
}

export interface AddToNotice {
  readonly type: 'AddToNotice';
  readonly caller: string;
  readonly settings: NoticeSettings;
  readonly reports: readonly IncidentReport[];
}

/** A caller's latest notice, which takes more incidents until it fires. */
export interface LatestNotice {
  readonly type: 'LatestNotice';
  readonly caller: string;
  /** The last frame of each partition that has been counted. */
  readonly marks: readonly JournalMark[];
  readonly triggerId: string;
  readonly dueAt: number;
  /** For how long it gathers incidents. */
  readonly gatherMs: number;
  readonly sum: IncidentSum;
}

/** Those of one moment's incidents that the settings ask for, or undefined if there are none. */
export function reportOf(
  incidents: readonly Incident[],
  { on, since }: NoticeSettings,
  at: number,
  mark: JournalMark | null = null,
): IncidentReport | undefined {
  const wanted = incidents.filter(({ kind }) => on.includes(kind));
  if (wanted.length === 0 || at < since) return undefined;
  const counts = countsBy((kind) => wanted.filter((each) => each.kind === kind).length);
  return { mark, sum: { from: at, to: at, counts, examples: examplesAmong(wanted) } };
}

export function sumOfBoth(one: IncidentSum, other: IncidentSum): IncidentSum {
  return {
    from: Math.min(one.from, other.from),
    to: Math.max(one.to, other.to),
    counts: countsBy((kind) => one.counts[kind] + other.counts[kind]),
    examples: examplesAmong([...one.examples, ...other.examples]),
  };
}

function countsBy(count: (kind: IncidentKind) => number): IncidentSum['counts'] {
  return Object.fromEntries(
    INCIDENT_KINDS.map((kind) => [kind, count(kind)]),
  ) as IncidentSum['counts'];
}

/** One for each way in which things went wrong. */
function examplesAmong(incidents: readonly Incident[]): Incident[] {
  const examples: Incident[] = [];
  for (const incident of incidents) {
    const isAlike = ({ kind, destination, error }: Incident): boolean =>
      kind === incident.kind && destination === incident.destination && error === incident.error;
    if (examples.length < MAX_EXAMPLES && !examples.some(isAlike)) examples.push(incident);
  }
  return examples;
}
