import type { FrameAt } from '@tocsin/journal';

/** Something that is derived from the journal. It may see a frame again after a crash. */
export interface Projection {
  /** A group of its own, so that one that waits holds up no other. It is a required reader. */
  readonly group: string;

  /**
   * Takes one partition's next frames, and waits for as long as that needs.
   *
   * @returns Whether they had an effect, which is then worth a commit at once.
   */
  project(frames: readonly FrameAt[], signal: AbortSignal, partition: number): Promise<boolean>;
}

/** Has another projection follow one in its group, so that it needs no group of its own. */
export function followedBy(first: Projection, second: Pick<Projection, 'project'>): Projection {
  return {
    group: first.group,
    async project(frames, signal, partition) {
      const hadEffect = await first.project(frames, signal, partition);
      return (await second.project(frames, signal, partition)) || hadEffect;
    },
  };
}
