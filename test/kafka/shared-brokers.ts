import { randomBytes } from 'node:crypto';

/** The brokers that all suites share. A test that harms a broker starts its own instead. */
export function testBrokers(): string[] {
  const brokers = process.env.TOCSIN_TEST_KAFKA ?? '';
  if (brokers === '') {
    throw new Error(
      'This suite needs Kafka. Run it with `npm test`, which starts a broker, ' +
        'or set TOCSIN_TEST_KAFKA to the HOST:PORT that `npm run kafka` prints.',
    );
  }
  return brokers.split(',').map((broker) => broker.trim());
}

/** Keeps one test's topics and groups apart from all others on the same brokers. */
export function uniquePrefix(): string {
  return `test-${randomBytes(6).toString('hex')}.`;
}
