import { isUtf8 } from 'node:buffer';
import { duplicateField, fieldName, type FieldPath, unknownField } from '../field-names';
import {
  MAX_BATCH_TRIGGERS,
  MAX_FIELDS_BYTES,
  MAX_KAFKA_FIELD_BYTES,
  MAX_NESTING_DEPTH,
} from '../limits';
import { refusal } from '../problem';
import { JsonScanner } from './json-scanner';

export type Fields = Record<string, unknown>;

/**
 * One pass yields both parts, and no other parser sees the text, so the two cannot disagree about
 * which member is the payload.
 */
export interface TriggerBody {
  readonly fields: Fields;
  /** The JSON text of `payload`, as a view of the request's own bytes. Copy it to keep it for long. */
  readonly payload: Buffer | null;
}

/** The caller's limit on a payload applies to these, once they are decoded. */
const STRING_PAYLOADS = ['payloadText', 'payloadBase64'];

const UTF8_MARK = Buffer.from([0xef, 0xbb, 0xbf]);

/** Reads a body that must be one JSON object with nothing after it. */
export function readBody<Result>(
  body: Buffer | undefined,
  read: (scanner: JsonScanner) => Result,
): Result {
  if (body === undefined || body.length === 0) {
    throw refusal('malformed_json', 'The body is empty. Send a JSON object.');
  }
  refuseOtherEncodings(body);
  const hasMark = body[0] === UTF8_MARK[0] && UTF8_MARK.equals(body.subarray(0, UTF8_MARK.length));
  const scanner = new JsonScanner(hasMark ? body.subarray(UTF8_MARK.length) : body);
  const result = read(scanner);
  scanner.expectEnd();
  return result;
}

function refuseOtherEncodings(body: Buffer): void {
  if (body.length < 2) return;
  const start = body.readUInt16BE(0);
  if (start === 0x1f8b) {
    throw refusal('unsupported_encoding', 'The body is compressed with gzip. Send it as it is.');
  }
  if (start === 0xfffe || start === 0xfeff || body[0] === 0 || body[1] === 0) {
    throw refusal('unsupported_encoding', 'The body is in UTF-16 or UTF-32. Send it as UTF-8.');
  }
}

function expectObject(scanner: JsonScanner, detail: string): void {
  if (scanner.nextKind() === 'object') return;
  // Text that is not JSON at all is better served by the place of its first error.
  scanner.skipValue();
  throw refusal('invalid_field', detail);
}

export function readTriggerBody(
  scanner: JsonScanner,
  notAnObject = 'A trigger must be a JSON object, with a target and a time.',
): TriggerBody {
  expectObject(scanner, notAnObject);
  const { bytes, offset: triggerStart } = scanner;
  const fields: Fields = {};
  let payload: Buffer | null = null;
  let uncountedBytes = 0;
  scanner.eachMember((name) => {
    const path = [name];
    const isText = scanner.nextKind() === 'scalar';
    const start = scanner.offset;
    skipField(scanner, path);
    if (name === 'payload') {
      if (payload !== null) throw duplicateField(path);
      payload = bytes.subarray(start, scanner.offset);
      expectUtf8(payload, path);
      uncountedBytes += payload.length;
      return;
    }
    const sizeBytes = scanner.offset - start;
    if (name === 'kafka') expectFieldsToFit(sizeBytes, path, MAX_KAFKA_FIELD_BYTES);
    if (name === 'kafka' || (isText && STRING_PAYLOADS.includes(name))) uncountedBytes += sizeBytes;
    expectFieldsToFit(scanner.offset - triggerStart - uncountedBytes, path);
    addField(fields, name, scanner, start);
  });
  return { fields, payload };
}

/** For text that is about to be put inside a request, where it must not end early or add a field. */
export function expectOneJsonValue(text: Buffer, field: string): void {
  const scanner = new JsonScanner(text);
  scanner.path = [field];
  scanner.skipValue();
  scanner.expectEnd();
}

/** Adds the named members to `found` as it goes, so that a later error does not lose them. */
export function collectScalars(
  scanner: JsonScanner,
  names: readonly string[],
  found: Fields,
): void {
  if (scanner.nextKind() !== 'object') return;
  scanner.eachMember((name) => {
    const start = scanner.offset;
    const isWanted = names.includes(name) && scanner.nextKind() === 'scalar';
    scanner.skipValue();
    if (isWanted) addField(found, name, scanner, start);
  });
}

/** Reads an object that has no payload. */
export function readFields(scanner: JsonScanner, maxBytes?: number): Fields {
  expectObject(scanner, 'The body must be a JSON object.');
  const fields: Fields = {};
  scanner.eachMember((name) => {
    const start = scanner.offset;
    skipField(scanner, [name]);
    expectFieldsToFit(scanner.offset, [name], maxBytes);
    addField(fields, name, scanner, start);
  });
  return fields;
}

/** The JSON text of each member of an object. */
export function readMembers(scanner: JsonScanner): Map<string, Buffer> {
  expectObject(scanner, 'This must be an object, with a name for each of its parts.');
  const members = new Map<string, Buffer>();
  scanner.eachMember((name) => {
    if (members.has(name)) throw duplicateField([name]);
    scanner.nextKind();
    const start = scanner.offset;
    scanner.skipValue();
    members.set(name, scanner.bytes.subarray(start, scanner.offset));
  });
  return members;
}

/** An array or an object comes out as an empty object, which no schema for a scalar takes. */
export function readScalar(text: Buffer): unknown {
  const scanner = new JsonScanner(text);
  return scanner.nextKind() === 'scalar' ? scanner.readScalar() : {};
}

/** Goes back over the value that the scanner has just skipped. */
function addField(fields: Fields, name: string, scanner: JsonScanner, start: number): void {
  const { bytes, offset: end } = scanner;
  const path = [name];
  expectNewName(fields, name, path);
  if (hasHighBytes(bytes, start, end)) expectUtf8(bytes.subarray(start, end), path);
  scanner.offset = start;
  fields[name] = readValue(scanner, path);
}

/** Checks a batch's syntax, and gives a scanner at the start of each item in its list. */
export function readBatchBody(scanner: JsonScanner, list: string): JsonScanner[] {
  const shape = `Send {"${list}": [...]}.`;
  expectObject(scanner, `A batch must be a JSON object. ${shape}`);
  let items = undefined as JsonScanner[] | undefined;
  scanner.eachMember((name) => {
    if (name !== list) throw unknownField([name], [list]);
    if (items !== undefined) throw duplicateField([name]);
    if (scanner.nextKind() !== 'array') {
      throw refusal('invalid_field', `${list} must be an array. ${shape}`, name);
    }
    items = findItems(scanner, list);
  });
  if (items !== undefined) return items;
  throw refusal('missing_field', `${list} is required. ${shape}`, list);
}

function findItems(scanner: JsonScanner, list: string): JsonScanner[] {
  const items: JsonScanner[] = [];
  scanner.eachElement(() => {
    if (items.length === MAX_BATCH_TRIGGERS) {
      const detail = `${list} may hold at most ${MAX_BATCH_TRIGGERS} items. Send several batches.`;
      throw refusal('batch_too_large', detail, list);
    }
    scanner.path = [list, items.length];
    items.push(new JsonScanner(scanner.bytes, scanner.offset));
    scanner.skipValue();
  });
  scanner.path = [];
  return items;
}

function skipField(scanner: JsonScanner, path: FieldPath): void {
  scanner.path = path;
  const depth = scanner.skipValue();
  scanner.path = [];
  if (depth <= MAX_NESTING_DEPTH) return;
  const field = fieldName(path);
  const detail = `${field} is nested ${depth} levels deep, and the limit is ${MAX_NESTING_DEPTH}. Flatten it.`;
  throw refusal('nested_too_deeply', detail, field);
}

/** The recursion is bounded, since `skipField` has measured the depth. */
function readValue(scanner: JsonScanner, path: FieldPath): unknown {
  switch (scanner.nextKind()) {
    case 'scalar':
      return scanner.readScalar();
    case 'array': {
      const elements: unknown[] = [];
      scanner.eachElement(() => elements.push(readValue(scanner, [...path, elements.length])));
      return elements;
    }
    case 'object': {
      const members: Fields = {};
      scanner.eachMember((name) => {
        const memberPath = [...path, name];
        expectNewName(members, name, memberPath);
        members[name] = readValue(scanner, memberPath);
      });
      return members;
    }
  }
}

function expectNewName(members: Fields, name: string, path: FieldPath): void {
  // Assigning to this name would set the object's prototype instead of adding a member.
  if (name === '__proto__') throw unknownField(path, []);
  if (Object.hasOwn(members, name)) throw duplicateField(path);
}

function expectFieldsToFit(sizeBytes: number, path: FieldPath, limit = MAX_FIELDS_BYTES): void {
  if (sizeBytes <= limit) return;
  const field = fieldName(path);
  const detail = `With ${field}, the fields take more than ${limit} bytes, not counting any payload. Shorten them.`;
  throw refusal('body_too_large', detail, field);
}

/** Our own fields are short and nearly always ASCII, and this loop is cheaper than a native call. */
function hasHighBytes(bytes: Buffer, start: number, end: number): boolean {
  for (let offset = start; offset < end; offset++) {
    if ((bytes[offset] ?? 0) > 0x7f) return true;
  }
  return false;
}

function expectUtf8(value: Buffer, path: FieldPath): void {
  if (isUtf8(value)) return;
  const repaired = Buffer.from(value.toString());
  const offset = value.findIndex((byte, index) => byte !== repaired[index]);
  const field = fieldName(path);
  const detail = `${field} is not valid UTF-8 near byte ${offset} of its value. Encode the body as UTF-8.`;
  throw refusal('invalid_utf8', detail, field);
}
