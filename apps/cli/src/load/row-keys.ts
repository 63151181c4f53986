import { createHash } from 'node:crypto';
import { ApiError, type Triggers } from '@tocsin/client';
import { MAX_BATCH_TRIGGERS, type TriggerRequest } from '@tocsin/contracts';
import { fingerprintOf } from '@tocsin/formats';
import type { Draft } from './row';

/*
 * A row's idempotency key comes from what it says and not from where it stands, so that rows can be
 * added, mended and sorted between two loads. There are two forms:
 *
 *     load-1:DIGEST:N   The digest leaves out headers. N counts the rows that share it.
 *     load-2:DIGEST:N   The digest covers everything. N counts rows that are the same in all.
 *
 * Release 0.1.0 gave every row the first form, so rows that differ only in their headers got their
 * N by their order in the file. Which row has which cannot be worked out, and so the service is
 * asked for the fingerprint of the request that holds each such key. A row that finds its own
 * fingerprint keeps that key. Any other gets the second form, except that a row with no headers
 * takes `load-1:DIGEST:1` if it is free, where 0.1.0 would look for it.
 */

/** A draft that has passed its checks. */
export interface Valid extends Draft {
  readonly request: TriggerRequest;
}

export interface ValidRow extends Valid {
  readonly line: number;
  /** As release 0.1.0 read it, if that differs. */
  readonly former: Valid | undefined;
}

/** The rows that share a digest of the first form, and what is known of their keys. */
interface Group {
  readonly digest: string;
  readonly key: string | null;
  rows: number;
  /** The keys up to this N have been looked up. */
  lookedUp: number;
  isFirstFree: boolean;
  isLastTaken: boolean;
}

interface Identity {
  readonly line: number;
  readonly group: Group;
  /** Its place in the group. */
  readonly place: number;
  readonly fingerprint: string;
  readonly formerFingerprint: string | undefined;
  /** For the second form. */
  readonly digest: string;
  readonly mayTakeFirstForm: boolean;
}

interface Question {
  readonly idempotencyKey: string;
  readonly key: string | null;
  readonly onAnswer: (fingerprint: string | null) => void;
}

/** How a service of release 0.1.0, or one that still writes its format, answers the look-up. */
const CANNOT_LOOK_UP = ['route_not_found', 'method_not_allowed', 'upgrade_needed'];

const firstForm = (digest: string, copy: number): string => `load-1:${digest}:${copy}`;
const secondForm = (digest: string, copy: number): string => `load-2:${digest}:${copy}`;

/** Gives the rows of one load their idempotency keys. */
export class RowKeys {
  private canLookUp = true;
  private readonly groups = new Map<string, Group>();
  /** Keys of the first form that no row has claimed yet, by their digest and fingerprint. */
  private readonly unclaimed = new Map<string, string[]>();
  private readonly copies = new Map<string, number>();

  constructor(
    private readonly triggers: Pick<Triggers, 'fingerprints'>,
    private readonly runId: string,
    /** Told of a row whose key depends on its place, since the service is too old for the look-up. */
    private readonly onKeyByPlace: (line: number) => void,
  ) {}

  /** Null for a row that release 0.1.0 has loaded as it read it then. It must not be sent. */
  async keysOf(rows: readonly ValidRow[]): Promise<(string | null)[]> {
    const identities = rows.map((row) => this.identityOf(row));
    try {
      if (this.canLookUp) return await this.keysByContent(identities);
    } catch (error) {
      if (!(error instanceof ApiError && CANNOT_LOOK_UP.includes(error.code))) throw error;
      this.canLookUp = false;
    }
    return identities.map(({ line, group, place, mayTakeFirstForm }) => {
      if (place > 1 && !mayTakeFirstForm) this.onKeyByPlace(line);
      return firstForm(group.digest, place);
    });
  }

  private identityOf(row: ValidRow): Identity {
    const { former, request } = row;
    const own = this.digestWithoutHeaders(row);
    const shared = former ? this.digestWithoutHeaders(former) : own;
    const group = this.groups.get(shared.digest) ?? {
      digest: shared.digest,
      key: (former ?? row).request.key,
      rows: 0,
      lookedUp: 0,
      isFirstFree: false,
      isLastTaken: false,
    };
    this.groups.set(group.digest, group);
    const fingerprint = fingerprintOf(request);
    return {
      line: row.line,
      group,
      place: ++group.rows,
      fingerprint,
      formerFingerprint: former && fingerprintOf(former.request),
      digest: digestOf(own.digest + fingerprint),
      mayTakeFirstForm: !former && !own.hasHeaders,
    };
  }

  private async keysByContent(identities: readonly Identity[]): Promise<(string | null)[]> {
    const claimed = await this.claimEarlierKeys(identities);
    const mayTakeFirst = (identity: Identity): boolean =>
      !claimed.has(identity) && identity.mayTakeFirstForm && identity.group.isFirstFree;
    // The first key may have been another row's when this one was loaded, and be free by now.
    const loadedInSecondForm = new Set<string>();
    await this.ask(
      identities.filter(mayTakeFirst).map(({ digest, group }) => ({
        idempotencyKey: secondForm(digest, 1),
        key: group.key,
        onAnswer: (fingerprint) => fingerprint !== null && loadedInSecondForm.add(digest),
      })),
    );
    return identities.map((identity) => {
      const { digest, group } = identity;
      const earlier = claimed.get(identity);
      if (earlier !== undefined) return earlier;
      if (mayTakeFirst(identity) && !loadedInSecondForm.has(digest)) {
        group.isFirstFree = false;
        return firstForm(group.digest, 1);
      }
      const copy = (this.copies.get(digest) ?? 0) + 1;
      this.copies.set(digest, copy);
      return secondForm(digest, copy);
    });
  }

  /** Looks up as many keys as a group has rows, and twice as many while the last is taken. */
  private async claimEarlierKeys(
    identities: readonly Identity[],
  ): Promise<Map<Identity, string | null>> {
    const claimed = new Map<Identity, string | null>();
    for (let open = identities; open.length > 0;) {
      const groups = [...new Set(open.map(({ group }) => group))];
      await this.ask(groups.flatMap((group) => this.nextQuestions(group)));
      for (const identity of open) {
        const key = this.claim(identity);
        if (key !== undefined) claimed.set(identity, key);
      }
      open = open.filter((identity) => !claimed.has(identity) && identity.group.isLastTaken);
    }
    return claimed;
  }

  private nextQuestions(group: Group): Question[] {
    const from = group.lookedUp;
    group.lookedUp =
      from < group.rows || !group.isLastTaken ? Math.max(from, group.rows) : 2 * from;
    return Array.from({ length: group.lookedUp - from }, (_, index) => {
      const copy = from + index + 1;
      const idempotencyKey = firstForm(group.digest, copy);
      const onAnswer = (fingerprint: string | null): void => {
        if (copy === 1) group.isFirstFree = fingerprint === null;
        group.isLastTaken = fingerprint !== null;
        if (fingerprint === null) return;
        const keys = this.unclaimed.get(group.digest + fingerprint) ?? [];
        keys.push(idempotencyKey);
        this.unclaimed.set(group.digest + fingerprint, keys);
      };
      return { idempotencyKey, key: group.key, onAnswer };
    });
  }

  private claim({ group, fingerprint, formerFingerprint }: Identity): string | null | undefined {
    const take = (wanted: string): string | undefined =>
      this.unclaimed.get(group.digest + wanted)?.pop();
    return formerFingerprint !== undefined && take(formerFingerprint) ? null : take(fingerprint);
  }

  private async ask(questions: readonly Question[]): Promise<void> {
    for (let start = 0; start < questions.length; start += MAX_BATCH_TRIGGERS) {
      const batch = questions.slice(start, start + MAX_BATCH_TRIGGERS);
      const answers = await this.triggers.fingerprints(
        batch.map(({ idempotencyKey, key }) => ({ idempotencyKey, key })),
      );
      batch.forEach(({ onAnswer }, index) => onAnswer(answers[index] ?? null));
    }
  }

  /** Services hold keys that were made from this text, so it must never change. */
  private digestWithoutHeaders({ fields, payload }: Draft): {
    digest: string;
    hasHeaders: boolean;
  } {
    let hasHeaders = false;
    const text = JSON.stringify([this.runId, payload, fields], (name, value: unknown) => {
      if (name === 'headers' && value !== null) hasHeaders = true;
      if (name === 'headers' || value === null) return undefined;
      if (typeof value !== 'object' || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
    });
    return { digest: digestOf(text), hasHeaders };
  }
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest().toString('base64url', 0, 18);
}
