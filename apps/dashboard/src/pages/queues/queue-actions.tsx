import type { QueueView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionButton } from '../../actions/action-button';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { type Call, path } from '../../api/client';
import { changesIn, Field, numberOrNull } from '../../components/form';

const LIMITS = { ratePerSecond: numberOrNull, concurrency: numberOrNull };

function patch(name: string, body: object): Call {
  return { method: 'PATCH', path: path`/queues/${name}`, body };
}

export function QueueActions({ queue }: { readonly queue: QueueView }): ReactNode {
  const { name, paused } = queue;
  return (
    <>
      <Limits label="Limits" queue={queue} />
      <ActionButton
        label={paused ? 'Resume' : 'Pause'}
        className="small"
        aim={`${paused ? 'resume' : 'pause'} ${name}`}
        done={paused ? `Resumed ${name}.` : `Paused ${name}. Its due triggers wait.`}
        call={patch(name, { paused: !paused })}
      />
    </>
  );
}

interface LimitsProps {
  readonly label: string;
  /** Without one, the dialog asks which. */
  readonly queue?: QueueView;
}

export function Limits({ label, queue }: LimitsProps): ReactNode {
  const hint = queue ? 'Leave it empty for no limit.' : 'Leave it empty to keep it as it is.';
  return (
    <DialogButton
      label={label}
      className={queue && 'small'}
      title="A queue's limits"
      aim="save the limits"
    >
      <ActionForm
        submit="Save"
        done="Saved."
        callOf={(typed) => patch(typed.of('name').trim(), changesIn(typed, LIMITS))}
      >
        <Field label="Queue">
          <input name="name" required readOnly={!!queue} defaultValue={queue?.name} />
        </Field>
        <Field label="Attempts each second" hint={hint}>
          <input
            name="ratePerSecond"
            type="number"
            min={0}
            step="any"
            defaultValue={queue?.ratePerSecond ?? ''}
          />
        </Field>
        <Field label="Attempts at once" hint={hint}>
          <input name="concurrency" type="number" min={1} defaultValue={queue?.concurrency ?? ''} />
        </Field>
      </ActionForm>
    </DialogButton>
  );
}
