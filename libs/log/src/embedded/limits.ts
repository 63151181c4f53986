export interface EmbeddedLimits {
  /** A segment is sealed once it is this large. Start-up reads one segment per partition. */
  readonly segmentBytes: number;
  /** How much of each partition's newest records is kept in memory for readers. */
  readonly tailBytes: number;
  /** How far the positions file may grow before it is rewritten. */
  readonly positionsBytes: number;
}

export const DEFAULT_LIMITS: EmbeddedLimits = {
  segmentBytes: 16 * 2 ** 20,
  tailBytes: 2 * 2 ** 20,
  positionsBytes: 2 ** 20,
};
