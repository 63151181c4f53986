import type { Partition } from '@tocsin/client';
import type { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { EXIT } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';

const COLUMNS: Columns<Partition> = {
  PARTITION: ({ partition }) => partition,
  OWNER: ({ owner }) => owner,
  'IN FLIGHT': ({ inFlight }) => inFlight,
  'INBOX LAG': ({ inboxLag }) => inboxLag,
  'DISPATCHER LAG': ({ dispatcherLag }) => dispatcherLag,
  AUDITOR: ({ auditor }) => auditor,
  'HISTORY LAG MS': ({ auditLagMs }) => auditLagMs,
};

export function clusterCommand(): Command {
  const description = "Show each partition's owner and lag, with the admin key";
  return new RemoteCommand('cluster', description, 'admin').does(async ({ tocsin, output }) => {
    const partitions = await tocsin.admin.partitions();
    await output.table(partitions, COLUMNS);
    const unowned = partitions.filter(({ owner }) => owner === null).length;
    if (unowned === 0) return;
    output.note(`No owner answers for ${unowned} of ${partitions.length} partitions.`);
    process.exitCode = EXIT.failed;
  });
}
