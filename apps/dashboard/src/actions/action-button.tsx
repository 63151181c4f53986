import type { ReactNode } from 'react';
import type { Call } from '../api/client';
import { useToast } from '../components/toasts';
import { type Action, failureText, useAction } from './action';
import { TurnButton, useTurns } from './turns';

interface Props<Body> extends Action<Body> {
  readonly label: string;
  /** What it does, worded to follow "Could not". */
  readonly aim: string;
  readonly className?: string;
  readonly call: Call;
}

/** Makes its call at once. */
export function ActionButton<Body>(props: Props<Body>): ReactNode {
  const { take } = useTurns();
  const run = useAction(props);
  const toast = useToast();
  const fail = (error: unknown): void =>
    toast({ tone: 'bad', text: failureText(props.aim, error) });
  return (
    <TurnButton className={props.className} onClick={() => take(() => run(props.call).catch(fail))}>
      {props.label}
    </TurnButton>
  );
}
