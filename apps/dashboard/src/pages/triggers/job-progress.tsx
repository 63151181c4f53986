import type { BulkJob } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/reading';
import { Card } from '../../components/page';
import { Loaded } from '../../components/states';
import { setParameters } from '../../shell/address';
import { countText, numberText } from '../../text/numbers';

const STATES = {
  running: ['info', 'Under way.'],
  done: ['good', 'Done.'],
  incomplete: ['bad', 'Incomplete: some partition did not take it. Start it again.'],
} as const;

export function changedBy(job: BulkJob): number {
  const { cancelled = 0, inFlight = 0, triggers = 0, schedules = 0 } = job;
  return cancelled + inFlight + triggers + schedules;
}

export function countsText(job: BulkJob): string {
  const { type, cancelled = 0, inFlight = 0, triggers = 0, schedules = 0 } = job;
  if (type === 'retarget') {
    return `${countText(triggers, 'trigger')} and ${countText(schedules, 'schedule')}`;
  }
  const late = `, and ${numberText(inFlight)} in flight whose attempt may still arrive`;
  return countText(cancelled, 'trigger') + (inFlight > 0 ? late : '');
}

/** The job's id is in the address, so its progress outlasts a reload and can be sent to someone. */
export function JobProgress({ jobId }: { readonly jobId: string }): ReactNode {
  const reading = useRead<BulkJob>(path`/jobs/${jobId}`);
  const hide = (
    <button className="small" onClick={() => setParameters({ job: null })}>
      Hide
    </button>
  );
  return (
    <Card title="Bulk change" aside={hide}>
      <Loaded reading={reading}>{({ body }) => <Progress job={body} />}</Loaded>
    </Card>
  );
}

function Progress({ job }: { readonly job: BulkJob }): ReactNode {
  const { type, status, dryRun, partitions, partitionsDone, examined } = job;
  const [tone, state] = STATES[status];
  const verb = type === 'retarget' ? 'Retargeted' : 'Cancelled';
  return (
    <p className={`notice ${tone}`}>
      <strong>{state}</strong> {dryRun ? 'Counted' : verb} {countsText(job)}. It has looked at{' '}
      {countText(examined, 'row')}, and finished {partitionsDone} of{' '}
      {countText(partitions, 'partition')}.
      {status === 'running' && <progress max={partitions} value={partitionsDone} />}
    </p>
  );
}
