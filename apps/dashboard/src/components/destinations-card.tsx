import type { BreakerWasReset, DestinationList, DestinationView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionButton } from '../actions/action-button';
import { useRead } from '../api/reading';
import { Link } from '../shell/address';
import { numberText } from '../text/numbers';
import { Badge } from './badge';
import { Card } from './page';
import { Empty, Loaded } from './states';
import { Table } from './table';
import { Relative } from './time';
import { Line } from './user-text';

/** A breaker's state, or for a queue that is pulled, its workers'. A busy worker does not pull. */
function stateOf({ breaker, isPulled, inFlight, backlog }: DestinationView) {
  if (isPulled === undefined) return breaker;
  if (isPulled === true || inFlight > 0) return 'pulled';
  if (isPulled === null) return 'unknown';
  return backlog > 0 ? 'no_worker' : 'idle';
}

const isOpen = ({ breaker }: DestinationView): boolean => breaker === 'open';

function ResetBreaker({ destination }: { readonly destination: string }): ReactNode {
  return (
    <ActionButton<BreakerWasReset>
      label="Reset breaker"
      className="small"
      aim="reset the breaker"
      done={({ wasOpen }) =>
        wasOpen
          ? `Closed the breaker of ${destination}. What waits is sent again, slowly at first.`
          : `The breaker of ${destination} had closed already.`
      }
      call={{ method: 'POST', path: '/destinations/reset', body: { destination } }}
    />
  );
}

export function DestinationsCard({ limit }: { readonly limit?: number }): ReactNode {
  const reading = useRead<DestinationList>('/destinations');
  return (
    <Card title="Destinations" aside="The longest overdue first">
      <Loaded reading={reading}>
        {({ body: { items } }) => (
          <Table
            rows={items.slice(0, limit)}
            keyOf={({ destination }) => destination}
            empty={<Empty title="Nothing is waiting for any destination" />}
            columns={[
              { name: 'Destination', kind: 'wide', cell: (row) => <Line text={row.destination} /> },
              { name: 'State', cell: (row) => <Badge status={stateOf(row)} /> },
              {
                name: 'Next probe',
                cell: ({ nextProbeAt }) => <Relative at={nextProbeAt} />,
                isShown: items.some(isOpen),
              },
              { name: 'Oldest due', cell: ({ oldestDueAt }) => <Relative at={oldestDueAt} /> },
              { name: 'Due', kind: 'number', cell: ({ backlog }) => numberText(backlog) },
              { name: 'Pending', kind: 'number', cell: ({ pending }) => numberText(pending) },
              { name: 'In flight', kind: 'number', cell: ({ inFlight }) => numberText(inFlight) },
              {
                name: 'Dead letters',
                kind: 'number',
                cell: ({ destination, deadLetters }) =>
                  deadLetters > 0 ? (
                    <Link to="/dead-letters" parameters={{ destination }}>
                      {numberText(deadLetters)}
                    </Link>
                  ) : (
                    0
                  ),
              },
              {
                name: 'Actions',
                kind: 'actions',
                cell: (row) => isOpen(row) && <ResetBreaker destination={row.destination} />,
                isShown: items.some(isOpen),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
