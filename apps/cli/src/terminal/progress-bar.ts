import { SingleBar } from 'cli-progress';

/** Shows a bar while the work runs, if standard error is a terminal. */
export async function withProgressBar<Result>(
  unit: string,
  total: number,
  work: (reach: (done: number) => void) => Promise<Result>,
): Promise<Result> {
  const format = `{bar} {value}/{total} ${unit}, {eta_formatted} left`;
  const bar = new SingleBar({ format, stream: process.stderr, clearOnComplete: true });
  bar.start(total, 0);
  try {
    return await work((done) => bar.update(done));
  } finally {
    bar.stop();
  }
}
