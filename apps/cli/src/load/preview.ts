import { MASKED_VALUE } from '@tocsin/contracts';
import { parse } from 'lossless-json';
import type { Draft } from './row';

const MAX_SHOWN_PAYLOAD_LENGTH = 200;

/** A row as it was understood, in the API's terms. Header values are hidden, as in a read. */
export function previewOf({ fields, payload }: Draft): object {
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  const shown = given
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, value]) => [name, shownValue(name, value)] as const);
  return {
    ...Object.fromEntries(shown),
    ...(payload !== undefined && { payload: shownJson(payload) }),
  };
}

function shownValue(name: string, value: unknown): unknown {
  if (typeof value === 'string') return name.startsWith('payload') ? shortened(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (name === 'headers' || name === 'attributes') {
    return Array.isArray(value)
      ? value.map((header: { name: string }) => ({ name: header.name, value: MASKED_VALUE }))
      : Object.fromEntries(Object.keys(value).map((header) => [header, MASKED_VALUE]));
  }
  if (Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([inner, each]) => [inner, shownValue(inner, each)]),
  );
}

function shownJson(text: string): unknown {
  if (text.length > MAX_SHOWN_PAYLOAD_LENGTH) return shortened(text);
  return parse(text, null, { onDuplicateKey: ({ newValue }) => newValue });
}

function shortened(text: string): string {
  return text.length > MAX_SHOWN_PAYLOAD_LENGTH
    ? `${text.slice(0, MAX_SHOWN_PAYLOAD_LENGTH)}…`
    : text;
}
