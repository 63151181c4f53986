import type { TriggerList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../api/client';
import { Link } from '../shell/address';
import { durationText } from '../text/time';
import { Badge } from './badge';
import { shownTargetOf } from './targets';
import { type Column, Table } from './table';
import { NONE, TimeAndRelative } from './time';
import { Line } from './user-text';

/** It names its caller only in a list of all callers' triggers. */
export type Listed = TriggerList['items'][number] & { readonly caller?: string };

/** Less than this is how history always is. */
const NOTABLE_LAG_MS = 5000;

interface LinkProps {
  readonly id: string;
  readonly caller?: string;
}

export function TriggerLink({ id, caller }: LinkProps): ReactNode {
  return (
    <Link to={path`/triggers/${id}`} parameters={caller === undefined ? {} : { caller }} title={id}>
      <code>trg_…{id.slice(-8)}</code>
    </Link>
  );
}

export function LagNotice({ lagMs }: { readonly lagMs: number }): ReactNode {
  if (lagMs < NOTABLE_LAG_MS) return null;
  return <p className="notice warn">History is up to {durationText(lagMs)} behind.</p>;
}

const textOrNone = (text: string | null): ReactNode =>
  text === null ? NONE : <Line text={text} />;

interface Props {
  readonly triggers: readonly Listed[];
  readonly time?: 'fireAt' | 'endedAt';
  /** The zone of the schedule that they are runs of. */
  readonly zone?: string | null;
  readonly empty: ReactNode;
}

export function TriggerTable({ triggers, time = 'fireAt', zone, empty }: Props): ReactNode {
  const columns: Column<Listed>[] = [
    {
      name: 'Trigger',
      cell: ({ triggerId, caller }) => <TriggerLink id={triggerId} caller={caller} />,
    },
    {
      name: 'Caller',
      kind: 'wide',
      cell: ({ caller }) => caller,
      isShown: triggers.some(({ caller }) => caller),
    },
    { name: 'Status', cell: ({ status }) => <Badge status={status} /> },
    {
      name: time === 'fireAt' ? 'Fires at' : 'Failed at',
      cell: (trigger) => <TimeAndRelative at={trigger[time]} zone={zone} />,
    },
    {
      name: 'Key',
      kind: 'wide',
      cell: ({ key }) => textOrNone(key),
      isShown: triggers.some(({ key }) => key !== null),
    },
    {
      name: 'Target',
      kind: 'wide',
      cell: (trigger) =>
        textOrNone(trigger.status === 'rejected' ? null : shownTargetOf(trigger).address),
    },
    { name: 'Attempts', kind: 'number', cell: ({ attempts }) => attempts },
    {
      name: 'Last error',
      kind: 'wide',
      cell: ({ lastError }) => textOrNone(lastError),
      isShown: triggers.some(({ lastError }) => lastError !== null),
    },
  ];
  return (
    <Table rows={triggers} keyOf={({ triggerId }) => triggerId} columns={columns} empty={empty} />
  );
}
