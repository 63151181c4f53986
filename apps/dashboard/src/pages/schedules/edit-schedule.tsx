import type { ScheduleView } from '@tocsin/contracts';
import { type ReactNode, useState } from 'react';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { path } from '../../api/client';
import { changesIn, Field, numberOrNull, textOrNull } from '../../components/form';
import { cronText } from '../../text/cron';

const READERS = {
  cron: textOrNull,
  dialect: textOrNull,
  timezone: textOrNull,
  everySeconds: numberOrNull,
  callbackUrl: textOrNull,
  queue: textOrNull,
  timeoutSeconds: numberOrNull,
  overlap: textOrNull,
  catchUp: textOrNull,
};
const DIALECTS: readonly NonNullable<ScheduleView['dialect']>[] = [
  'debian',
  'kubernetes',
  'quartz',
  'spring',
  'aws',
];
const OVERLAPS: readonly ScheduleView['overlap'][] = ['allow', 'skip', 'queue'];
const CATCH_UPS: readonly ScheduleView['catchUp'][] = ['latest', 'all', 'skip'];

interface Props {
  readonly schedule: ScheduleView;
}

export function EditSchedule({ schedule }: Props): ReactNode {
  return (
    <DialogButton label="Edit" title="Edit the schedule" aim="change the schedule">
      <ActionForm
        submit="Save"
        done="Saved."
        callOf={(typed) => ({
          method: 'PATCH',
          path: path`/schedules/${schedule.name}`,
          body: changesIn(typed, READERS),
        })}
      >
        <Fields schedule={schedule} />
      </ActionForm>
    </DialogButton>
  );
}

const optionsOf = (values: readonly string[]): ReactNode =>
  values.map((value) => <option key={value}>{value}</option>);

function Fields({ schedule }: Props): ReactNode {
  const { owner, callbackUrl } = schedule;
  const [cron, setCron] = useState(schedule.cron ?? '');
  const [dialect, setDialect] = useState<string>(schedule.dialect ?? '');
  return (
    <>
      {owner !== undefined && (
        <p className="notice warn">
          It belongs to the file labelled {owner}. The next <code>tocsin apply</code> of that file
          undoes this change.
        </p>
      )}
      <Field label="Cron expression" hint={cronText(cron, dialect) ?? undefined}>
        <input name="cron" value={cron} onChange={({ target }) => setCron(target.value)} />
      </Field>
      <Field label="Dialect" hint="The system whose rules the expression is read by.">
        <select name="dialect" value={dialect} onChange={({ target }) => setDialect(target.value)}>
          <option value="">None</option>
          {optionsOf(DIALECTS)}
        </select>
      </Field>
      <div className="pairs">
        <Field label="Time zone">
          <input name="timezone" defaultValue={schedule.timezone ?? ''} />
        </Field>
        <Field label="Or seconds between runs">
          <input
            name="everySeconds"
            type="number"
            min={0}
            step="any"
            defaultValue={schedule.everySeconds ?? ''}
          />
        </Field>
      </div>
      {callbackUrl !== null && (
        <Field label="Callback URL" hint="Its headers and its payload are kept.">
          <input name="callbackUrl" type="url" required defaultValue={callbackUrl} />
        </Field>
      )}
      <div className="pairs">
        <Field label="Queue">
          <input name="queue" defaultValue={schedule.queue} />
        </Field>
        <Field label="Timeout in seconds">
          <input
            name="timeoutSeconds"
            type="number"
            min={0}
            step="any"
            defaultValue={schedule.timeoutSeconds}
          />
        </Field>
        <Field label="Overlap">
          <select name="overlap" defaultValue={schedule.overlap}>
            {optionsOf(OVERLAPS)}
          </select>
        </Field>
        <Field label="Catch-up">
          <select name="catchUp" defaultValue={schedule.catchUp}>
            {optionsOf(CATCH_UPS)}
          </select>
        </Field>
      </div>
    </>
  );
}
