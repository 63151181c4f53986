import { type ReactNode, useRef, useState } from 'react';
import { path } from '../api/client';
import { useSession } from '../api/session';
import { Form } from '../components/form';
import { useIsAnyPartStale } from '../components/staleness';
import { TIME_ZONE } from '../text/time';
import { useGo } from './address';
import { Shortcuts } from './shortcuts';

const TRIGGER_ID = /^trg_[0-9a-z]{28}$/i;
const TONES = { Live: 'good', Paused: 'warn', Stale: 'bad' };

export function TopBar({ onLive }: { readonly onLive: (isLive: boolean) => void }): ReactNode {
  const { isLive } = useSession();
  const isStale = useIsAnyPartStale();
  const state = isLive ? (isStale ? 'Stale' : 'Live') : 'Paused';
  const go = useGo();
  const input = useRef<HTMLInputElement>(null);
  const [sought, setSought] = useState('');

  function find(): void {
    const text = sought.trim();
    if (text === '') return;
    if (TRIGGER_ID.test(text)) go(path`/triggers/${text}`);
    else go('/find', { text });
    setSought('');
    input.current?.blur();
  }

  return (
    <header className="top-bar">
      <Form role="search" onSubmit={find}>
        <input
          ref={input}
          type="search"
          aria-label="Find a trigger"
          placeholder="Find by id, key, tag or schedule"
          value={sought}
          onChange={({ target }) => setSought(target.value)}
        />
        <kbd aria-hidden>/</kbd>
      </Form>
      <span className="muted zone">Times in {TIME_ZONE}</span>
      <button
        className={`quiet live ${TONES[state]}`}
        title={isLive ? 'Pause the updates' : 'Resume the updates'}
        aria-pressed={isLive}
        onClick={() => onLive(!isLive)}
      >
        {state}
      </button>
      <Shortcuts onSearch={() => input.current?.focus()} />
    </header>
  );
}
