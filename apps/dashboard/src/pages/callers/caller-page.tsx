import type { CallerView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import { path } from '../../api/client';
import { useRead } from '../../api/reading';
import { Facts } from '../../components/facts';
import { Card, Page } from '../../components/page';
import { Loaded } from '../../components/states';
import { useGo, useLastSegment } from '../../shell/address';
import { bytesText, countText } from '../../text/numbers';
import { secondsText } from '../../text/time';
import { listOrNone } from './callers-page';
import { KeysCard } from './keys-card';

export function CallerPage(): ReactNode {
  const id = useLastSegment();
  const address = path`/admin/callers/${id}`;
  const reading = useRead<CallerView>(address);
  return (
    <Page
      title={id}
      parent={{ to: '/callers', name: 'Callers' }}
      actions={reading.value && <DeleteCaller id={id} />}
    >
      <Loaded reading={reading}>
        {({ body: caller }) => (
          <div className="stack">
            <Settings caller={caller} />
            <KeysCard address={`${address}/keys`} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function DeleteCaller({ id }: { readonly id: string }): ReactNode {
  const go = useGo();
  return (
    <DialogButton label="Delete" title={`Delete the caller ${id}?`} aim="delete the caller">
      <ActionForm
        submit="Delete the caller"
        isDestructive
        done={`Deleted ${id}.`}
        onDone={() => go('/callers', { caller: null })}
        callOf={() => ({ method: 'DELETE', path: path`/admin/callers/${id}` })}
      >
        <p>
          Its keys stop working, and its dead letters are cancelled. It must have no schedule and no
          unfinished trigger.
        </p>
      </ActionForm>
    </DialogButton>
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
