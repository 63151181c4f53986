import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Call } from '../api/client';
import { Form, type Typed } from '../components/form';
import { useToast } from '../components/toasts';
import { type Action, failureText, useAction } from './action';
import { useOpenDialog } from './dialog-button';
import { TurnButton, useTurns } from './turns';

interface Props<Body> extends Action<Body> {
  readonly submit: string;
  readonly isDestructive?: boolean;
  /** Null while there is nothing to send. It may throw, to refuse what was typed. */
  readonly callOf: ((typed: Typed) => Call) | null;
  /** What to ask before the call is sent, if what was typed calls for a second thought. */
  readonly questionOf?: (typed: Typed) => string | null;
  readonly children: ReactNode;
}

/** A dialog's form. A failure is shown in it, or on the page if the dialog has been closed since. */
export function ActionForm<Body>(props: Props<Body>): ReactNode {
  const { callOf, questionOf } = props;
  const { aim, close, setSending } = useOpenDialog();
  const { take } = useTurns();
  const run = useAction(props);
  const toast = useToast();
  const [problem, setProblem] = useState<string | null>(null);
  const [question, setQuestion] = useState<string | null>(null);
  const isShown = useRef(true);
  useEffect(() => {
    isShown.current = true;
    return () => void (isShown.current = false);
  }, []);

  async function submit(typed: Typed): Promise<void> {
    if (callOf === null) return;
    setProblem(null);
    try {
      const call = callOf(typed);
      const asked = question === null ? (questionOf?.(typed) ?? null) : null;
      setQuestion(asked);
      if (asked !== null) return;
      setSending(true);
      await run(call);
      close();
    } catch (error) {
      fail(failureText(aim, error));
    }
  }

  function fail(text: string): void {
    if (isShown.current) {
      setSending(false);
      setProblem(text);
    } else {
      toast({ tone: 'bad', text });
    }
  }

  return (
    <Form
      className="stack"
      onInput={() => setQuestion(null)}
      onSubmit={(typed) => take(() => submit(typed))}
    >
      {props.children}
      {(problem ?? question) !== null && (
        <p role="alert" className={problem === null ? 'notice warn' : 'notice bad'}>
          {problem ?? question}
        </p>
      )}
      <DialogButtons>
        <TurnButton className={props.isDestructive ? 'danger' : 'primary'} disabled={!callOf}>
          {question === null ? props.submit : `${props.submit} anyway`}
        </TurnButton>
      </DialogButtons>
    </Form>
  );
}

export function DialogButtons({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <div className="buttons">
      <button type="button" onClick={useOpenDialog().close}>
        Back
      </button>
      {children}
    </div>
  );
}
