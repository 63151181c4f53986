import type { TriggerView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionButton } from '../../actions/action-button';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { type Call, path } from '../../api/client';
import { changesIn, Field, textOrNull } from '../../components/form';
import { durationText, instantIn, msOf, TIME_ZONE, typedTimeOf } from '../../text/time';

/** A trigger's expiry moves with its time, so a time far enough back makes it expire unsent. */
function questionAboutTime(typed: string, { fireAt, expiresAt }: TriggerView): string | null {
  const pastMs = Date.now() - msOf(typed);
  if (pastMs < 0) return null;
  const expires = expiresAt !== null && pastMs > msOf(expiresAt) - msOf(fireAt);
  const fate = expires ? 'expire at once, and not be sent' : 'fire at once';
  return `That time was ${durationText(pastMs)} ago, so the trigger will ${fate}.`;
}

export function TriggerActions({ trigger }: { readonly trigger: TriggerView }): ReactNode {
  const { triggerId, status, callbackUrl, nextAttemptAt, fireAt } = trigger;
  const address = path`/triggers/${triggerId}`;
  const patch = (body: object): Call => ({ method: 'PATCH', path: address, body });
  return (
    <>
      {['pending', 'in_flight', 'failed'].includes(status) && (
        <DialogButton label="Cancel" title="Cancel this trigger?" aim="cancel the trigger">
          <ActionForm
            submit="Cancel the trigger"
            isDestructive
            done="Cancelled."
            callOf={() => ({ method: 'DELETE', path: address })}
          >
            <p>No attempt starts afterwards, and it cannot be replayed.</p>
          </ActionForm>
        </DialogButton>
      )}
      {status === 'failed' && callbackUrl !== null && (
        <DialogButton label="Change URL" title="Change where it goes" aim="change the URL">
          <ActionForm
            submit="Save"
            done="Changed. It stays a dead letter until it is replayed."
            callOf={(typed) => patch(changesIn(typed, { callbackUrl: textOrNull }))}
          >
            <Field label="Callback URL">
              <input name="callbackUrl" type="url" required defaultValue={callbackUrl} />
            </Field>
          </ActionForm>
        </DialogButton>
      )}
      {['failed', 'expired'].includes(status) && (
        <ActionButton
          label="Replay"
          className="primary"
          aim="replay the trigger"
          done="Replayed, with a fresh set of attempts."
          call={{ method: 'POST', path: `${address}/replay` }}
        />
      )}
      {status === 'pending' && (
        <>
          <DialogButton label="Reschedule" title="Reschedule" aim="reschedule the trigger">
            <ActionForm
              submit="Save"
              done="Rescheduled."
              questionOf={(typed) => questionAboutTime(typed.of('fireAt'), trigger)}
              callOf={(typed) => patch(changesIn(typed, { fireAt: instantIn }))}
            >
              <Field label="Fires at" hint={`In ${TIME_ZONE}.`}>
                <input
                  name="fireAt"
                  type="datetime-local"
                  step={1}
                  required
                  defaultValue={typedTimeOf(nextAttemptAt ?? fireAt)}
                />
              </Field>
            </ActionForm>
          </DialogButton>
          <ActionButton
            label="Run now"
            className="primary"
            aim="run the trigger now"
            done="It is due now."
            call={patch({ delaySeconds: 0 })}
          />
        </>
      )}
    </>
  );
}
