import { frame } from './avro/framing';
import { type PublicTopic, publicSchema } from './public-schemas';

export type OutputTopic = Exclude<PublicTopic, 'requests'>;

/** What every record that Tocsin publishes has, even one that is abridged. */
export interface Envelope {
  /** The same for a record that is published twice, so that consumers can drop the repeat. */
  readonly eventId: string;
  readonly type: string;
  readonly at: string;
  readonly caller: string | null;
  readonly triggerId: string | null;
  readonly key: string | null;
}

export interface PublicRecord {
  readonly envelope: Envelope;
  /** The other fields of the topic's schema. */
  readonly details: object;
  /** JSON text. */
  readonly payload?: Buffer | null;
}

export const keyOf = ({ envelope }: PublicRecord): Buffer =>
  Buffer.from(envelope.triggerId ?? envelope.eventId);

export function asJson({ envelope, details, payload }: PublicRecord): Buffer {
  const text = JSON.stringify({ ...envelope, ...details });
  // Joined as text, since the payload's bytes must not pass through a parser.
  return Buffer.from(payload ? `${text.slice(0, -1)},"payload":${payload.toString()}}` : text);
}

export function asAvro(record: PublicRecord, topic: OutputTopic, schemaId: number): Buffer {
  const { envelope, details, payload } = record;
  return frame(schemaId, publicSchema(topic).type.toBuffer({ ...envelope, ...details, payload }));
}

/** The next smaller form of a record that a topic finds too large, if it has one. */
export function abridged({ envelope, details, payload }: PublicRecord): PublicRecord | undefined {
  if (payload) return { envelope, details: { ...details, omitted: 'payload' } };
  if ('omitted' in details && details.omitted === 'details') return undefined;
  return { envelope, details: { omitted: 'details' } };
}
