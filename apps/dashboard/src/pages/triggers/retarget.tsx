import { type ReactNode, useState } from 'react';
import { DialogButtons } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { Facts } from '../../components/facts';
import { Field, Form } from '../../components/form';
import { Line } from '../../components/user-text';
import { JobForm } from './job-form';

interface Props {
  readonly from?: string;
}

export function Retarget({ from }: Props): ReactNode {
  return (
    <DialogButton label="Retarget" title="Replace a URL prefix" aim="retarget">
      <Steps from={from} />
    </DialogButton>
  );
}

function Steps({ from = '' }: Props): ReactNode {
  const [request, setRequest] = useState({ from, to: '' });
  const [isTyped, setTyped] = useState(false);
  if (isTyped) {
    return (
      <JobForm route="/triggers/retarget" request={request} submit="Retarget">
        <Facts facts={{ From: <Line text={request.from} />, To: <Line text={request.to} /> }} />
        <div>
          <button type="button" className="small" autoFocus onClick={() => setTyped(false)}>
            Change the URLs
          </button>
        </div>
      </JobForm>
    );
  }
  return (
    <Form
      className="stack"
      onSubmit={({ of }) => {
        setRequest({ from: of('from').trim(), to: of('to').trim() });
        setTyped(true);
      }}
    >
      <p>
        It changes all of this caller’s waiting triggers, dead letters and schedules whose URL has
        the old prefix, whatever the search. All else about them is kept.
      </p>
      <Field label="Old prefix" hint="It matches by whole path segments.">
        <input name="from" required defaultValue={request.from} />
      </Field>
      <Field label="New prefix">
        <input name="to" type="url" required defaultValue={request.to} />
      </Field>
      <DialogButtons>
        <button className="primary">Dry run</button>
      </DialogButtons>
    </Form>
  );
}
