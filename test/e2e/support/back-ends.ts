import { testBrokers, uniquePrefix } from '../../kafka';

/** Gives the flags for a new, empty log. */
export type BackEnd = () => string[];

export const embedded: BackEnd = () => ['--embedded'];

export function kafkaAt(brokers: readonly string[], prefix = uniquePrefix()): string[] {
  return ['--kafka', brokers.join(','), '--topic-prefix', prefix, '--session-timeout', '2s'];
}

export const kafka: BackEnd = () => kafkaAt(testBrokers());
