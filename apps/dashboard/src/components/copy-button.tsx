import type { ReactNode } from 'react';
import { useToast } from './toasts';

export function CopyButton({ text }: { readonly text: string }): ReactNode {
  const toast = useToast();
  // Browsers give a page the clipboard only over HTTPS or loopback.
  if (!isSecureContext) return null;
  function copy(): void {
    navigator.clipboard.writeText(text).then(
      () => toast({ tone: 'good', text: 'Copied.' }),
      () => toast({ tone: 'bad', text: 'The browser did not allow the copy.' }),
    );
  }
  return (
    <button type="button" className="small" onClick={copy}>
      Copy
    </button>
  );
}
