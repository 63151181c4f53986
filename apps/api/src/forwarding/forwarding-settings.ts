/** This cluster's place among the regions. */
export interface ForwardingSettings {
  /** Of this region. */
  readonly name: string;
  /** The URL of each other region's API, with no slash at its end. */
  readonly peers: ReadonlyMap<string, string>;
  readonly secret: string;
}
