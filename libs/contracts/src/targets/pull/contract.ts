import { type Pull, PULL } from '@tocsin/domain';
import { ONE_TARGET, type TargetContract } from '../target-contract';

export const pullContract: TargetContract<Pull> = {
  field: 'pull',
  adviceOnConflict: { pull: ONE_TARGET },
  secretsPath: [],
  parse: ({ pull }) => (pull ? PULL : undefined),
  guard: () => undefined,
  chosenPartition: () => undefined,
  view: () => ({ pull: true }),
};
