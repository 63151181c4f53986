import {
  type Context,
  eventsOfType,
  type FrameAt,
  type JournalReader,
  persist,
  ReaderGroup,
} from '@tocsin/journal';
import { MAX_APPEND_BYTES, type NewRecord } from '@tocsin/log';
import { deadLetterRecord } from './dead-letter-record';

const STOP_WITHIN_MS = 3000;

/** The audit role: it reads the journal behind the firing, and publishes the dead letters. */
export class Auditor {
  private readonly group: ReaderGroup;

  constructor(private readonly context: Context) {
    this.group = new ReaderGroup(context, context.topics.auditors, (reader, signal) =>
      this.read(reader, signal),
    );
  }

  stop(): Promise<void> {
    return this.group.stop(STOP_WITHIN_MS);
  }

  /** It publishes before it commits, so a crash can repeat a dead letter but never lose one. */
  private async read(reader: JournalReader, signal: AbortSignal): Promise<void> {
    const { clock, log, topics } = this.context;
    for (;;) {
      const records = (await reader.next()).flatMap(deadLettersIn);
      if (records.length === 0) continue;
      for (const batch of inBatches(records)) {
        await persist(clock, signal, () => log.append({ topic: topics.dlq, partition: 0 }, batch));
      }
      await reader.commit();
    }
  }
}

function deadLettersIn({ frame, offset }: FrameAt): NewRecord[] {
  return eventsOfType(frame, 'TriggerDeadLettered').map((event, index) =>
    deadLetterRecord(event, { offset, index, at: frame.at }),
  );
}

/** Half of the limit leaves room for one more record, and for what Kafka adds to each. */
function* inBatches(records: readonly NewRecord[]): Generator<NewRecord[]> {
  let batch: NewRecord[] = [];
  let bytes = 0;
  for (const record of records) {
    batch.push(record);
    bytes += record.value.length;
    if (bytes < MAX_APPEND_BYTES / 2) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}
