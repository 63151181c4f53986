import type { ReactNode } from 'react';

interface Props {
  readonly label: string;
  readonly chosen: string;
  /** What each value is called. */
  readonly choices: readonly (readonly [value: string, name: string])[];
  readonly onChoose: (value: string) => void;
}

export function Segments({ label, chosen, choices, onChoose }: Props): ReactNode {
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map(([value, name]) => (
        <button key={value} aria-pressed={value === chosen} onClick={() => onChoose(value)}>
          {name}
        </button>
      ))}
    </div>
  );
}
