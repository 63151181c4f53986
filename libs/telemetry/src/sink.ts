import type { Writable } from 'node:stream';

/** How much may wait for a reader that has stopped reading. */
export const MAX_BACKLOG_BYTES = 4 * 2 ** 20;

/**
 * Writes lines, or drops and counts them: triggers matter more than the log of them. Pino's own
 * destination would throw on a full disk and wait for ever on a full pipe.
 */
export class Sink {
  private droppedLines = 0;

  constructor(
    private readonly output: Writable,
    private readonly reportDropped: (lines: number) => void,
  ) {
    // Without a listener, a closed pipe or a full disk is an uncaught exception.
    output.on('error', () => undefined);
  }

  write(line: string): void {
    if (this.output.writableLength > MAX_BACKLOG_BYTES) this.droppedLines++;
    else this.output.write(line, this.afterWrite);
  }

  private readonly afterWrite = (error?: Error | null): void => {
    if (error) {
      this.droppedLines++;
    } else if (this.droppedLines > 0 && this.output.writableLength === 0) {
      const lines = this.droppedLines;
      this.droppedLines = 0;
      this.reportDropped(lines);
    }
  };
}
