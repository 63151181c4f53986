import type { Incident } from '@tocsin/domain';
import type { RefusedRecord } from '@tocsin/public-topics';
import type { IntakeContext } from './intake-context';

/** Adds refused records to their callers' notices. Only a record that could have acted as a caller is told to it. */
export function tellOfRefusals(
  { control, gateway }: IntakeContext,
  refused: readonly RefusedRecord[],
  boundCaller: string | undefined,
): void {
  const byCaller = new Map<string, Incident[]>();
  for (const { caller: named, problem } of refused) {
    const caller = boundCaller ?? (named && control.caller(named)?.kafkaIntake ? named : undefined);
    const incident: Incident = {
      kind: 'rejected',
      triggerId: null,
      destination: null,
      error: problem.code,
    };
    if (caller !== undefined && !byCaller.get(caller)?.push(incident))
      byCaller.set(caller, [incident]);
  }
  for (const [caller, incidents] of byCaller) {
    const settings = control.notices(caller);
    if (settings) gateway.tell(caller, settings, incidents);
  }
}
