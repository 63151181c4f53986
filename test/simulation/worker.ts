import { createRequire } from 'node:module';
import { loadMutated } from './mutations';
import type * as Simulator from './simulate';

export interface Job {
  readonly seed: number;
  readonly isTraced: boolean;
}

const [mutation] = process.argv.slice(2);
if (mutation !== undefined) loadMutated(mutation);
// An import would be hoisted above the mutation.
const { simulate } = createRequire(__filename)('./simulate') as typeof Simulator;

process.on('message', ({ seed, isTraced }: Job) => {
  // Faults throw thousands of errors, and only a trace shows their stacks.
  Error.stackTraceLimit = isTraced ? 20 : 0;
  void simulate(seed, isTraced ? console.log : undefined).then((report) => process.send?.(report));
});
