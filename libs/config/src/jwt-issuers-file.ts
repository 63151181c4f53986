import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf } from '@tocsin/system';
import { isNode, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import type { JwtConfig } from './config';
import { issuersSchemaIn } from './jwt-issuer.schema';

/** It quotes no value, since a secret may have been put in the wrong place. */
export interface Mistake {
  readonly found: string;
  readonly expected: string;
}

/** The issuers in a YAML file, or its first mistake. */
export function readIssuersFile(path: string): JwtConfig[] | Mistake {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    return { found: codeOf(error) ?? 'an error', expected: 'the path of a readable YAML file' };
  }
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): string => `line ${lineCounter.linePos(offset).line || 1}`;
  // This schema reads every scalar as text, so a subject such as 007 keeps its spelling.
  const document = parseDocument(text, { lineCounter, schema: 'failsafe' });
  const [error] = document.errors;
  if (error) return { found: `${error.code} at ${lineAt(error.pos[0])}`, expected: 'valid YAML' };

  let contents: unknown;
  try {
    contents = document.toJS();
  } catch {
    return { found: 'an alias that cannot be resolved', expected: 'quotes around a leading *' };
  }
  const parsed = issuersSchemaIn(dirname(resolve(path))).safeParse(contents);
  if (parsed.success) return parsed.data.issuers;
  const { path: place = [], message = '' } = parsed.error.issues[0] ?? {};
  // A missing field has no line, so the nearest thing around it is named.
  const node = place
    .map((_, index) => document.getIn(place.slice(0, index + 1), true))
    .findLast(isNode);
  const name = z.core.toDotPath(place) || 'the file';
  return { found: `a mistake in ${name} at ${lineAt(node?.range?.[0])}`, expected: message };
}
