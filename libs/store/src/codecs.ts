import { messageOf } from '@tocsin/system';
import { StoreDamagedError } from './key-value-store';

/** 12 hex digits. In two halves, since V8 prints small integers many times faster than large ones. */
export function hexTime(at: number): string {
  const half = 0x1000000;
  return (
    (Math.floor(at / half) + half).toString(16).slice(1) +
    ((at % half) + half).toString(16).slice(1)
  );
}

export function decoding<T>(decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw new StoreDamagedError(`A stored value cannot be read: ${messageOf(error)}`);
  }
}
