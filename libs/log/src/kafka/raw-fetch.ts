import Decoder from 'kafkajs/src/protocol/decoder';

import type { ResponseOf } from './protocol';

/** Kafka 2.3's. Brokers keep zstd from any version before 10. */
export const RAW_FETCH_VERSION = 11;

const NO_BYTES = Buffer.alloc(0);

/**
 * Reads a fetch response, and leaves its batches as bytes. kafkajs would expand them all at once
 * with no limit, fail the whole response for one bad batch, and drop a batch that has no records.
 */
export function decodeRawFetch(
  bytes: Buffer,
): ResponseOf<'RawFetch'> & { clientSideThrottleTime: number } {
  const decoder = new Decoder(bytes);
  const readOffset = (): number => Number(decoder.readInt64());
  return {
    clientSideThrottleTime: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    sessionId: decoder.readInt32(),
    responses: decoder.readArray(() => ({
      topicName: decoder.readString(),
      partitions: decoder.readArray(() => ({
        partition: decoder.readInt32(),
        errorCode: decoder.readInt16(),
        highWatermark: readOffset(),
        stableOffset: readOffset(),
        startOffset: readOffset(),
        aborted: decoder.readArray(() => ({
          producerId: decoder.readInt64(),
          firstOffset: readOffset(),
        })),
        preferredReplica: decoder.readInt32(),
        batches: decoder.readBytes() ?? NO_BYTES,
      })),
    })),
  };
}
