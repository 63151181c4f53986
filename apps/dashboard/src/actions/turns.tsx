import { useQueryClient } from '@tanstack/react-query';
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useRef,
  useState,
} from 'react';
import { pause } from '../api/pause';
import { readAgain } from '../api/reading';

/** Longer than the gap in a double tap or a doubled key press. */
const SHORTEST_TURN_MS = 500;
/** In an outage, the buttons come back without waiting for the page. */
const READ_AGAIN_WITHIN_MS = 3000;

interface Turns {
  readonly isTaken: boolean;
  /** Runs the action, unless another has the turn. */
  readonly take: (action: () => Promise<void>) => void;
}

const TurnContext = createContext<Turns>({ isTaken: true, take: () => undefined });

export const useTurns = (): Turns => use(TurnContext);

/**
 * Lets one action run at a time in the whole page. Its turn lasts until the page shows the result,
 * since a button may then mean something else: Pause has become Resume, or another row has moved up.
 */
export function OneActionAtATime({ children }: { readonly children: ReactNode }): ReactNode {
  const queries = useQueryClient();
  const [isTaken, setTaken] = useState(false);
  // A second press can come before the first has been rendered.
  const isRunning = useRef(false);

  useEffect(() => {
    function ignoreHeldEnter(event: KeyboardEvent): void {
      if (event.repeat && event.key === 'Enter') event.preventDefault();
    }
    document.addEventListener('keydown', ignoreHeldEnter);
    return () => document.removeEventListener('keydown', ignoreHeldEnter);
  }, []);

  async function run(action: () => Promise<void>): Promise<void> {
    const shortest = pause(SHORTEST_TURN_MS);
    try {
      await action();
      await Promise.race([readAgain(queries), pause(READ_AGAIN_WITHIN_MS)]);
      await shortest;
    } finally {
      isRunning.current = false;
      setTaken(false);
    }
  }

  function take(action: () => Promise<void>): void {
    if (isRunning.current) return;
    isRunning.current = true;
    setTaken(true);
    void run(action);
  }

  return <TurnContext value={{ isTaken, take }}>{children}</TurnContext>;
}

/**
 * Every button that changes something is one of these. It is off during a turn, but keeps the focus.
 * It also ignores the second click of a double click, wherever the first one landed.
 */
export function TurnButton({ onClick, ...button }: ComponentProps<'button'>): ReactNode {
  const { isTaken } = useTurns();
  return (
    <button
      {...button}
      aria-disabled={isTaken || button.disabled}
      onClick={(event) => {
        if (isTaken || event.detail > 1) event.preventDefault();
        else onClick?.(event);
      }}
    />
  );
}
