import type { Cluster, GlobalGroupView, RegionView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { Badge } from '../../components/badge';
import { Card } from '../../components/page';
import { Empty } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { NONE } from '../../components/time';
import { numberText } from '../../text/numbers';
import { durationText } from '../../text/time';

const REGION_COLUMNS: Column<RegionView>[] = [
  { name: 'Region', cell: ({ name }) => name },
  { name: 'Status', cell: ({ status }) => <Badge status={status} /> },
  { name: 'Standing down', cell: ({ isStandingDown }) => (isStandingDown ? 'Yes' : 'No') },
  {
    name: 'Silent for',
    kind: 'number',
    cell: ({ status, silentMs }) => (status === 'here' ? NONE : durationText(silentMs)),
  },
];

const GROUP_COLUMNS: Column<GlobalGroupView>[] = [
  { name: 'Regions, in order', kind: 'wide', cell: ({ regions }) => regions.join(', ') },
  { name: 'Active', cell: ({ active }) => active ?? 'Changing hands' },
  { name: 'Schedules', kind: 'number', cell: ({ schedules }) => numberText(schedules) },
];

export function Regions({
  regions,
  globalSchedules = [],
}: Pick<Cluster, 'regions' | 'globalSchedules'>): ReactNode {
  if (!regions) return null;
  return (
    <>
      <Card title="Regions">
        <Table rows={regions} keyOf={({ name }) => name} columns={REGION_COLUMNS} empty={null} />
      </Card>
      <Card title="Global schedules">
        <Table
          rows={globalSchedules}
          keyOf={(group) => [...group.regions, group.active].join()}
          columns={GROUP_COLUMNS}
          empty={<Empty title="None" />}
        />
      </Card>
    </>
  );
}
