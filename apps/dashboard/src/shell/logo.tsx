import type { ReactNode } from 'react';

const LOGO = new URL('./logo.svg', import.meta.url).href;

export function Logo(): ReactNode {
  return (
    <span className="logo">
      <img src={LOGO} alt="" width={24} height={24} />
      Tocsin
    </span>
  );
}
