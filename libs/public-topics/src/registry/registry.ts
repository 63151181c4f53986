import { type Problem, problemOf } from '@tocsin/contracts';
import { backoffMs, type Host, type LogFields, sleep } from '@tocsin/system';
import type { WriterSchema } from '../avro/writer-schema';
import { Complaints } from '../complaints';
import { clip } from '../clip';
import { NotRegisteredError, RegistryUnavailableError, UnusableSchemaError } from './errors';
import { RegistryClient } from './registry-client';
import type { RegistrySettings } from './registry-settings';

export const MAX_CACHED_SCHEMAS = 200;
export const MAX_CACHED_PROBLEMS = 1000;
/** Short, since ids are given out in order and the next schema may take this very one. */
export const PROBLEM_CACHE_MS = 1000;
export const LOOK_UP_GAP_MS = 10;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 3000;

/** A schema registry behind caches. Calls that take a signal wait out its outages. */
export class Registry {
  /** Least recently used first. */
  private readonly schemas = new Map<number, WriterSchema>();
  private readonly problems = new Map<number, { problem: Problem; until: number }>();
  private readonly ids = new Map<string, number>();
  private readonly tries = new Map<number | string, Promise<void>>();
  private readonly complaints: Complaints;
  private readonly closing = new AbortController();
  private nextLookUpAt = 0;
  private lastRegistration: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly client: RegistryClient,
    private readonly host: Omit<Host, 'fail'>,
  ) {
    this.complaints = new Complaints(host, 'Cannot use the schema registry; Avro records wait');
  }

  /** It makes no request. */
  static async open(settings: RegistrySettings, host: Omit<Host, 'fail'>): Promise<Registry> {
    return new Registry(await RegistryClient.load(settings, host.clock), host);
  }

  /** A problem only if the registry has said that the id is unknown, or its schema will not do. */
  schemaOf(id: number, signal: AbortSignal): Promise<WriterSchema | Problem> {
    return this.persist(
      id,
      signal,
      () => this.cached(id),
      () => this.lookUp(id),
    );
  }

  /** Registers the schema if need be. A process has one schema for each subject. */
  idOf(subject: string, text: string, signal: AbortSignal): Promise<number> {
    return this.persist(
      subject,
      signal,
      () => this.ids.get(subject),
      async () => {
        await this.register(subject, text);
      },
    );
  }

  /**
   * One try, after those before it. Registrations at the same time can deadlock Apicurio.
   *
   * @throws RegistryUnavailableError
   */
  async register(subject: string, text: string): Promise<number> {
    const registration = this.lastRegistration.then(() => this.client.register(subject, text));
    this.lastRegistration = registration.catch(() => undefined);
    const id = await registration;
    this.ids.set(subject, id);
    return id;
  }

  /** Abort the signals of the calls under way first. */
  close(): Promise<void> {
    this.closing.abort();
    return this.client.close();
  }

  /** Fetches until the cache has the answer. Whoever wants the same thing shares each try. */
  private async persist<Result>(
    key: number | string,
    signal: AbortSignal,
    cached: () => Result | undefined,
    fetch: () => Promise<void>,
  ): Promise<Result> {
    for (let failures = 0; ; failures++) {
      signal.throwIfAborted();
      const result = cached();
      if (result !== undefined) return result;
      let shared = this.tries.get(key);
      if (!shared) {
        shared = this.tryOnce(key, failures, fetch).finally(() => this.tries.delete(key));
        this.tries.set(key, shared);
      }
      await endOrAbort(shared, signal);
    }
  }

  /** A try that fails includes the wait before the next. */
  private async tryOnce(
    key: number | string,
    failures: number,
    fetch: () => Promise<void>,
  ): Promise<void> {
    const about: LogFields = typeof key === 'number' ? { schemaId: key } : { subject: key };
    const kind = typeof key === 'number' ? 'look-ups' : key;
    try {
      await fetch();
      if (this.complaints.settle(kind)) this.host.logger.info(about, 'The schema registry answers');
    } catch (error) {
      if (!(error instanceof RegistryUnavailableError)) throw error;
      this.closing.signal.throwIfAborted();
      this.complaints.raise(kind, { ...about, reason: error.message });
      // At random, or processes whose registrations collided would collide again.
      const share = 1 - this.host.random.fraction() / 2;
      await sleep(this.host.clock, share * backoffMs(failures, FIRST_RETRY_MS, LAST_RETRY_MS));
    }
  }

  private cached(id: number): WriterSchema | Problem | undefined {
    const schema = this.schemas.get(id);
    if (schema) return remember(this.schemas, id, schema, MAX_CACHED_SCHEMAS);
    const known = this.problems.get(id);
    return known && known.until > this.host.clock.monotonic() ? known.problem : undefined;
  }

  private async lookUp(id: number): Promise<void> {
    const { clock } = this.host;
    const now = clock.monotonic();
    const startAt = Math.max(now, this.nextLookUpAt);
    this.nextLookUpAt = startAt + LOOK_UP_GAP_MS;
    if (startAt > now) await sleep(clock, startAt - now);
    try {
      remember(this.schemas, id, await this.client.schemaOf(id), MAX_CACHED_SCHEMAS);
    } catch (error) {
      const known = { problem: problemFor(id, error), until: clock.monotonic() + PROBLEM_CACHE_MS };
      remember(this.problems, id, known, MAX_CACHED_PROBLEMS);
    }
  }
}

/** Throws again any error that says nothing about the schema. */
function problemFor(id: number, error: unknown): Problem {
  if (error instanceof NotRegisteredError) {
    const detail = `The registry has no schema with id ${id}. The producer must use the same registry as Tocsin.`;
    return problemOf('unknown_schema', detail);
  }
  if (!(error instanceof UnusableSchemaError)) throw error;
  return problemOf('unusable_schema', `Schema ${id} cannot be used: ${clip(error.message)}.`);
}

function remember<Value>(
  cache: Map<number, Value>,
  id: number,
  value: Value,
  limit: number,
): Value {
  cache.delete(id);
  cache.set(id, value);
  for (const oldest of cache.keys()) {
    if (cache.size <= limit) break;
    cache.delete(oldest);
  }
  return value;
}

function endOrAbort(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = (): void => resolve();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
