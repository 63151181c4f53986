import { ControlTopic, recordOf } from '@tocsin/control';
import type { Row } from '@tocsin/domain';
import { NEWEST_FORMAT } from '@tocsin/formats';
import { firstLine, formatNeededBy, isPortable, lastLine, rowLine } from '@tocsin/formats/export';
import type { Context } from '@tocsin/runtime';
import { OperatorError } from '@tocsin/system';
import { Progress } from './progress';

/** A partition's rows, a page at a time, with every accepted input carried out. */
export type RowReader = (partition: number, signal: AbortSignal) => AsyncIterable<Row[]>;

/** Turns a log into the text of an export, a partition at a time and a page at a time. */
export class Exporter {
  /** The one being read. */
  partition = 0;
  readonly progress: Progress;

  constructor(
    private readonly context: Context,
    private readonly rowsOf: RowReader,
    /** False where the control topic is lost. The export then has no callers. */
    private readonly hasControl = true,
  ) {
    this.progress = new Progress(context, 'Exporting');
  }

  async *text(signal: AbortSignal): AsyncGenerator<string> {
    const { clock, format, topics } = this.context;
    // The control topic names the cluster's format.
    if (this.hasControl) await this.readControl(signal);
    else format.raiseTo(NEWEST_FORMAT);
    const { version } = format;
    yield firstLine(clock.now(), version);
    for (const partition of topics.partitions) {
      this.partition = partition;
      for await (const page of this.rowsOf(partition, signal)) {
        signal.throwIfAborted();
        // Keys put schedules before triggers. An import drops an upcoming run that comes sooner.
        const rows = page.filter(isPortable);
        if (format.version > version && rows.some((row) => formatNeededBy(row) > version)) {
          throw new OperatorError('The cluster was upgraded during the export. Run it again.');
        }
        if (rows.length > 0) yield rows.map(rowLine).join('');
        this.progress.add(rows.length, { partition, partitions: topics.partitionCount });
      }
    }
    // Read last, so that no trigger's caller is too new to be there.
    if (this.hasControl) yield* this.callerLines(signal);
    yield lastLine(this.progress.rows);
  }

  private async *callerLines(signal: AbortSignal): AsyncGenerator<string> {
    for (const state of (await this.readControl(signal)).callers.values()) {
      const { caller, credentials } = state;
      yield rowLine({ type: 'Caller', ...recordOf(state) });
      for (const each of credentials.values())
        yield rowLine({ type: 'Credential', caller, ...each });
      this.progress.add(1 + credentials.size);
    }
  }

  private async readControl(signal: AbortSignal): Promise<ControlTopic> {
    const topic = new ControlTopic(this.context);
    await topic.start(signal).finally(() => topic.stop());
    return topic;
  }
}
