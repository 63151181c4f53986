import { createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';
import { Dialog } from '../components/dialog';
import { useToast } from '../components/toasts';
import { TurnButton } from './turns';

interface Props {
  readonly label: string;
  readonly title: string;
  /** What it does, worded to follow "Could not". */
  readonly aim: string;
  readonly className?: string;
  /** Why it cannot be used just now. */
  readonly hindrance?: string;
  /** The dialog's content, which ends in an `ActionForm`. */
  readonly children: ReactNode;
}

interface OpenDialog {
  readonly aim: string;
  readonly close: () => void;
  /** While a call is under way, its own result is what gets reported. */
  readonly setSending: (isSending: boolean) => void;
}

const DialogContext = createContext<OpenDialog | null>(null);

export function useOpenDialog(): OpenDialog {
  const dialog = use(DialogContext);
  if (dialog === null) throw new Error('Expected to be within a DialogButton');
  return dialog;
}

/**
 * Asks first. The dialog keeps the content that it opened with, however the page changes behind it.
 * If the button leaves the page, its action no longer applies, and the dialog closes and says so.
 */
export function DialogButton(props: Props): ReactNode {
  const [opened, setOpened] = useState<Props | null>(null);
  const unsentAim = useRef<string | null>(null);
  const toast = useToast();
  useEffect(
    () => () => {
      if (unsentAim.current === null) return;
      const text = `Did not ${unsentAim.current}: things changed while the dialog was open, and the page shows how they stand now.`;
      toast({ tone: 'warn', text });
    },
    [toast],
  );

  function show(shown: Props | null): void {
    unsentAim.current = shown?.aim ?? null;
    setOpened(shown);
  }
  const close = (): void => show(null);
  function setSending(isSending: boolean): void {
    unsentAim.current = isSending ? null : props.aim;
  }

  const { className, hindrance } = props;
  return (
    <>
      <TurnButton
        className={className}
        disabled={hindrance !== undefined}
        title={hindrance}
        onClick={() => show(props)}
      >
        {props.label}
      </TurnButton>
      {opened && (
        <Dialog title={opened.title} onClose={close}>
          <DialogContext value={{ aim: opened.aim, close, setSending }}>
            {opened.children}
          </DialogContext>
        </Dialog>
      )}
    </>
  );
}
