const TRACEPARENT =
  /^[ \t]*(?!ff)([\da-f]{2})-((?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16})-([\da-f]{2})(-[^,]*)?[ \t]*$/;
const MAX_LENGTH = 512;
const SAMPLED = 1;

/**
 * A W3C trace context in version 00, or null: the standard has an invalid one ignored. Of a later
 * version it passes on only what 00 defines. Two headers arrive joined by a comma, and are invalid.
 */
export function traceparentOf(value: unknown): string | null {
  if (typeof value !== 'string' || value.length > MAX_LENGTH) return null;
  const [, version, ids = '', flags = '', more] = TRACEPARENT.exec(value) ?? [];
  if (version === undefined) return null;
  if (version === '00') return more === undefined ? `00-${ids}-${flags}` : null;
  return `00-${ids}-0${parseInt(flags, 16) & SAMPLED}`;
}
