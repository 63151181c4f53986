/** How many pairs of caller and queue one metric of a process names. It adds up the rest as `OTHER_QUEUES`. */
export const MAX_QUEUES_LABELLED = 200;
/** No caller or queue can have this name. */
export const OTHER_QUEUES = { caller: '(other)', queue: '(other)' };

/** The values of a label must come from a small or a capped set: never a URL, an id or a tag. */
export type Labels = Readonly<Record<string, string | number>>;

export interface Sample {
  readonly value: number;
  readonly labels: Labels;
  /** For the parts of a histogram. */
  readonly suffix?: '_bucket' | '_sum' | '_count';
}

/** A metric as it stands at one scrape. */
export interface Metric {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly samples: readonly Sample[];
  /** How the figures of several workers are joined. */
  readonly aggregator: 'sum' | 'min' | 'max';
}

/** A role keeps plain numbers as it works, and describes them only when it is scraped. */
export interface MetricSource {
  /** It never scans a store, and ends within a second or so even while the log is away. */
  measure(): Metric[] | Promise<Metric[]>;
}

export function gauge(
  name: string,
  help: string,
  value: number | readonly Sample[],
  aggregator: Metric['aggregator'] = 'sum',
): Metric {
  return { name, help, type: 'gauge', samples: samplesOf(value), aggregator };
}

export function counter(name: string, help: string, value: number | readonly Sample[]): Metric {
  return { name, help, type: 'counter', samples: samplesOf(value), aggregator: 'sum' };
}

/** A sample for each property, with the property's name as the value of one label. */
export function labelled(label: string, values: Readonly<Record<string, number>>): Sample[] {
  return Object.entries(values).map(([name, value]) => ({ value, labels: { [label]: name } }));
}

function samplesOf(value: number | readonly Sample[]): readonly Sample[] {
  return typeof value === 'number' ? [{ value, labels: {} }] : value;
}
