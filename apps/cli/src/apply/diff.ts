import type { Applied, Change } from '@tocsin/client';

const SIGNS: Readonly<Record<Change['action'], string>> = {
  create: '+',
  update: '~',
  delete: '-',
  keep: '!',
};
const MASK = '***';

/** A value that came by reference is hidden wherever it stands, and so is the one that it replaces. */
export function withoutSecrets(applied: Applied, secrets: ReadonlySet<string>): Applied {
  const isSecret = (value: unknown): boolean =>
    typeof value === 'object' && value !== null
      ? Object.values(value).some(isSecret)
      : secrets.has(String(value));
  const changes = applied.changes.map((change) => ({
    ...change,
    fields: change.fields.map((each) =>
      isSecret([each.from, each.to])
        ? { field: each.field, from: each.from === null ? null : MASK, to: MASK }
        : withoutOldPath(each),
    ),
  }));
  return { ...applied, changes };
}

/** A URL that is given up may have come by reference in an earlier version of the file. */
function withoutOldPath(change: Change['fields'][number]): Change['fields'][number] {
  const { field, from, to } = change;
  if (field !== 'callbackUrl' || typeof from !== 'string') return change;
  const { origin } = new URL(from);
  return typeof to === 'string' && new URL(to).origin === origin
    ? change
    : { ...change, from: `${origin}/${MASK}` };
}

export function linesOf({ action, caller, kind, name, fields, reason }: Change): string[] {
  const title = `${SIGNS[action]} ${kind} ${caller}${name === null ? '' : `/${name}`}`;
  const details = fields.map(({ field, from, to }) => {
    if (to === undefined) return `    ${field}: (not shown)`;
    const change =
      action === 'create' ? JSON.stringify(to) : `${JSON.stringify(from)} → ${JSON.stringify(to)}`;
    return `    ${field}: ${change}`;
  });
  return [reason === undefined ? title : `${title} is kept. ${reason}`, ...details];
}

export function summaryOf({ changes, dryRun, unchanged }: Applied): string {
  const count = (action: Change['action']): number =>
    changes.filter((each) => each.action === action).length;
  const counts = dryRun
    ? `Would create ${count('create')}, change ${count('update')} and delete ${count('delete')}`
    : `Created ${count('create')}, changed ${count('update')} and deleted ${count('delete')}`;
  return `${changes.length === 0 ? 'Nothing to change' : counts}; ${unchanged} unchanged.`;
}
