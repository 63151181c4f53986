import type { AnyAnswer, ClusterProcess, WarmState, Warmth } from '@tocsin/cluster';
import { splitAddress } from '../workers/worker-info';

const QUESTION = { type: 'TellWarmth' } as const;
const LIST_WITHIN_MS = 1000;

export interface GateSurroundings {
  readonly hasApi: boolean;
  state(): WarmState;
  askAllWorkers(question: typeof QUESTION): Promise<(AnyAnswer | undefined)[]>;
  ask(address: string, question: typeof QUESTION): Promise<AnyAnswer | undefined>;
  listProcesses(withinMs: number): Promise<readonly ClusterProcess[] | undefined>;
}

/**
 * Holds a rollout back until all the workers of a new command are warm.
 *
 * Kubernetes has one readiness for both the rollout and the Service, so a pod that is held back
 * gets no requests either. Two rules keep the API reachable all the same:
 *
 * - The gate never closes again. A pod that later restores a lost neighbour's partitions stays ready.
 * - It opens early if no command with the api role is warm, as when every disk has been lost.
 */
export class RolloutGate {
  private hasBeenWarm = false;
  private isOpen = false;
  /** Anyone may ask for `/rolloutz`, so those who ask at once share one round of questions. */
  private round: Promise<string | undefined> | undefined;

  constructor(private readonly surroundings: GateSurroundings) {}

  /** This worker's answer to `TellWarmth`. */
  get warmth(): Warmth {
    const { hasBeenWarm, isOpen } = this;
    return { type: 'Warmth', state: this.surroundings.state(), hasBeenWarm, isOpen };
  }

  /** Undefined if it is open. */
  async whyClosed(): Promise<string | undefined> {
    if (this.hasBeenWarm) return undefined;
    return (this.round ??= this.look().finally(() => (this.round = undefined)));
  }

  private async look(): Promise<string | undefined> {
    // A probe reaches any one of the workers, so each takes over what the others have found.
    const workers = (await this.surroundings.askAllWorkers(QUESTION)).map(warmthIn);
    this.hasBeenWarm = countsAsWarm(workers);
    this.isOpen ||= this.hasBeenWarm || workers.some((worker) => worker?.isOpen);
    this.isOpen ||= this.surroundings.hasApi && (await this.isEveryApiCold());
    if (this.isOpen) return undefined;
    const cold = workers.findIndex((worker) => worker?.state !== 'warm');
    return `${workers.length > 1 ? `Worker ${cold}` : 'This process'} is not yet warm for its partitions.`;
  }

  /**
   * Only a process that says it restores counts as cold. A silent one may be of a release that has
   * no gate, and one that is still joining may turn out to have nothing to restore.
   */
  private async isEveryApiCold(): Promise<boolean> {
    const { surroundings } = this;
    const processes = await surroundings.listProcesses(LIST_WITHIN_MS);
    if (!processes) return false;
    const commands = new Map<string, Warmth[]>();
    const answers = await Promise.all(
      processes
        .filter(({ roles }) => roles.includes('api'))
        .map(async ({ address }) => ({
          address,
          warmth:
            address === null ? undefined : warmthIn(await surroundings.ask(address, QUESTION)),
        })),
    );
    for (const { address, warmth } of answers) {
      if (address === null || !warmth || warmth.state === 'joining') return false;
      const { url } = splitAddress(address);
      commands.set(url, [...(commands.get(url) ?? []), warmth]);
    }
    return commands.size > 0 && ![...commands.values()].some(countsAsWarm);
  }
}

/** A worker's state, from whether each of its roles is warm, or undefined for one with no assignment. */
export function warmStateOf(roles: readonly (boolean | undefined)[]): WarmState {
  if (roles.includes(undefined)) return 'joining';
  return roles.includes(false) ? 'restoring' : 'warm';
}

const warmthIn = (answer: AnyAnswer | undefined): Warmth | undefined =>
  answer?.type === 'Warmth' ? answer : undefined;

const countsAsWarm = (workers: readonly (Warmth | undefined)[]): boolean =>
  workers.some((worker) => worker?.hasBeenWarm) ||
  workers.every((worker) => worker?.state === 'warm');
