const TIDY = /^HTTP\/1\.[01] \d{3}(?: |$)/;
const TIDY_CODE_AT = 'HTTP/1.1 '.length;
const ZERO = '0'.charCodeAt(0);

/** Any case, any version or none, and any spacing. The code must be seen to end. */
const LOOSE = /^[ \t]{0,64}HTTP(?:\/[\d.]{1,8})?[ \t]{1,64}(\d{3})\D/i;

const SWITCHING_PROTOCOLS = 101;

/** The code, if the line is as HTTP/1.1 prescribes. It allocates nothing. */
export function tidyStatusIn(line: string): number | undefined {
  if (!TIDY.test(line)) return undefined;
  let code = 0;
  for (let at = TIDY_CODE_AT; at < TIDY_CODE_AT + 3; at++) {
    code = 10 * code + line.charCodeAt(at) - ZERO;
  }
  return code;
}

/** The code, if the text starts with something that can only be meant as a status line. */
export function looseStatusIn(text: string): number | undefined {
  const code = LOOSE.exec(text)?.[1];
  return code === undefined ? undefined : Number(code);
}

/** Whether another answer to the same request follows. */
export const isInterim = (statusCode: number): boolean =>
  statusCode < 200 && statusCode !== SWITCHING_PROTOCOLS;

export const mayHaveBody = (statusCode: number): boolean =>
  statusCode >= 200 && statusCode !== 204 && statusCode !== 304;
