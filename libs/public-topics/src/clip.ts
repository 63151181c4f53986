export const MAX_TEXT_LENGTH = 1000;

/** Bounds text that came from outside. The round trip replaces lone surrogates, which Avro lacks. */
export function clip(text: string): string {
  const short = text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
  return Buffer.from(short).toString();
}
