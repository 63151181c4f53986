import { type ReactNode, useState } from 'react';

const STORED_THEME = 'tocsin.theme';

const storedTheme = (): string => localStorage.getItem(STORED_THEME) ?? 'system';

export function applyStoredTheme(): void {
  document.documentElement.dataset.theme = storedTheme();
}

export function ThemePicker(): ReactNode {
  const [theme, setTheme] = useState(storedTheme);
  function choose(chosen: string): void {
    localStorage.setItem(STORED_THEME, chosen);
    applyStoredTheme();
    setTheme(chosen);
  }
  return (
    <select aria-label="Theme" value={theme} onChange={({ target }) => choose(target.value)}>
      <option value="system">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
