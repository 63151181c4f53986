import type { Cluster, PartitionLagView, ProcessView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { Badge } from '../../components/badge';
import { Figure } from '../../components/facts';
import { Card, Page } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { NONE } from '../../components/time';
import { countText, numberText } from '../../text/numbers';
import { durationText } from '../../text/time';
import { Regions } from './regions';

const shown = (value: number | null, text = numberText): ReactNode =>
  value === null ? NONE : text(value);

const COLUMNS: Column<PartitionLagView>[] = [
  { name: 'Partition', cell: ({ partition }) => partition },
  { name: 'Status', cell: ({ owner }) => <Badge status={owner ? 'serving' : 'unowned'} /> },
  { name: 'Owner', kind: 'wide', cell: ({ owner }) => owner ?? NONE },
  { name: 'Epoch', kind: 'number', cell: ({ epoch }) => shown(epoch) },
  { name: 'In flight', kind: 'number', cell: ({ inFlight }) => shown(inFlight) },
  { name: 'Inbox lag', kind: 'number', cell: ({ inboxLag }) => shown(inboxLag) },
  { name: 'Dispatch lag', kind: 'number', cell: ({ dispatcherLag }) => shown(dispatcherLag) },
  { name: 'History at', kind: 'wide', cell: ({ auditor }) => auditor ?? NONE },
  { name: 'History lag', kind: 'number', cell: (row) => shown(row.auditLagMs, durationText) },
];

const PROCESS_COLUMNS: Column<ProcessView>[] = [
  { name: 'Address', kind: 'wide', cell: ({ address }) => address ?? NONE },
  { name: 'Host', cell: ({ host }) => host ?? NONE },
  { name: 'Zone', cell: ({ zone }) => zone ?? NONE },
  { name: 'Roles', kind: 'wide', cell: ({ roles }) => roles.join(', ') },
  { name: 'Version', cell: ({ version }) => version },
  { name: 'Newest format', kind: 'number', cell: ({ newestFormat }) => newestFormat },
];

export function ClusterPage(): ReactNode {
  const reading = useRead<Cluster>('/admin/cluster');
  return (
    <Page title="Cluster">
      <Loaded reading={reading}>
        {({ body: { format, processes, partitions, ...rest } }) => (
          <>
            <Outage processes={processes} partitions={partitions} />
            <Figures format={format} partitions={partitions} />
            <Regions {...rest} />
            <Card title="Processes">
              <Table
                rows={processes ?? []}
                keyOf={({ address, host }) => address ?? host ?? ''}
                columns={PROCESS_COLUMNS}
                empty={<Empty title="They cannot be listed just now" />}
              />
            </Card>
            <Card title="Partitions" aside="Inbox and dispatch lag are in frames">
              <Table
                rows={partitions}
                keyOf={(row) => row.partition}
                columns={COLUMNS}
                empty={null}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Outage({ processes, partitions }: Omit<Cluster, 'format'>): ReactNode {
  const unserved = partitions.filter(({ owner }) => owner === null).length;
  if (processes !== null && unserved === 0) return null;
  return (
    <p role="alert" className="notice bad">
      {processes === null && 'Kafka is not answering, or processes are joining or leaving. '}
      {unserved > 0 && `Nothing fires in ${countText(unserved, 'partition')} with no owner.`}
    </p>
  );
}

function Figures({ format, partitions }: Omit<Cluster, 'processes'>): ReactNode {
  const owners = partitions.flatMap(({ owner }) => owner ?? []);
  const kept = partitions.filter(({ auditor }) => auditor !== null).length;
  const share = (count: number) => ({
    value: `${count} of ${partitions.length}`,
    isAlarming: count < partitions.length,
  });
  return (
    <div className="card figures">
      <Figure name="Partitions served" {...share(owners.length)} />
      <Figure name="Processors serving" value={new Set(owners).size} />
      <Figure name="Partitions with history" {...share(kept)} />
      <Figure name="Stored format" value={format} />
    </div>
  );
}
