import { type Clock, type Deferred, deferred } from '@tocsin/system';

import { LogUnavailableError } from '../errors';
import type { TopicPartition } from '../log';
import type { Deadline } from './deadline';
import { nameOf } from './partitions';

export interface Question<Value> extends TopicPartition {
  readonly value: Value;
}

interface Waiting<Value, Answer> {
  readonly name: string;
  readonly question: Question<Value>;
  readonly deadline: Deadline;
  readonly answer: Deferred<Answer>;
}

/**
 * Puts questions about many partitions into one request, with one request under way at a time. A
 * question never joins a request that has been sent, so its answer is newer than the question.
 */
export class PartitionBatcher<Value, Answer> {
  private queue: Waiting<Value, Answer>[] = [];
  private busy = false;

  /** @param send Makes the request, and returns the answers by partition name. */
  constructor(
    private readonly clock: Clock,
    private readonly send: (questions: Question<Value>[]) => Promise<Map<string, Answer>>,
  ) {}

  ask(question: Question<Value>, deadline: Deadline): Promise<Answer> {
    const answer = deferred<Answer>();
    this.queue.push({ name: nameOf(question), question, deadline, answer });
    if (!this.busy) {
      this.busy = true;
      this.clock.after(0, () => void this.drain());
    }
    return answer.promise;
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0) {
      const { batch, questions } = this.takeBatch();
      if (batch.length === 0) continue;
      try {
        const answers = await this.send(questions);
        for (const { name, answer } of batch) {
          const found = answers.get(name);
          if (found !== undefined) answer.resolve(found);
          else answer.reject(new LogUnavailableError(`Kafka's answer left out ${name}`));
        }
      } catch (error) {
        for (const { answer } of batch) answer.reject(error);
      }
    }
    this.busy = false;
  }

  /** A request names a partition once: equal questions share it, and others wait for the next. */
  private takeBatch(): { batch: Waiting<Value, Answer>[]; questions: Question<Value>[] } {
    const questions = new Map<string, Question<Value>>();
    const batch: Waiting<Value, Answer>[] = [];
    const later: Waiting<Value, Answer>[] = [];
    for (const waiting of this.queue) {
      if (waiting.deadline.passed) continue;
      const rival = questions.get(waiting.name);
      if (!rival) questions.set(waiting.name, waiting.question);
      (rival && rival.value !== waiting.question.value ? later : batch).push(waiting);
    }
    this.queue = later;
    return { batch, questions: [...questions.values()] };
  }
}
