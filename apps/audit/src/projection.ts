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
