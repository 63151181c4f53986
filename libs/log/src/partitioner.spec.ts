import fc from 'fast-check';
import { Partitioners } from 'kafkajs';
import { partitionForKey } from './partitioner';

// What Utils.toPositive(Utils.murmur2(key)) gives in Kafka's Java client.
it.each([
  ['', 275646681],
  ['a', 584102524],
  ['21', 1173551340],
  ['abc', 479470107],
  ['hold-7', 1994770108],
  ['éééé', 394509172],
  ['order/🔔', 170426304],
  ['0f8fad5b-d9cb-469f-a165-70867728950e', 1063352469],
])('hashes the key %j as Java does', (key, hash) => {
  const counts = [1, 7, 32, 2 ** 31];
  expect(counts.map((count) => partitionForKey(Buffer.from(key), count))).toEqual(
    counts.map((count) => hash % count),
  );
});

it("agrees with kafkajs's default partitioner on any bytes", () => {
  const theirs = Partitioners.DefaultPartitioner();
  const partitionMetadata = Array(97).fill({ leader: 0 });
  const property = fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) => {
    const key = Buffer.from(bytes);
    expect(partitionForKey(key, 97)).toBe(
      theirs({ topic: 'a', partitionMetadata, message: { key } }),
    );
  });
  fc.assert(property, { seed: 5 });
});
