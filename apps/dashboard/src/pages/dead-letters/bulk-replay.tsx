import type {
  BulkReplayed,
  DeadLetterGroupList,
  DeadLetterGroupView,
  TriggerView,
} from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { ActionForm } from '../../actions/action-form';
import { DialogButton } from '../../actions/dialog-button';
import type { Call } from '../../api/client';
import { firstItems } from '../../api/pages';
import { useReadingOnce } from '../../api/reading';
import type { Send } from '../../api/session';
import { DryRun } from '../../components/dry-run';
import { type Filter, FilterFacts } from '../../components/filters';
import { Field, numberOrNull, type Typed } from '../../components/form';
import { Line } from '../../components/user-text';
import { countText, numberText } from '../../text/numbers';
import { DEAD_LETTER_FIELDS } from './dead-letter-filter';

const DEFAULT_RATE = 50;
const GROUPS_NAMED = 5;

interface Props {
  readonly label: string;
  readonly className: string;
  readonly filter: Filter;
}

interface Plan {
  /** It ends at the latest failure that was counted, so later ones are not replayed unseen. */
  readonly filter: Filter;
  readonly counts: BulkReplayed;
  readonly groups: readonly DeadLetterGroupView[];
}

const replayOf = (body: object): Call => ({ method: 'POST', path: '/dead-letters/replay', body });

/** Null if no dead letter meets the filter. */
async function planOf(send: Send, asked: Filter): Promise<Plan | null> {
  const latest = await firstItems<TriggerView>(
    send,
    { path: '/dead-letters', parameters: asked },
    1,
  );
  const failedTo = latest.items[0]?.endedAt;
  if (!failedTo) {
    if (latest.nextCursor === null) return null;
    throw new Error(
      'None of the latest dead letters meets this filter. Give an earlier time of failure.',
    );
  }
  const filter = { ...asked, failedTo };
  const [{ body: counts }, { body: all }] = await Promise.all([
    send<BulkReplayed>(replayOf({ ...filter, dryRun: true })),
    send<DeadLetterGroupList>({ path: '/dead-letters/groups' }),
  ]);
  return { filter, counts, groups: all.items };
}

function doneText({ replayed, skipped, nextCursor }: BulkReplayed): string {
  const rest = nextCursor === null ? '' : ' There are more: replay again for those.';
  return `Replayed ${numberText(replayed)}, and skipped ${numberText(skipped)}.${rest}`;
}

export function BulkReplay({ filter, ...button }: Props): ReactNode {
  return (
    <DialogButton {...button} title="Replay dead letters" aim="replay the dead letters">
      <ReplayForm filter={filter} />
    </DialogButton>
  );
}

function ReplayForm({ filter }: Pick<Props, 'filter'>): ReactNode {
  const dryRun = useReadingOnce(['replay', filter], (send) => planOf(send, filter));
  const plan = dryRun.value;
  const callOf =
    plan && plan.counts.replayed > 0
      ? ({ of }: Typed) => replayOf({ ...plan.filter, ratePerSecond: numberOrNull(of('rate')) })
      : null;
  return (
    <ActionForm<BulkReplayed> submit="Replay" done={doneText} callOf={callOf}>
      <FilterFacts fields={DEAD_LETTER_FIELDS} filter={plan?.filter ?? filter} />
      <DryRun reading={dryRun}>
        {(found) =>
          found === null ? (
            <p>There is nothing to replay.</p>
          ) : (
            <>
              {filter.error === undefined && <Groups {...found} />}
              <Counts {...found.counts} />
            </>
          )
        }
      </DryRun>
      <Field label="Each second" hint="Leave it empty to make them all due at once.">
        <input name="rate" type="number" min={0} step="any" defaultValue={DEFAULT_RATE} />
      </Field>
    </ActionForm>
  );
}

/** The destinations and errors, where the filter does not name them. */
function Groups({ filter, groups }: Plan): ReactNode {
  const { destination, failedTo = '' } = filter;
  const among = groups.filter(
    (group) =>
      group.firstFailedAt <= failedTo && group.destination === (destination ?? group.destination),
  );
  if (among.length === 0) return null;
  return (
    <div>
      Their destinations and errors are among these:
      <ul>
        {among.slice(0, GROUPS_NAMED).map((group) => (
          <li key={`${group.destination} ${group.error}`}>
            <Line text={group.destination} />: <Line text={group.error} />
          </li>
        ))}
        {among.length > GROUPS_NAMED && (
          <li>and {countText(among.length - GROUPS_NAMED, 'more group')}</li>
        )}
      </ul>
    </div>
  );
}

function Counts({ replayed, skippedFor, nextCursor }: BulkReplayed): ReactNode {
  const { keyInUse, targetNotAllowed } = skippedFor;
  return (
    <p>
      <strong>{countText(replayed, 'trigger')}</strong> will get a fresh set of attempts
      {nextCursor === null ? '.' : ', and more are left for another replay.'}
      {keyInUse > 0 && ` ${numberText(keyInUse)} will not, since their keys are in use again.`}
      {targetNotAllowed > 0 &&
        ` ${numberText(targetNotAllowed)} will not, since their targets are no longer allowed.`}
    </p>
  );
}
