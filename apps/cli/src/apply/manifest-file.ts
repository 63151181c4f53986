import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fieldName, type FieldPath } from '@tocsin/contracts';
import { codeOf, messageOf, OperatorError } from '@tocsin/system';
import { stringify } from 'lossless-json';
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type ScalarTag,
  visit,
} from 'yaml';
import { variable } from '../remote/secrets';

/** An alias may be used this often. A file that multiplies itself by aliases is refused. */
const MAX_ALIASES = 100_000;
const OPTIONS = ['dryRun', 'prune'];

/** A YAML file for `apply`, with its references resolved. */
export class ManifestFile {
  /** The values that came by reference. */
  readonly secrets = new Set<string>();
  private readonly lines = new Map<string, number>();
  private readonly counter = new LineCounter();
  private readonly content: object;

  constructor(
    private readonly name: string,
    text: string,
  ) {
    // YAML takes a bare CR for a line break, but the parser does not.
    const lines = text.split(/\r\n?|\n/);
    const document = parseDocument(lines.join('\n'), {
      lineCounter: this.counter,
      customTags: this.references,
      intAsBigInt: true,
      merge: true,
      stringKeys: true,
      // The pretty form quotes the line, which may hold a secret.
      prettyErrors: false,
    });
    this.expectAnchors(document);
    const [fault] = [...document.errors, ...document.warnings];
    if (fault) {
      const message =
        fault.code === 'MULTIPLE_DOCS' ? 'Expected one document in a file.' : fault.message;
      const { line } = this.counter.linePos(fault.pos[0]);
      throw this.errorAt(line, faultOfPasting(lines[line - 1] ?? '') ?? message);
    }
    if (!isMap(document.contents))
      throw this.errorAt(1, 'Expected a mapping with owner and callers.');
    this.noteLines(document.contents, []);
    const option = OPTIONS.find((each) => this.lines.has(each));
    if (option)
      throw this.errorIn(option, 'This is a flag of the command, and has no place in the file.');
    try {
      this.content = document.toJS({ maxAliasCount: MAX_ALIASES }) as object;
    } catch (error) {
      throw new OperatorError(`${name}: ${messageOf(error)}`);
    }
  }

  /** As JSON text, in which a long number keeps its digits. */
  request(options: { readonly dryRun?: true; readonly prune?: true }): string {
    return stringify({ ...this.content, dryRun: options.dryRun, prune: options.prune }) ?? '';
  }

  /** It names the line of the field, or of the nearest thing around it that the file has. */
  errorIn(field: string, detail: string): OperatorError {
    let path = field;
    while (path !== '' && !this.lines.has(path)) path = path.replace(/(?:^|[.[])[^.[]*$/, '');
    return this.errorAt(this.lines.get(path) ?? 1, path === '' ? detail : `${path}: ${detail}`);
  }

  private errorAt(line: number, message: string): OperatorError {
    return new OperatorError(`${this.name}:${line}: ${message}`);
  }

  /** To YAML, a cron expression that starts with a bare `*` is an alias. */
  private expectAnchors(document: Document): void {
    const anchors = new Set<string | undefined>();
    visit(document, {
      Node: (_, node) => void anchors.add(node.anchor),
      Alias: (_, { source, range }) => {
        if (anchors.has(source)) return;
        const { line } = this.counter.linePos(range?.[0] ?? 0);
        throw this.errorAt(
          line,
          'No anchor has this name. If it is text that starts with *, put it in quotes.',
        );
      },
    });
  }

  private get references(): ScalarTag[] {
    const reference = (tag: string, read: (name: string) => string): ScalarTag => ({
      tag,
      resolve: (name) => {
        const value = read(name);
        this.secrets.add(value);
        return value;
      },
    });
    return [
      reference('!env', fromVariable),
      reference('!file', (path) => fromFile(resolve(dirname(this.name), path))),
    ];
  }

  private noteLines(node: unknown, path: FieldPath): void {
    const note = (start: unknown, value: unknown, step: string | number): void => {
      const offset = isNode(start) ? start.range?.[0] : undefined;
      if (offset !== undefined)
        this.lines.set(fieldName([...path, step]), this.counter.linePos(offset).line);
      this.noteLines(value, [...path, step]);
    };
    if (isSeq(node)) node.items.forEach((item, index) => note(item, item, index));
    if (!isMap(node)) return;
    for (const { key, value } of node.items) if (isScalar(key)) note(key, value, String(key.value));
  }
}

/** The parser's own message does not name what copying from a web page has left in a line. */
function faultOfPasting(line: string): string | undefined {
  if (line.startsWith('```'))
    return 'This line is Markdown, not YAML. Delete it, and any other like it.';
  return /(^ *|[:-])\u00a0/.test(line)
    ? 'This line has a no-break space. Replace it with a plain one.'
    : undefined;
}

function fromVariable(name: string): string {
  const value = variable(name);
  if (value === undefined) throw new Error(`The variable ${name} is not set.`);
  return value;
}

function fromFile(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch (error) {
    throw new Error(`Cannot read ${path} (${codeOf(error) ?? messageOf(error)}).`, {
      cause: error,
    });
  }
}
