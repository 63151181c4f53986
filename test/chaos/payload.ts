import type { Story } from './history';

const BULK = 'x'.repeat(8192);

/**
 * Parsing this and printing it again would change its digits, its escape and its spacing.
 *
 * Each attempt copies the payload into the journal. So a few large ones that are tried often make
 * the journal outgrow the state, and that is what brings on snapshots.
 */
export function payloadOf({ serial, failures }: Story): string {
  const bulk = failures > 0 ? BULK : '';
  return `{"serial": ${serial},  "price":1.10,"big":12345678901234567890,"text":"é\\u00e9${bulk}"}`;
}
