import type { IssuedKey, KeyList } from '@tocsin/contracts';
import { type ReactNode, useState } from 'react';
import { ActionButton } from '../../actions/action-button';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { path } from '../../api/client';
import { useRead } from '../../api/reading';
import { CopyButton } from '../../components/copy-button';
import { Facts } from '../../components/facts';
import { textOrNull } from '../../components/form';
import { Card } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { NONE, TimeAndRelative } from '../../components/time';
import { Line } from '../../components/user-text';

type Key = KeyList['items'][number];

const labelOf = ({ label }: Key): ReactNode => (label === undefined ? NONE : <Line text={label} />);

export function KeysCard({ address }: { readonly address: string }): ReactNode {
  const reading = useRead<KeyList>(address);
  const [label, setLabel] = useState('');
  const [issued, setIssued] = useState<IssuedKey | null>(null);
  const issue = (
    <>
      <input
        aria-label="Label of the new key"
        placeholder="Label, if any"
        value={label}
        onChange={({ target }) => setLabel(target.value)}
      />
      <ActionButton<IssuedKey>
        label="Issue a key"
        aim="issue a key"
        done="Issued."
        onDone={(key) => {
          setIssued(key);
          setLabel('');
        }}
        call={{ method: 'POST', path: address, body: { label: textOrNull(label) } }}
      />
    </>
  );
  const revoke = (key: Key): ReactNode => (
    <DialogButton label="Revoke" className="small" title="Revoke this key?" aim="revoke the key">
      <ActionForm
        submit="Revoke the key"
        isDestructive
        done="Revoked."
        callOf={() => ({ method: 'DELETE', path: address + path`/${key.keyId}` })}
      >
        <Facts facts={{ 'Key id': <code>{key.keyId}</code>, Label: labelOf(key) }} />
        <p>Every program that uses it is refused from now on.</p>
      </ActionForm>
    </DialogButton>
  );
  return (
    <Card title="API keys" aside={issue}>
      {issued && (
        <p className="notice good">
          It is shown only this once: <code>{issued.apiKey}</code>{' '}
          <CopyButton text={issued.apiKey} />
        </p>
      )}
      <Loaded reading={reading}>
        {({ body: { items } }) => (
          <Table
            rows={items}
            keyOf={({ keyId }) => keyId}
            empty={<Empty title="No keys have been issued" />}
            columns={[
              { name: 'Key id', cell: ({ keyId }) => <code>{keyId}</code> },
              { name: 'Label', kind: 'wide', cell: labelOf },
              { name: 'Issued', cell: ({ createdAt }) => <TimeAndRelative at={createdAt} /> },
              { name: 'Actions', kind: 'actions', cell: revoke },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
