import type { Host } from '@tocsin/system';
import type { CallerDirectory } from './caller-directory';

type Listener = (hasCaughtUp: boolean) => void;

/**
 * Before an attempt is refused, the dispatcher catches up with the control topic, in case the
 * caller's settings have just changed. This lets many such attempts share one read.
 */
export class CatchUps {
  private present: Listener[] = [];
  /** They came after the present read began, so it may miss a change that they must see. */
  private following: Listener[] = [];
  private isReading = false;

  constructor(
    private readonly callers: Pick<CallerDirectory, 'catchUp'>,
    private readonly host: Host,
  ) {}

  after(listener: Listener): void {
    this.following.push(listener);
    if (!this.isReading) this.readWhileAsked().catch(this.host.fail);
  }

  next(): Promise<boolean> {
    return new Promise((resolve) => this.after(resolve));
  }

  giveUp(): void {
    for (const listener of [...this.present.splice(0), ...this.following.splice(0)])
      listener(false);
  }

  private async readWhileAsked(): Promise<void> {
    this.isReading = true;
    while (this.following.length > 0) {
      this.present = this.following;
      this.following = [];
      const hasCaughtUp = await this.callers.catchUp().catch((error: unknown) => {
        this.host.fail(error);
        return false;
      });
      for (const listener of this.present.splice(0)) listener(hasCaughtUp);
    }
    this.isReading = false;
  }
}
