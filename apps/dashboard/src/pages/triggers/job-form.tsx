import type { BulkJob, BulkUndecided } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionForm } from '../../actions/action-form';
import { type Call, path } from '../../api/client';
import { pause } from '../../api/pause';
import { useReadingOnce } from '../../api/reading';
import type { Send } from '../../api/session';
import { DryRun } from '../../components/dry-run';
import { setParameters } from '../../shell/address';
import { changedBy, countsText } from './job-progress';

const LOOK_EVERY_MS = 250;

interface Props {
  readonly route: string;
  readonly request: object;
  readonly submit: string;
  readonly children: ReactNode;
}

/** Counts what a bulk change would do, and then offers to start that same change. */
export function JobForm({ route, request, submit, children }: Props): ReactNode {
  const startOf = (dryRun: boolean): Call => ({
    method: 'POST',
    path: route,
    body: { ...request, dryRun, wait: false },
  });
  const dryRun = useReadingOnce([route, request], (send, signal) =>
    runToEnd(send, startOf(true), signal),
  );
  return (
    <ActionForm<BulkUndecided>
      submit={submit}
      isDestructive
      done="Started."
      onDone={({ jobId }) => setParameters({ job: jobId })}
      callOf={dryRun.value && changedBy(dryRun.value) > 0 ? () => startOf(false) : null}
    >
      {children}
      <DryRun reading={dryRun}>
        {(job) => (
          <p>
            This will {job.type} <strong>{countsText(job)}</strong>.
          </p>
        )}
      </DryRun>
    </ActionForm>
  );
}

async function runToEnd(send: Send, start: Call, signal: AbortSignal): Promise<BulkJob> {
  const { jobId = '' } = (await send<BulkUndecided>(start)).body;
  for (;;) {
    const { body: job } = await send<BulkJob>({ path: path`/jobs/${jobId}` });
    if (job.status === 'done') return job;
    if (job.status === 'incomplete') throw new Error('Some partition did not take it.');
    await pause(LOOK_EVERY_MS);
    signal.throwIfAborted();
  }
}
