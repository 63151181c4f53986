import {
  type Attempt,
  type Sender,
  TopicSender,
  type TopicSenderOptions,
} from '@tocsin/dispatcher';
import type { TopicTarget } from '@tocsin/domain';
import { type ForeignTopics, LogUnavailableError, TopicRefusedError } from '@tocsin/log';
import type { Host } from '@tocsin/system';
import type { Link } from './link';
import type { Response } from './receivers';

const PARTITIONS = 3;

/** The real sender of Kafka targets. Its records go over the process's link, and can be lost there. */
export function newTopicSender(
  link: Link,
  host: Host,
  callers: TopicSenderOptions['callers'],
  arrive: (attempt: Attempt) => Response,
): Sender<TopicTarget> {
  const inHand = new Map<string, Attempt>();
  const topics: Pick<ForeignTopics, 'partitionCount' | 'append'> = {
    partitionCount: () => link.call(() => PARTITIONS),
    append({ topic }, [record], options) {
      const id = record?.headers?.find(({ name }) => name === 'x-trigger-id')?.value;
      const attempt = inHand.get(String(id));
      if (!attempt) throw new Error('Expected a record to name its trigger');
      if (options?.mayStart?.() === false) {
        return Promise.reject(new LogUnavailableError('The record may not start'));
      }
      const { statusCode } = arrive(attempt);
      return link.call(() => {
        if (statusCode !== 200) throw new TopicRefusedError('denied', `${topic} is forbidden`);
        link.world.count('record published');
        return { offset: 0, appendedAt: link.world.clock.now() };
      });
    },
  };
  const sender = new TopicSender({ callers, isOurs: link.world.topics.isOurs, topics }, host);
  return {
    send(attempt, done) {
      inHand.set(attempt.triggerId, attempt);
      sender.send(attempt, done);
    },
    close: (graceMs) => sender.close(graceMs),
  };
}
