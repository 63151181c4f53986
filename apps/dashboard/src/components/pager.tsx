import type { ReactNode } from 'react';
import { setParameters, useParameters } from '../shell/address';

export const PAGE_ITEMS = 50;

/** The cursor lives in the address, so the browser's Back goes to the page before. */
export function Pager({ nextCursor }: { readonly nextCursor: string | null }): ReactNode {
  const { cursor } = useParameters();
  if (cursor === undefined && nextCursor === null) return null;
  function turnTo(next: string | null): void {
    setParameters({ cursor: next });
    scrollTo(0, 0);
  }
  return (
    <nav className="pager buttons" aria-label="Pages">
      <button disabled={cursor === undefined} onClick={() => turnTo(null)}>
        First page
      </button>
      <button disabled={nextCursor === null} onClick={() => turnTo(nextCursor)}>
        Next page
      </button>
    </nav>
  );
}
