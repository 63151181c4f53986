import type { Context } from '@tocsin/runtime';
import { backoffMs, sleep, within } from '@tocsin/system';
import { OwnerDirectory } from './owner-directory';
import { type Answer, ANSWER_WITHIN_MS, type AskOwner, type Question } from './owner-questions';

export interface Reply {
  readonly address: string;
  readonly answer: Answer;
}

/** Puts questions to whoever owns a partition. A question may arrive more than once. */
export class OwnerClient {
  private readonly directory: OwnerDirectory;

  constructor(
    private readonly context: Context,
    private readonly ask: AskOwner,
    private readonly signal: AbortSignal,
  ) {
    this.directory = new OwnerDirectory(context, signal);
  }

  /**
   * Follows the partition from owner to owner for as long as a caller can be kept waiting.
   *
   * @param onLate Gets an answer that comes after that.
   */
  async call(question: Question, onLate?: (answer: Answer) => void): Promise<Reply | undefined> {
    const { clock } = this.context;
    const giveUpAt = clock.monotonic() + ANSWER_WITHIN_MS;
    const leftMs = (): number => giveUpAt - clock.monotonic();
    for (let failures = 0; leftMs() > 0 && !this.signal.aborted; failures++) {
      const call = this.callOnce(question);
      const reply = await within(clock, leftMs(), call);
      if (reply) return reply;
      if (onLate) void call.then((late) => late && onLate(late.answer));
      this.directory.doubt(question.partition);
      await sleep(clock, Math.min(backoffMs(failures, 10, 250), leftMs()));
    }
    return undefined;
  }

  private async callOnce(question: Question): Promise<Reply | undefined> {
    const address = await this.directory.addressOf(question.partition);
    if (address === undefined) return undefined;
    const answer = await this.ask(address, question);
    return answer && { address, answer };
  }
}
