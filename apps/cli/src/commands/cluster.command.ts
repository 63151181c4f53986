import type { Cluster, ClusterProcess, Partition } from '@tocsin/client';
import type { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { EXIT } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';
import { printRegions, regionCommands } from './regions.command';

const COLUMNS: Columns<Partition> = {
  PARTITION: ({ partition }) => partition,
  OWNER: ({ owner }) => owner,
  'IN FLIGHT': ({ inFlight }) => inFlight,
  'INBOX LAG': ({ inboxLag }) => inboxLag,
  'DISPATCHER LAG': ({ dispatcherLag }) => dispatcherLag,
  AUDITOR: ({ auditor }) => auditor,
  'HISTORY LAG MS': ({ auditLagMs }) => auditLagMs,
};

const PROCESS_COLUMNS: Columns<ClusterProcess> = {
  ADDRESS: ({ address }) => address,
  HOST: ({ host }) => host,
  ZONE: ({ zone }) => zone,
  ROLES: ({ roles }) => roles,
  VERSION: ({ version }) => version,
  'NEWEST FORMAT': ({ newestFormat }) => newestFormat,
};

export function clusterCommand(): Command {
  const description = "Show each partition's owner and lag, with the admin key";
  const command = new RemoteCommand('cluster', description, 'admin');
  for (const each of [processesCommand(), upgradeCommand(), ...regionCommands()])
    command.addCommand(each);
  return command.does(async ({ tocsin, output }) => {
    const cluster = await tocsin.admin.cluster();
    const { partitions } = cluster;
    await output.table(partitions, COLUMNS);
    if (!output.isJson) await printRegions(cluster, output);
    if (canUpgrade(cluster)) output.note(formatNote(cluster));
    const unowned = partitions.filter(({ owner }) => owner === null).length;
    if (unowned === 0) return;
    output.note(`No owner answers for ${unowned} of ${partitions.length} partitions.`);
    process.exitCode = EXIT.failed;
  });
}

function processesCommand(): Command {
  const description = "Show each process's version, and the stored format";
  return new RemoteCommand('processes', description, 'admin').does(async ({ tocsin, output }) => {
    const cluster = await tocsin.admin.cluster();
    if (cluster.processes) {
      await output.table(cluster.processes, PROCESS_COLUMNS);
      output.note(formatNote(cluster));
    } else {
      output.note('The processes cannot be listed just now. Try again in a few seconds.');
      process.exitCode = EXIT.failed;
    }
  });
}

function upgradeCommand(): Command {
  const description =
    'Raise the stored format, once every process is of this release. It cannot be undone.';
  return new RemoteCommand('upgrade', description, 'admin').does(async ({ tocsin, output }) => {
    const upgraded = await tocsin.admin.upgrade();
    output.line(upgraded, `The cluster writes stored format ${upgraded.format}.`);
  });
}

function canUpgrade({ format, processes }: Cluster): boolean {
  return processes?.every(({ newestFormat }) => newestFormat > format) ?? false;
}

function formatNote(cluster: Cluster): string {
  const advice = canUpgrade(cluster) ? ' Run `tocsin cluster upgrade` to raise it.' : '';
  return `The cluster writes stored format ${cluster.format}.${advice}`;
}
