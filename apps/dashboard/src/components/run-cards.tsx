import type { RunView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { payloadIn } from '../api/payload';
import { Link } from '../shell/address';
import { bytesText, countText } from '../text/numbers';
import { secondsText } from '../text/time';
import { CopyButton } from './copy-button';
import { Facts } from './facts';
import { Card } from './page';
import { Empty } from './states';
import { Block, Line } from './user-text';

export function targetText({ callbackUrl, kafka }: Pick<RunView, 'callbackUrl' | 'kafka'>): string {
  return callbackUrl ?? `kafka:${kafka?.topic ?? ''}`;
}

export function Tags({ tags }: { readonly tags: readonly string[] }): ReactNode {
  return tags.map((tag) => (
    <Link key={tag} className="tag" to="/triggers" parameters={{ tag }}>
      <Line text={tag} />
    </Link>
  ));
}

export function QueueLink({ queue }: { readonly queue: string }): ReactNode {
  return (
    <Link className="plain-link" to="/triggers" parameters={{ queue }}>
      {queue}
    </Link>
  );
}

function retryText({ maxAttempts, backoffSeconds }: RunView['retry']): string {
  const waits = backoffSeconds.slice(0, maxAttempts - 1).map(secondsText);
  const attempts = countText(maxAttempts, 'attempt');
  return waits.length === 0 ? attempts : `${attempts}, with waits of ${waits.join(', ')}`;
}

/** How a trigger, or each run of a schedule, is delivered. */
export function DeliveryCard({ run }: { readonly run: RunView }): ReactNode {
  const { kafka, expiresAfterSeconds, tags } = run;
  const headers = Object.keys(run.headers ?? kafka?.headers ?? {});
  return (
    <Card title="Delivery">
      <Facts
        facts={{
          Target: (
            <code>
              {run.method} <Line text={targetText(run)} />
            </code>
          ),
          'Record key': typeof kafka?.key === 'string' && <Line text={kafka.key} />,
          Headers: headers.length > 0 && <Line text={headers.join(', ')} />,
          Body: run.bodyFormat,
          Queue: <QueueLink queue={run.queue} />,
          Priority: run.priority,
          Retry: retryText(run.retry),
          Timeout: secondsText(run.timeoutSeconds),
          Expires: expiresAfterSeconds !== null && `${secondsText(expiresAfterSeconds)} after due`,
          Tags: tags.length > 0 && <Tags tags={tags} />,
        }}
      />
    </Card>
  );
}

export function PayloadCard({ response }: { readonly response: string }): ReactNode {
  const payload = payloadIn(response);
  if (payload === null) {
    return (
      <Card title="Payload">
        <Empty title="No payload" />
      </Card>
    );
  }
  const aside = (
    <>
      {bytesText(new Blob([payload]).size)} <CopyButton text={payload} />
    </>
  );
  return (
    <Card title="Payload" aside={aside}>
      <Block text={payload} />
    </Card>
  );
}
