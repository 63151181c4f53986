import { fieldName, type FieldPath } from '../field-names';
import { type ProblemError, refusal } from '../problem';

const byteOf = (character: string): number => character.charCodeAt(0);

const END = -1;
const TAB = byteOf('\t');
const NEWLINE = byteOf('\n');
const RETURN = byteOf('\r');
const SPACE = byteOf(' ');
const QUOTE = byteOf('"');
const BACKSLASH = byteOf('\\');
const COMMA = byteOf(',');
const COLON = byteOf(':');
const PLUS = byteOf('+');
const MINUS = byteOf('-');
const POINT = byteOf('.');
const ZERO = byteOf('0');
const NINE = byteOf('9');
const SMALL_E = byteOf('e');
const CAPITAL_E = byteOf('E');
const TILDE = byteOf('~');
const OPEN_OBJECT = byteOf('{');
const CLOSE_OBJECT = byteOf('}');
const OPEN_ARRAY = byteOf('[');
const CLOSE_ARRAY = byteOf(']');

const LITERALS = new Map(['true', 'false', 'null'].map((word) => [byteOf(word), word]));
const SHORT_ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
const UNICODE_ESCAPE = /^u[0-9a-fA-F]{4}$/;

/**
 * Walks JSON text as bytes and checks its grammar (RFC 8259) on the way. `JSON.parse` cannot say
 * where a value starts and ends, which is what keeping a payload untouched takes. Bytes above 127
 * pass inside strings: whether they are UTF-8 is for the reader to check.
 */
export class JsonScanner {
  /** Where the reader is, so that a syntax error can name the field. */
  path: FieldPath = [];

  constructor(
    readonly bytes: Buffer,
    public offset = 0,
  ) {}

  /** Moves to the next value, and tells its kind from its first byte. */
  nextKind(): 'object' | 'array' | 'scalar' {
    const byte = this.peek();
    if (byte === OPEN_OBJECT) return 'object';
    return byte === OPEN_ARRAY ? 'array' : 'scalar';
  }

  /** Moves past one value and returns how deeply it nests. It uses no recursion. */
  skipValue(): number {
    const closers: number[] = [];
    let deepest = 0;
    for (;;) {
      const byte = this.peek();
      if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        const closer = byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
        deepest = Math.max(deepest, closers.length + 1);
        if (this.enter(closer)) {
          closers.push(closer);
          if (closer === CLOSE_OBJECT) this.skipName();
          continue;
        }
      } else {
        this.skipScalar(byte);
      }
      let closer = closers.at(-1);
      while (closer !== undefined && !this.hasMore(closer)) {
        closers.pop();
        closer = closers.at(-1);
      }
      if (closer === undefined) return deepest;
      if (closer === CLOSE_OBJECT) this.skipName();
    }
  }

  /** Calls back at the start of each member's value. The callback moves past it. */
  eachMember(visit: (name: string) => void): void {
    for (let more = this.enter(CLOSE_OBJECT); more; more = this.hasMore(CLOSE_OBJECT)) {
      this.expectName();
      const name = this.readString();
      this.skipColon();
      this.peek();
      visit(name);
    }
  }

  /** Calls back at the start of each element. The callback moves past it. */
  eachElement(visit: () => void): void {
    for (let more = this.enter(CLOSE_ARRAY); more; more = this.hasMore(CLOSE_ARRAY)) {
      this.peek();
      visit();
    }
  }

  readScalar(): unknown {
    const byte = this.peek();
    if (byte === QUOTE) return this.readString();
    const start = this.offset;
    this.skipScalar(byte);
    return JSON.parse(this.bytes.toString('latin1', start, this.offset));
  }

  expectEnd(): void {
    if (this.peek() !== END) throw this.unexpected('nothing after the JSON value');
  }

  private current(): number {
    return this.bytes[this.offset] ?? END;
  }

  private peek(): number {
    let byte = this.current();
    while (byte === SPACE || byte === NEWLINE || byte === RETURN || byte === TAB) {
      byte = this.bytes[++this.offset] ?? END;
    }
    return byte;
  }

  /** Moves into an array or object, or past it if it is empty. */
  private enter(closer: number): boolean {
    this.offset++;
    if (this.peek() !== closer) return true;
    this.offset++;
    return false;
  }

  private hasMore(closer: number): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== closer) {
      throw this.unexpected(`',' or '${String.fromCharCode(closer)}'`);
    }
    this.offset++;
    return byte === COMMA;
  }

  private expectName(): void {
    if (this.peek() !== QUOTE) throw this.unexpected('a name in double quotes');
  }

  private skipColon(): void {
    if (this.peek() !== COLON) throw this.unexpected("':'");
    this.offset++;
  }

  private skipName(): void {
    this.expectName();
    this.skipString();
    this.skipColon();
  }

  private skipScalar(byte: number): void {
    if (byte === QUOTE) this.skipString();
    else if (byte === MINUS || (byte >= ZERO && byte <= NINE)) this.skipNumber();
    else this.skipLiteral(LITERALS.get(byte));
  }

  private skipLiteral(word: string | undefined): void {
    if (word === undefined) throw this.unexpected('a value');
    for (let index = 0; index < word.length; index++, this.offset++) {
      if (this.current() !== word.charCodeAt(index)) throw this.unexpected(word);
    }
  }

  private skipNumber(): void {
    if (this.current() === MINUS) this.offset++;
    if (this.current() === ZERO) this.offset++;
    else this.skipDigits();
    if (this.current() === POINT) {
      this.offset++;
      this.skipDigits();
    }
    if (this.current() === SMALL_E || this.current() === CAPITAL_E) {
      this.offset++;
      if (this.current() === PLUS || this.current() === MINUS) this.offset++;
      this.skipDigits();
    }
  }

  private skipDigits(): void {
    const start = this.offset;
    while (this.current() >= ZERO && this.current() <= NINE) this.offset++;
    if (this.offset === start) throw this.unexpected('a digit');
  }

  private readString(): string {
    const start = this.offset;
    return this.skipString()
      ? (JSON.parse(this.bytes.toString('utf8', start, this.offset)) as string)
      : this.bytes.toString('utf8', start + 1, this.offset - 1);
  }

  /** Returns whether the string has escapes. */
  private skipString(): boolean {
    const { bytes } = this;
    let hasEscapes = false;
    for (let offset = this.offset + 1; ; offset++) {
      const byte = bytes[offset] ?? END;
      if (byte === QUOTE) {
        this.offset = offset + 1;
        return hasEscapes;
      }
      if (byte === BACKSLASH) {
        hasEscapes = true;
        this.offset = ++offset;
        this.expectEscape();
      } else if (byte < SPACE) {
        this.offset = offset;
        throw this.unexpected('a closing quote, or an escape such as \\n');
      }
    }
  }

  private expectEscape(): void {
    if (SHORT_ESCAPES.has(this.current())) return;
    if (UNICODE_ESCAPE.test(this.bytes.toString('latin1', this.offset, this.offset + 5))) return;
    throw this.unexpected('an escape such as \\\\, \\n or \\u00e9');
  }

  private unexpected(expected: string): ProblemError {
    const field = this.path.length === 0 ? undefined : fieldName(this.path);
    const place = `${placeOf(this.bytes, this.offset)}${field === undefined ? '' : `, in ${field}`}`;
    const found = describeByte(this.current());
    const detail = `The body is not valid JSON at ${place}: expected ${expected}, but found ${found}.`;
    return refusal('malformed_json', detail, field);
  }
}

function placeOf(bytes: Buffer, offset: number): string {
  let line = 1;
  let lineStart = 0;
  for (let at = 0; at < offset; at++) {
    if (bytes[at] !== NEWLINE) continue;
    line++;
    lineStart = at + 1;
  }
  return `line ${line}, column ${bytes.toString('utf8', lineStart, offset).length + 1}`;
}

function describeByte(byte: number): string {
  if (byte === END) return 'the end of the body';
  if (byte === NEWLINE || byte === RETURN) return 'a line break';
  if (byte === byteOf("'")) return 'a single quote';
  if (byte > TILDE) return 'a character outside ASCII, such as a curly quote or a no-break space';
  return byte < SPACE ? 'a control character' : `'${String.fromCharCode(byte)}'`;
}
