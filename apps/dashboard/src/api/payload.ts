import { createScanner } from 'jsonc-parser';

/**
 * The exact text of a response's own `payload` member, or null if it has none. It walks tokens and
 * builds no tree, so no depth of nesting overflows the stack.
 */
export function payloadIn(response: string): string | null {
  const scanner = createScanner(response, true);
  let depth = 0;
  let previous = '';
  let start: number | undefined;
  while (scanner.getPosition() < response.length) {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    const token = response.slice(offset, scanner.getPosition());
    if (depth === 1) {
      if (token === ':' && previous === '"payload"') start = offset + 1;
      if (start !== undefined && (token === ',' || token === '}')) {
        return response.slice(start, offset).trim();
      }
    }
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    previous = token;
  }
  return null;
}
