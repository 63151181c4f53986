/** A payload that is JSON text already. It is sent byte for byte, so long numbers keep their digits. */
export class RawJson {
  /** @throws SyntaxError unless the text is one JSON value. */
  constructor(readonly text: string) {
    JSON.parse(text);
  }
}

export function stringify(fields: object): string {
  const { payload, ...rest } = fields as { payload?: unknown };
  if (!(payload instanceof RawJson)) return JSON.stringify(fields);
  const others = JSON.stringify(rest).slice(1);
  return `{"payload":${payload.text}${others === '}' ? '' : ','}${others}`;
}
