import type { ScheduleView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { Badge } from '../../components/badge';
import { type Column, Table } from '../../components/table';
import { shownTargetOf } from '../../components/targets';
import { TimeAndRelative } from '../../components/time';
import { Line } from '../../components/user-text';
import { Link } from '../../shell/address';
import { LastResult } from './last-result';
import { Recurrence } from './recurrence';

const COLUMNS: Column<ScheduleView>[] = [
  {
    name: 'Name',
    kind: 'wide',
    cell: ({ name }) => (
      <Link to={path`/schedules/${name}`}>
        <Line text={name} />
      </Link>
    ),
  },
  { name: 'Status', cell: ({ status }) => <Badge status={status} /> },
  { name: 'Last result', cell: (schedule) => <LastResult schedule={schedule} /> },
  { name: 'Recurs', kind: 'wide', cell: (schedule) => <Recurrence schedule={schedule} /> },
  { name: 'Next run', cell: (row) => <TimeAndRelative at={row.nextRunAt} zone={row.timezone} /> },
  { name: 'Target', kind: 'wide', cell: (row) => <Line text={shownTargetOf(row).address} /> },
];

interface Props {
  readonly schedules: readonly ScheduleView[];
  readonly empty: ReactNode;
}

export function ScheduleTable({ schedules, empty }: Props): ReactNode {
  return <Table rows={schedules} keyOf={({ name }) => name} columns={COLUMNS} empty={empty} />;
}
