import {
  fieldName,
  formatInstant,
  MAX_DELAY_SECONDS,
  MAX_JITTER_SECONDS,
  MAX_YEARS_AHEAD,
  parseInstant,
} from '@tocsin/contracts';
import type { PortableRow, Row, Schedule, Trigger } from '@tocsin/domain';
import { OperatorError } from '@tocsin/system';
import { fitsFormat } from '../inbox-frames';
import { FORMAT_VERSIONS, type FormatVersion, NEWEST_FORMAT } from '../versions';
import type { CallerRow } from './caller-row.schema';
import { fieldsOfDelivery } from './delivery.schema';
import type { Fields } from './field.schemas';
import { type ExportRow, ROW_SCHEMAS } from './row.schemas';

/*
 * An export's version is the stored format of the cluster that it came from. A field that a later
 * version adds is written only where it is used. So a row that an older format can hold has the
 * same line in every version, and one set of schemas reads them all.
 */

const FORMAT = 'tocsin-export';
const END = 'End';
const MAX_QUOTED_LENGTH = 60;
/** Jitter is added after the API has checked the delay. */
const MAX_AHEAD_MS = (MAX_DELAY_SECONDS + MAX_JITTER_SECONDS) * 1000;

export interface Line {
  /** From 1, as an editor counts. */
  readonly number: number;
  readonly text: string;
}

/** Opens a row's sealed values, and seals them for the cluster that they are going to. */
export interface RowResealer {
  /** @throws What `refuse` makes of a fault. */
  reseal(row: ExportRow, refuse: (fault: string) => Error): ExportRow;
}

/** A fault in an export's content. */
export class BadExportError extends OperatorError {}

export function badLine(number: number, fault: string): BadExportError {
  return new BadExportError(`Line ${number}: ${fault}`);
}

export function isPortable(row: Row): row is PortableRow {
  if (row.type === 'Trigger') return !row.purgeRequested;
  // One that still stands follows from its trigger.
  if (row.type === 'Reservation') return row.replacedAt !== null;
  return isKind(row.type);
}

/** The oldest format that can hold a row. */
export function formatNeededBy(row: ExportRow): FormatVersion {
  if (row.type === 'Credential') return 2;
  if (row.type === 'Caller') {
    const { settings, keys, notices, labels } = row;
    const lists = [
      settings?.allowedQueueUrls ?? [],
      labels,
      keys.filter(({ label }) => label !== null),
    ];
    return notices || lists.some(({ length }) => length > 0) ? 2 : 1;
  }
  const fits = (version: FormatVersion): boolean => fitsFormat({ type: 'ImportRow', row }, version);
  return FORMAT_VERSIONS.find(fits) ?? NEWEST_FORMAT;
}

export function firstLine(exportedAt: number, version: FormatVersion): string {
  return lineOf({ format: FORMAT, version, exportedAt: formatInstant(exportedAt) });
}

export function rowLine(row: ExportRow): string {
  if (row.type === 'Caller') return lineOf(callerWithoutDefaults(row));
  if (row.type === 'Credential') return lineOf(row);
  if (row.type === 'Schedule') return lineOf(scheduleWithText(row));
  // The store's codec decides the order of a row's fields, and a reader wants these two first.
  const { type, triggerId, ...rest } = row.type === 'Trigger' ? triggerWithText(row) : row;
  return lineOf({ type, triggerId, ...rest });
}

export function lastLine(rows: number): string {
  return lineOf({ type: END, rows });
}

/**
 * Yields each row once it has been checked. Only when it returns is the export known to be whole.
 *
 * @throws BadExportError that names the line and the field; OperatorError for a missing secret.
 */
export async function* parseExport(
  lines: AsyncIterable<Line>,
  resealer: RowResealer,
): AsyncGenerator<ExportRow> {
  let place: 'start' | 'rows' | 'end' = 'start';
  let rows = 0;
  let exportedAt = 0;
  for await (const { number, text } of lines) {
    if (text.trim() === '') continue;
    if (place === 'end') {
      throw badLine(number, `it comes after the ${END} line. Import each export on its own.`);
    }
    const fields = fieldsOf(number, text);
    if (place === 'start') {
      exportedAt = readFirst(number, fields);
      place = 'rows';
    } else if (fields.type === END) {
      checkCount(number, fields, rows);
      place = 'end';
    } else {
      const row = rowOf(number, fields);
      if (row.type === 'Trigger') checkHorizon(number, row, exportedAt);
      yield resealer.reseal(row, (fault) => badLine(number, fault));
      rows++;
    }
  }
  if (place === 'start') throw new BadExportError('The export is empty.');
  if (place === 'rows') {
    throw new BadExportError(`The export is cut short: no ${END} line follows its ${rows} rows.`);
  }
}

const lineOf = (fields: object): string => `${JSON.stringify(fields)}\n`;

const isKind = (type: unknown): type is ExportRow['type'] =>
  typeof type === 'string' && Object.hasOwn(ROW_SCHEMAS, type);

const quote = (value: unknown): string =>
  value === undefined ? 'none' : JSON.stringify(value).slice(0, MAX_QUOTED_LENGTH);

function callerWithoutDefaults(row: CallerRow): Fields {
  const { settings, keys, notices, labels } = row;
  const unlessEmpty = (list: readonly unknown[]) => (list.length > 0 ? list : undefined);
  return {
    ...row,
    settings: settings && { ...settings, allowedQueueUrls: unlessEmpty(settings.allowedQueueUrls) },
    keys: keys.map((key) => ({ ...key, label: key.label ?? undefined })),
    notices: notices ?? undefined,
    labels: unlessEmpty(labels),
  };
}

function scheduleWithText({ type, caller, name, definition, ...rest }: Schedule): Fields {
  const { recurrence, template } = definition;
  const delivery = fieldsOfDelivery(template.delivery);
  const withDelivery = {
    ...definition,
    recurrence:
      recurrence.type === 'Cron'
        ? { ...recurrence, dialect: recurrence.dialect ?? undefined }
        : recurrence,
    template: { ...template, delivery },
    owner: definition.owner ?? undefined,
    regions: definition.regions ?? undefined,
  };
  const progress = { ...rest.progress, switchedAt: rest.progress.switchedAt || undefined };
  return { type, caller, name, definition: withDelivery, ...rest, progress };
}

function triggerWithText(trigger: Trigger): Fields {
  const { registration, failures } = trigger;
  const delivery = fieldsOfDelivery(registration.delivery);
  return {
    ...trigger,
    // Jobs have ended before an export is written, and a trigger that awaits a purge is not in it.
    jobsBefore: undefined,
    purgeRequested: undefined,
    bulkReplay: trigger.bulkReplay ?? undefined,
    replayWaitMs: trigger.replayWaitMs || undefined,
    registration: { ...registration, delivery, tracestate: registration.tracestate ?? undefined },
    failures: failures.map((each) => ({ ...each, response: each.response.toString('base64') })),
  };
}

function fieldsOf(number: number, text: string): Fields {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold a credential.
    value = undefined;
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Fields;
  throw badLine(number, 'expected one whole JSON object. Is it cut short, wrapped or reformatted?');
}

/** Gives the time of the export. */
function readFirst(number: number, { format, version, exportedAt }: Fields): number {
  if (format !== FORMAT) {
    throw badLine(number, `expected the format "${FORMAT}", found ${quote(format)}.`);
  }
  if (!FORMAT_VERSIONS.some((known) => known === version)) {
    const fix = 'Import it with the release that wrote it, or a later one.';
    const known = FORMAT_VERSIONS.join(' or ');
    throw badLine(number, `expected version ${known}, found ${quote(version)}. ${fix}`);
  }
  const at = parseInstant(String(exportedAt));
  if (typeof at === 'number') return at;
  throw badLine(number, `expected an RFC 3339 time in exportedAt, found ${quote(exportedAt)}.`);
}

/** A change may have put the trigger off at any time up to the export. Cron can rest for decades. */
function checkHorizon(number: number, { registration }: Trigger, exportedAt: number): void {
  if (registration.schedule) return;
  if (registration.fireAt - Math.max(registration.acceptedAt, exportedAt) <= MAX_AHEAD_MS) return;
  const fault = `is more than ${MAX_YEARS_AHEAD} years after the export.`;
  throw badLine(number, `registration.fireAt ${fault}`);
}

function checkCount(number: number, { rows: stated }: Fields, rows: number): void {
  if (stated === rows) return;
  throw badLine(
    number,
    `rows is ${quote(stated)}, but the export holds ${rows}. ` +
      'If lines were added or removed on purpose, correct the count.',
  );
}

function rowOf(number: number, fields: Fields): ExportRow {
  if (!isKind(fields.type)) {
    const known = Object.keys(ROW_SCHEMAS).join(', ');
    const hint = 'A later release may have written it.';
    throw badLine(number, `type must be one of ${known}, found ${quote(fields.type)}. ${hint}`);
  }
  const result = ROW_SCHEMAS[fields.type].safeParse(fields);
  if (result.success) return result.data;

  // A misspelt name comes first, because it is often why another field seems to be missing.
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  const { path = [], message = 'is not valid.' } = unknown
    ? { path: [...unknown.path, ...unknown.keys.slice(0, 1)], message: 'is not a known field.' }
    : (issues[0] ?? {});
  throw badLine(number, `${fieldName(path)} ${message}`);
}
