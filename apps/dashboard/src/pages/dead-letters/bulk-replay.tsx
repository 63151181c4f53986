import { useQuery } from '@tanstack/react-query';
import type { BulkReplayed } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { type Call, send } from '../../api/client';
import { scoped } from '../../api/hooks';
import { useSession } from '../../api/session';
import { DialogButton } from '../../components/actions';
import { Field, numberOrNull } from '../../components/form';
import { Loaded } from '../../components/states';
import { countText, numberText } from '../../text/numbers';

const DEFAULT_RATE = 50;

type Filter = Readonly<Record<string, string | undefined>>;

interface Props {
  readonly label: string;
  readonly className: string;
  readonly filter: Filter;
}

const replayOf = (body: object): Call => ({ method: 'POST', path: '/dead-letters/replay', body });

function doneText({ replayed, skipped, nextCursor }: BulkReplayed): string {
  const rest = nextCursor === null ? '' : ' There are more: replay again for those.';
  return `Replayed ${numberText(replayed)}, and skipped ${numberText(skipped)}.${rest}`;
}

export function BulkReplay({ filter, ...button }: Props): ReactNode {
  return (
    <DialogButton<BulkReplayed>
      {...button}
      title="Replay dead letters"
      submit="Replay"
      done={doneText}
      callOf={(valueOf) => replayOf({ ...filter, ratePerSecond: numberOrNull(valueOf('rate')) })}
    >
      <DryRun filter={filter} />
      <Field label="Each second" hint="Leave it empty to make them all due at once.">
        <input name="rate" type="number" min={0} step="any" defaultValue={DEFAULT_RATE} />
      </Field>
    </DialogButton>
  );
}

/** It reads every dead letter, so it is made once and not kept live. */
function DryRun({ filter }: { readonly filter: Filter }): ReactNode {
  const session = useSession();
  const call = scoped(session, replayOf({ ...filter, dryRun: true }));
  const reading = useQuery({
    queryKey: [call],
    queryFn: () => send<BulkReplayed>(session.key, call),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  return (
    <Loaded reading={reading}>
      {({ replayed, skippedFor: { keyInUse, targetNotAllowed }, nextCursor }) => (
        <p>
          <strong>{countText(replayed, 'trigger')}</strong> will get a fresh set of attempts
          {nextCursor === null ? '.' : ', and more are left for another replay.'}
          {keyInUse > 0 && ` ${numberText(keyInUse)} will not, since their keys are in use again.`}
          {targetNotAllowed > 0 &&
            ` ${numberText(targetNotAllowed)} will not, since their targets are no longer allowed.`}
        </p>
      )}
    </Loaded>
  );
}
