import type { CallerView, IssuedKey, KeyList } from '@tocsin/contracts';
import { type ReactNode, useState } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/hooks';
import { ActionButton, DialogButton } from '../../components/actions';
import { CopyButton } from '../../components/copy-button';
import { Facts } from '../../components/facts';
import { Card, Page } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { TimeAndRelative } from '../../components/time';
import { useLastSegment } from '../../shell/address';
import { bytesText, countText } from '../../text/numbers';
import { secondsText } from '../../text/time';
import { listOrNone } from './callers-page';

export function CallerPage(): ReactNode {
  const id = useLastSegment();
  const address = path`/admin/callers/${id}`;
  const reading = useRead<CallerView>(address);
  return (
    <Page title={id} parent={{ to: '/callers', name: 'Callers' }}>
      <Loaded reading={reading}>
        {(caller) => (
          <div className="halves">
            <Settings caller={caller} />
            <Keys address={`${address}/keys`} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Settings({ caller }: { readonly caller: CallerView }): ReactNode {
  const { failureRatio, minAttempts, windowSeconds, openSeconds } = caller.breaker;
  const reach = caller.allowLoopback ? 'Public and loopback' : 'Public only';
  return (
    <Card title="Settings">
      <Facts
        facts={{
          'May call': listOrNone(caller.allowedUrls),
          Addresses: caller.allowPrivateNetworks ? 'Public and private' : reach,
          'May publish to': listOrNone(caller.allowedTopics),
          'SQS queues': listOrNone(caller.allowedQueueUrls ?? []),
          'Kafka intake': caller.kafkaIntake ? 'On' : 'Off',
          'Own intake topics': listOrNone(caller.intakeTopics),
          Outcomes: caller.outcomes ? 'On' : 'Off',
          'Largest payload': bytesText(caller.maxPayloadBytes),
          'Registers a second': caller.registersPerSecond ?? 'No limit',
          'Calls at once': caller.maxConcurrentCalls,
          Jitter: secondsText(caller.jitterSeconds),
          Breaker: `Opens when over ${Math.round(failureRatio * 100)}% of at least ${countText(minAttempts, 'attempt')} in ${secondsText(windowSeconds)} fail, and then probes at least every ${secondsText(openSeconds)}`,
        }}
      />
    </Card>
  );
}

function Keys({ address }: { readonly address: string }): ReactNode {
  const reading = useRead<KeyList>(address);
  const [issued, setIssued] = useState<IssuedKey | null>(null);
  const issue = (
    <ActionButton<IssuedKey>
      label="Issue a key"
      className="small"
      done="Issued."
      onDone={setIssued}
      call={{ method: 'POST', path: address }}
    />
  );
  const revoke = (keyId: string): ReactNode => (
    <DialogButton
      label="Revoke"
      className="small"
      title="Revoke this key?"
      submit="Revoke the key"
      isDestructive
      done="Revoked."
      callOf={() => ({ method: 'DELETE', path: address + path`/${keyId}` })}
    >
      <p>Every program that uses it is refused from now on.</p>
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
        {({ items }) => (
          <Table
            rows={items}
            keyOf={({ keyId }) => keyId}
            empty={<Empty title="No keys have been issued" />}
            columns={[
              { name: 'Key id', cell: ({ keyId }) => <code>{keyId}</code> },
              { name: 'Issued', cell: ({ createdAt }) => <TimeAndRelative at={createdAt} /> },
              { name: 'Actions', kind: 'actions', cell: ({ keyId }) => revoke(keyId) },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
