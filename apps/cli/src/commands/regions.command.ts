import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, Tocsin } from '@tocsin/client';
import type { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { EXIT, UsageError } from '../terminal/exit-codes';
import type { Columns, Output } from '../terminal/output';

const LOOK_EVERY_MS = 500;
const SETTLE_WITHIN_MS = 30_000;

type Region = NonNullable<Cluster['regions']>[number];
type Group = NonNullable<Cluster['globalSchedules']>[number];

const REGION_COLUMNS: Columns<Region> = {
  REGION: ({ name }) => name,
  STATUS: ({ status, isStandingDown }) => (isStandingDown ? `${status}, standing down` : status),
  'SILENT MS': ({ status, silentMs }) => (status === 'here' ? null : silentMs),
};

const GROUP_COLUMNS: Columns<Group> = {
  'GLOBAL SCHEDULES': ({ schedules }) => schedules,
  REGIONS: ({ regions }) => regions,
  ACTIVE: ({ active }) => active ?? '(changing hands)',
};

export async function printRegions(
  { regions, globalSchedules = [] }: Cluster,
  output: Output,
): Promise<void> {
  if (!regions) return;
  await output.table(regions, REGION_COLUMNS);
  if (globalSchedules.length > 0) await output.table(globalSchedules, GROUP_COLUMNS);
}

export function regionCommands(): Command[] {
  return [
    new RemoteCommand(
      'regions',
      'Show the regions, and which runs the global schedules',
      'admin',
    ).does(async ({ tocsin, output }) => printRegions(await regionOf(tocsin), output)),
    switching('hand-over', "Have the other regions run this one's global schedules", true),
    switching('take-back', 'Undo a hand-over', false),
  ];
}

function switching(name: string, description: string, isStandingDown: boolean): Command {
  return new RemoteCommand(name, description, 'admin').does(async ({ tocsin, output }) => {
    let cluster = await regionOf(tocsin);
    await tocsin.admin.standDown(isStandingDown);
    const giveUpAt = performance.now() + SETTLE_WITHIN_MS;
    do {
      await sleep(LOOK_EVERY_MS);
      cluster = await tocsin.admin.cluster();
    } while (!hasSettled(cluster, isStandingDown) && performance.now() < giveUpAt);

    await printRegions(cluster, output);
    if (hasSettled(cluster, isStandingDown)) return;
    output.note(
      'It is stored, but some schedules have not changed hands. They will when their other regions are up.',
    );
    process.exitCode = EXIT.tryAgain;
  });
}

async function regionOf(tocsin: Tocsin): Promise<Cluster> {
  const cluster = await tocsin.admin.cluster();
  if (!cluster.regions) throw new UsageError('This cluster is no region. It has no --region.');
  return cluster;
}

function hasSettled(
  { partitions, regions = [], globalSchedules = [] }: Cluster,
  isStandingDown: boolean,
): boolean {
  const here = regions.find(({ status }) => status === 'here')?.name;
  const isRight = ({ regions: listed, active }: Group): boolean =>
    active !== null &&
    (isStandingDown
      ? active !== here || listed.length === 1
      : active === here || listed[0] !== here);
  return partitions.every(({ owner }) => owner !== null) && globalSchedules.every(isRight);
}
