import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useSession } from '../api/session';
import { Dialog } from '../components/dialog';
import { Facts } from '../components/facts';
import { useGo } from './address';
import { sectionsFor } from './sections';

function isMeantForAControl({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isInControl =
    target instanceof Element && target.closest('input, select, textarea, dialog');
  return Boolean(isInControl) || ctrlKey || metaKey || altKey;
}

function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll('main tbody tr:has(a, button)')];
  const next = rows[rows.findIndex((row) => row.contains(document.activeElement)) + step];
  next?.querySelector<HTMLElement>('a, button')?.focus();
}

/** Listens for the keys, and shows the button that lists them. */
export function Shortcuts({ onSearch }: { readonly onSearch: () => void }): ReactNode {
  const sections = sectionsFor(useSession().isAdmin);
  const go = useGo();
  const [isListed, setListed] = useState(false);
  const previousKey = useRef('');

  useEffect(() => {
    const actions: Partial<Record<string, () => void>> = {
      '/': onSearch,
      '?': () => setListed(true),
      j: () => focusRow(1),
      k: () => focusRow(-1),
    };
    for (const { shortcut, to } of sections) actions[`g ${shortcut}`] = () => go(to);

    function onKeyDown(event: KeyboardEvent): void {
      if (isMeantForAControl(event)) return;
      const action = actions[`${previousKey.current} ${event.key}`] ?? actions[event.key];
      previousKey.current = event.key;
      if (action === undefined) return;
      event.preventDefault();
      action();
    }
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  });

  return (
    <>
      <button className="quiet" aria-label="Keyboard shortcuts" onClick={() => setListed(true)}>
        ?
      </button>
      {isListed && (
        <Dialog title="Keyboard shortcuts" onClose={() => setListed(false)}>
          <Facts
            facts={{
              'Find a trigger': <kbd>/</kbd>,
              'Next row': <kbd>j</kbd>,
              'Previous row': <kbd>k</kbd>,
              'Read a focused chart': <kbd>← →</kbd>,
              ...Object.fromEntries(
                sections.map(({ name, shortcut }) => [name, <kbd>g {shortcut}</kbd>]),
              ),
            }}
          />
        </Dialog>
      )}
    </>
  );
}
