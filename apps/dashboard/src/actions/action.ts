import type { Warned } from '@tocsin/contracts';
import { ApiError, type Call, isRefusal, messageOf } from '../api/client';
import { useSend } from '../api/session';
import { useToast } from '../components/toasts';

/** What a 202 means. */
const OUTCOMES: Readonly<Partial<Record<string, string>>> = {
  undecided: 'The request is safely in the log, and takes effect when the cluster gets to it.',
  in_flight: 'An attempt is under way and may still arrive. There will be no other.',
};

export interface Action<Body> {
  /** What to say when it has worked. */
  readonly done: string | ((body: Body) => string);
  readonly onDone?: (body: Body) => void;
}

/** Makes an action's call, and says what came of it. It throws if the call fails. */
export function useAction<Body>({ done, onDone }: Action<Body>): (call: Call) => Promise<void> {
  const send = useSend();
  const toast = useToast();
  return async (call) => {
    const { body } = await send<Body & Warned & { outcome?: string; jobId?: string }>(call);
    // A job is always undecided at its start, and reports its own progress.
    const outcome = body.jobId === undefined ? OUTCOMES[body.outcome ?? ''] : undefined;
    const text = outcome ?? (typeof done === 'string' ? done : done(body));
    const warnings = (body.warnings ?? []).map(({ detail }) => `Warning: ${detail}`);
    toast({ tone: warnings.length > 0 ? 'warn' : 'good', text: [text, ...warnings].join(' ') });
    onDone?.(body);
  };
}

/**
 * Says what did not happen. With no answer, or a 5xx, the change may have been made after all.
 *
 * @param aim What the action was to do, such as "cancel the trigger".
 */
export function failureText(aim: string, error: unknown): string {
  if (error instanceof ApiError && !isRefusal(error)) {
    return `The request to ${aim} was not confirmed, and may still take effect. ${error.message}`;
  }
  return `Could not ${aim}. ${messageOf(error)}`;
}
