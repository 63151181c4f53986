import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AnyAnswer } from '@tocsin/cluster';
import type { Logger } from '@tocsin/system';
import type { WorkerInfo } from './worker-info';

type Figures = readonly object[];

/**
 * Keeps a silent worker's counters in the sum. Any worker may answer a scrape, and each would
 * remember a different moment of the silent one. So a worker saves its figures in the directory
 * that they share before it reports them, and no scrape can have seen later ones.
 */
export class WorkerMetrics {
  private hasFailed = false;

  constructor(
    private readonly workerInfo: WorkerInfo | undefined,
    private readonly logger: Logger,
  ) {}

  /** It is synchronous, so that two scrapes cannot write at once. */
  save(figures: Figures): void {
    if (!this.workerInfo) return;
    const file = fileOf(this.workerInfo, this.workerInfo.index);
    try {
      writeFileSync(`${file}.new`, JSON.stringify(figures.filter(isCumulative)));
      renameSync(`${file}.new`, file);
      this.hasFailed = false;
    } catch (error) {
      if (!this.hasFailed) this.logger.warn({ error }, "A worker's counters cannot be saved");
      this.hasFailed = true;
    }
  }

  /** Takes each worker's answer, in order. Gives their figures, and a count of the silent ones. */
  figuresOf(answers: readonly (AnyAnswer | undefined)[]): Figures[] {
    const live = answers.map((answer) => (answer?.type === 'Measured' ? answer.metrics : null));
    const silent = {
      name: 'tocsin_silent_workers',
      help: 'Workers that did not answer this scrape. Their counters stand still.',
      type: 'gauge',
      values: [{ labels: {}, value: live.filter((figures) => figures === null).length }],
      aggregator: 'sum',
    };
    return [...live.map((figures, index) => figures ?? this.savedBy(index)), [silent]];
  }

  private savedBy(index: number): Figures {
    if (!this.workerInfo) return [];
    try {
      return JSON.parse(readFileSync(fileOf(this.workerInfo, index), 'utf8')) as Figures;
    } catch {
      // A worker that was never measured is in no earlier sum either.
      return [];
    }
  }
}

const fileOf = ({ sockets }: WorkerInfo, index: number): string =>
  join(sockets, `${index}.metrics`);

/** An old gauge would count partitions that other workers have since taken over. */
const isCumulative = (metric: object): boolean =>
  'type' in metric && (metric.type === 'counter' || metric.type === 'histogram');
