import type { ScheduleView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { Badge } from '../../components/badge';
import { NONE, Relative } from '../../components/time';
import { Link } from '../../shell/address';
import { countText } from '../../text/numbers';

export function LastResult({ schedule }: { readonly schedule: ScheduleView }): ReactNode {
  const { lastResult, failuresInARow = 0 } = schedule;
  if (lastResult === undefined) return <span className="muted">Not known</span>;
  if (lastResult === null) return NONE;
  return (
    <>
      <Link to={path`/triggers/${lastResult.triggerId}`}>
        <Badge status={lastResult.status} />
      </Link>{' '}
      <span className="muted relative">
        <Relative at={lastResult.at} />
      </span>
      {failuresInARow > 0 && (
        <div className="alarming">{countText(failuresInARow, 'failure')} in a row</div>
      )}
    </>
  );
}
