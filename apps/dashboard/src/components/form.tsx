import { type ComponentProps, type ReactNode, useEffect, useRef } from 'react';

/** What a form holds when it is sent. */
export interface Typed {
  readonly of: (name: string) => string;
  /** Whether the field differs from how it was first shown. */
  readonly isChanged: (name: string) => boolean;
}

interface FormProps extends Omit<ComponentProps<'form'>, 'onSubmit' | 'ref'> {
  readonly onSubmit: (typed: Typed) => void;
}

function textIn(values: FormData | null, name: string): string {
  const value = values?.get(name);
  return typeof value === 'string' ? value : '';
}

/** A form that the browser never sends itself, so nothing typed in it can reach an address. */
export function Form({ onSubmit, ...attributes }: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const first = useRef<FormData>(null);
  useEffect(() => {
    first.current = new FormData(form.current ?? undefined);
  }, []);
  return (
    <form
      {...attributes}
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        const of = (name: string): string => textIn(values, name);
        onSubmit({ of, isChanged: (name) => of(name) !== textIn(first.current, name) });
      }}
    />
  );
}

/**
 * The body of a PATCH. It has only the fields that were changed, so it cannot undo what someone else
 * has done to the others. It throws if there are none.
 */
export function changesIn(
  typed: Typed,
  readers: Readonly<Record<string, (text: string) => unknown>>,
): object {
  const changed = Object.entries(readers).filter(([name]) => typed.isChanged(name));
  if (changed.length === 0) throw new Error('No field has been changed.');
  return Object.fromEntries(changed.map(([name, read]) => [name, read(typed.of(name))]));
}

interface FieldProps {
  readonly label: string;
  readonly hint?: string;
  readonly children: ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint !== undefined && <small>{hint}</small>}
    </div>
  );
}

export const numberOrNull = (typed: string): number | null => (typed === '' ? null : Number(typed));
export const textOrNull = (typed: string): string | null => typed.trim() || null;
