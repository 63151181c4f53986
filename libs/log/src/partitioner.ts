import murmur2 from 'kafkajs/src/producer/partitioners/default/murmur2';

/** The partition that Kafka's Java client gives a key. */
export function partitionForKey(key: Buffer, partitionCount: number): number {
  return (murmur2(key) & 0x7fffffff) % partitionCount;
}
