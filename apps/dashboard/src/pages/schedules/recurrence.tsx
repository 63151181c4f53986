import type { ScheduleView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { cronText } from '../../text/cron';
import { secondsText } from '../../text/time';

export function Recurrence({ schedule }: { readonly schedule: ScheduleView }): ReactNode {
  const { cron, dialect, timezone, everySeconds } = schedule;
  if (everySeconds !== null) return `Every ${secondsText(everySeconds)}`;
  return (
    <>
      <code>{cron}</code>{' '}
      <span className="muted">{[dialect ?? [], timezone].flat().join(', ')}</span>
      <div>{cronText(cron ?? '', dialect)}</div>
    </>
  );
}
