import type { ScheduleView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { cronText } from '../../text/cron';
import { secondsText } from '../../text/time';

export function Recurrence({ schedule }: { readonly schedule: ScheduleView }): ReactNode {
  const { cron, timezone, everySeconds } = schedule;
  if (everySeconds !== null) return `Every ${secondsText(everySeconds)}`;
  return (
    <>
      <code>{cron}</code> <span className="muted">{timezone}</span>
      <div>{cronText(cron ?? '')}</div>
    </>
  );
}
