import type { Event, Input } from '@tocsin/domain';
import { decodeInboxFrame, decodeJournalRecord, type Topics } from '@tocsin/journal';
import type { TopicPartition } from '@tocsin/log';
import type { LogFields } from '@tocsin/system';

/** A record as one line of a trace. */
export function describeRecord(topics: Topics, { topic }: TopicPartition, value: Buffer): string {
  if (topic === topics.inboxTopic) {
    const inputs = decodeInboxFrame(value)?.entries ?? [];
    const texts = inputs.map(({ sequence, input }) => `#${sequence} ${describeItem(input)}`);
    return texts.join(', ') || 'clock probe';
  }
  const record = topic === topics.journalTopic ? decodeJournalRecord(value) : undefined;
  if (!record) return value.toString('utf8', 0, 100);
  if (record.type === 'Claim') return `claim, restore from ${record.restoreFrom}`;
  const content =
    record.type === 'EventFrame'
      ? record.events().map(describeItem).join(', ')
      : `${record.restorePoints ? 'last ' : ''}page of ${record.rows().length} rows`;
  return `epoch ${record.epoch} #${record.sequence}: ${content}`;
}

export function describeFields(fields: LogFields): string {
  return JSON.stringify(fields, (_, value: unknown) =>
    value instanceof Error ? value.message : value,
  );
}

function describeItem(item: Event | Input): string {
  if ('triggerId' in item) return `${item.type} ${item.triggerId}`;
  return 'key' in item ? `${item.type} ${item.key}` : item.type;
}
