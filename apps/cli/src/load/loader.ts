import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApiError,
  type NewTrigger,
  RateLimitedError,
  RawJson,
  type Triggers,
  type Warning,
} from '@tocsin/client';
import { checkBatchItem, MAX_BATCH_TRIGGERS } from '@tocsin/contracts';
import { previewOf } from './preview';
import { atLine, type Draft, type Fault, type Reading, type Row, unlessRefused } from './row';
import { RowKeys, type Valid, type ValidRow } from './row-keys';

/** Any other failure would meet every row alike. */
const ABOUT_A_ROW = [400, 403, 409, 413, 422];

const PREVIEWED_ROWS = 5;

const KEYS_BY_PLACE: Warning = {
  code: 'keys_by_place',
  detail:
    'Until the service writes stored format 2, rows that differ only in their headers are told apart by their order. Keep it, and add new ones below.',
};

interface Keyed {
  readonly line: number;
  readonly trigger: NewTrigger;
}

/** A warning, and the rows that got it. */
interface Tally extends Warning {
  readonly firstLine: number;
  rows: number;
}

/** Checks rows and registers the good ones. With nowhere to register them, it only checks. */
export class Loader {
  readonly counts = { valid: 0, created: 0, existing: 0, undecided: 0 };
  /** By code. */
  readonly warnings = new Map<string, Tally>();
  /** The first good rows, as they were understood. */
  readonly firstRows: { line: number; trigger: object }[] = [];
  private readonly unordered: Fault[] = [];
  private readonly keys: RowKeys | undefined;

  constructor(
    private readonly triggers: Pick<Triggers, 'addMany' | 'fingerprints'> | undefined,
    runId: string,
  ) {
    this.keys =
      triggers && new RowKeys(triggers, runId, (line) => this.tally(line, [KEYS_BY_PLACE]));
  }

  get faults(): Fault[] {
    return this.unordered.toSorted((one, other) => one.line - other.line);
  }

  async load(rows: Iterable<Row>, onProgress: (rows: number) => void): Promise<void> {
    const batch: ValidRow[] = [];
    let done = 0;
    for (const row of rows) {
      const checked = 'error' in row ? row : atLine(row.line, () => this.check(row));
      if ('error' in checked) this.unordered.push(checked);
      else batch.push(checked);
      if ('request' in checked) this.counts.valid++;
      if (++done % MAX_BATCH_TRIGGERS > 0) continue;
      await this.register(await this.withKeys(batch.splice(0)));
      onProgress(done);
    }
    await this.register(await this.withKeys(batch));
  }

  private check(row: Reading & { line: number }): ValidRow {
    const { line, former, warnings = [] } = row;
    const valid = validated(row);
    // The service gives its own warnings, which may depend on the caller's settings.
    this.tally(line, [...warnings, ...((!this.triggers && valid.request.warnings) || [])]);
    if (this.firstRows.length < PREVIEWED_ROWS)
      this.firstRows.push({ line, trigger: previewOf(row) });
    return { ...valid, line, former: former && unlessRefused(() => validated(former)) };
  }

  /** The rows to send. One that gives its own idempotency key keeps it. */
  private async withKeys(batch: readonly ValidRow[]): Promise<Keyed[]> {
    if (!this.keys) return [];
    const keys = await this.keys.keysOf(
      batch.filter(({ request }) => request.idempotencyKey === null),
    );
    const keyed = batch.flatMap(({ line, fields, payload, request }) => {
      const idempotencyKey = request.idempotencyKey ?? keys.shift();
      if (idempotencyKey === null) return [];
      const json = payload === undefined ? undefined : new RawJson(payload);
      return { line, trigger: { ...fields, payload: json, idempotencyKey } as NewTrigger };
    });
    this.counts.existing += batch.length - keyed.length;
    return keyed;
  }

  private tally(line: number, warnings: readonly Warning[] = []): void {
    // A row counts once, however many of its cells have the same fault.
    const kinds = warnings.filter(
      ({ code }, at) => warnings.findIndex((each) => each.code === code) === at,
    );
    for (const warning of kinds) {
      const tally = this.warnings.get(warning.code) ?? { ...warning, firstLine: line, rows: 0 };
      tally.rows++;
      this.warnings.set(warning.code, tally);
    }
  }

  private async register(batch: readonly Keyed[]): Promise<void> {
    const results = (await this.triggers?.addMany(batch.map(({ trigger }) => trigger))) ?? [];
    for (const [index, result] of results.entries()) {
      const line = batch[index]?.line ?? 0;
      if (result.ok) {
        this.counts[result.outcome ?? (result.created ? 'created' : 'existing')]++;
        this.tally(line, result.warnings);
      } else if (result.error instanceof ApiError && ABOUT_A_ROW.includes(result.error.status)) {
        this.unordered.push({ line, error: result.error.message });
      } else if (result.error instanceof RateLimitedError) {
        // A slow caller is told to wait for longer than the client will, and a new run would be too.
        await sleep(1000 * (result.error.problem.retryAfterSeconds ?? 1));
        return this.register(batch.slice(index));
      } else {
        throw result.error;
      }
    }
  }
}

function validated({ fields, payload }: Draft): Valid {
  const json = payload === undefined ? null : Buffer.from(payload);
  return { fields, payload, request: checkBatchItem({ fields, payload: json }) };
}
