import type { ReactNode } from 'react';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const TONES: Readonly<Partial<Record<string, Tone>>> = {
  delivered: 'good',
  active: 'good',
  closed: 'good',
  serving: 'good',
  here: 'good',
  up: 'good',
  pulled: 'good',
  no_worker: 'bad',
  pending: 'info',
  in_flight: 'warn',
  paused: 'warn',
  half_open: 'warn',
  expired: 'warn',
  failed: 'bad',
  rejected: 'bad',
  open: 'bad',
  unowned: 'bad',
  away: 'bad',
};

function statusText(status: string): string {
  return status.charAt(0).toUpperCase() + status.slice(1).replace('_', ' ');
}

export function Badge({ status }: { readonly status: string }): ReactNode {
  return <span className={`badge ${TONES[status] ?? 'plain'}`}>{statusText(status)}</span>;
}

/** For `Segments`: each status, after a choice of them all. */
export function statusChoices(statuses: readonly string[]): (readonly [string, string])[] {
  return [['', 'All'], ...statuses.map((status) => [status, statusText(status)] as const)];
}
