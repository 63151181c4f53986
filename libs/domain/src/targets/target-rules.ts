/** Gives a secret's replacement, such as the same value sealed or opened. */
export type SecretMapper = (value: string, name: string) => string;

/** What the rules need to know about one kind of target. */
export interface TargetRules<Kind> {
  /** Where it sends to, as the caller wrote that: a URL, or a topic's name. */
  addressOf(target: Kind): string;
  /** What it shares a lane and a breaker with. It holds no space. */
  destinationOf(target: Kind, queue: string): string;
  takesPayload(target: Kind): boolean;
  /** The same target, set to send a payload's bytes with nothing around them. */
  withoutEnvelope(target: Kind): Kind;
  /** The same target with each of its secret values replaced. */
  mapSecrets(target: Kind, map: SecretMapper): Kind;
}
