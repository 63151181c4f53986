import { type ProcessorContext, settledRows } from '@tocsin/processor';
import { firstLine, isPortable, lastLine, rowLine } from './export-format';
import { Progress } from './progress';

/** Turns a log into the text of an export, a partition at a time and a page at a time. */
export class Exporter {
  /** The one being read. */
  partition = 0;
  readonly progress: Progress;

  constructor(private readonly context: ProcessorContext) {
    this.progress = new Progress(context, 'Exporting');
  }

  async *text(signal: AbortSignal): AsyncGenerator<string> {
    const { clock, topics } = this.context;
    yield firstLine(clock.now());
    for (const partition of topics.partitions) {
      this.partition = partition;
      for await (const page of settledRows(this.context, partition, signal)) {
        signal.throwIfAborted();
        const rows = page.filter(isPortable);
        if (rows.length > 0) yield rows.map(rowLine).join('');
        this.progress.add(rows.length, { partition, partitions: topics.partitionCount });
      }
    }
    yield lastLine(this.progress.rows);
  }
}
