import type { ScheduleView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionButton } from '../../actions/action-button';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { type Call, path } from '../../api/client';
import { useSession } from '../../api/session';
import { Facts } from '../../components/facts';
import { Line } from '../../components/user-text';
import { useGo } from '../../shell/address';
import { EditSchedule } from './edit-schedule';

export function ScheduleActions({ schedule }: { readonly schedule: ScheduleView }): ReactNode {
  const { name, status } = schedule;
  const { caller } = useSession();
  const go = useGo();
  const address = path`/schedules/${name}`;
  const post = (verb: string): Call => ({ method: 'POST', path: `${address}/${verb}` });
  const [label, verb, done] =
    status === 'paused' ? ['Resume', 'resume', 'Resumed.'] : ['Pause', 'pause', 'Paused.'];
  return (
    <>
      <DialogButton label="Delete" title="Delete this schedule?" aim="delete the schedule">
        <ActionForm
          submit="Delete the schedule"
          isDestructive
          done="Deleted."
          onDone={() => go('/schedules')}
          callOf={() => ({ method: 'DELETE', path: address })}
        >
          <Facts facts={{ Schedule: <Line text={name} />, Caller: caller }} />
          <p>Its runs that are waiting are cancelled.</p>
        </ActionForm>
      </DialogButton>
      <EditSchedule schedule={schedule} />
      {status !== 'finished' && (
        <ActionButton label={label} aim={`${verb} the schedule`} done={done} call={post(verb)} />
      )}
      <ActionButton
        label="Run now"
        className="primary"
        aim="run the schedule now"
        done="A run is due now."
        call={post('run')}
      />
    </>
  );
}
