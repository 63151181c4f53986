import 'reflect-metadata';
import { OperatorError } from '@tocsin/system';
import { createProgram } from './program';

createProgram()
  .parseAsync()
  .then(
    () => exitWhenFlushed(),
    (error: unknown) => {
      console.error(error instanceof OperatorError ? `tocsin: ${error.message}` : error);
      process.exitCode = 1;
      exitWhenFlushed();
    },
  );

/** A command that has ended must not be kept alive by a connection that some library holds. */
function exitWhenFlushed(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
