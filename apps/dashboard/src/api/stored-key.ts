/*
 * One tab cannot reach another's session storage. So each sign-out leaves a new mark in local storage,
 * and a tab's key counts only while the mark is the one that it saw when it signed in. That also
 * signs out a tab which the browser had put to sleep.
 */

const KEY = 'tocsin.key';
const SIGN_OUT_MARK = 'tocsin.signOut';

const markIn = (storage: Storage): string => storage.getItem(SIGN_OUT_MARK) ?? '';

export function storedKey(): string | null {
  if (markIn(sessionStorage) !== markIn(localStorage)) sessionStorage.removeItem(KEY);
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

export function storeKey(key: string, outlastsTab: boolean): void {
  sessionStorage.removeItem(KEY);
  sessionStorage.setItem(SIGN_OUT_MARK, markIn(localStorage));
  (outlastsTab ? localStorage : sessionStorage).setItem(KEY, key);
}

/** Forgets this tab's key. A tab that has another key stays signed in. */
export function forgetKey(): void {
  const key = storedKey();
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(KEY) === key) storage.removeItem(KEY);
  }
}

export function forgetKeysOfAllTabs(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  localStorage.setItem(SIGN_OUT_MARK, String(Math.random()));
}

/** Calls the listener whenever another tab may have signed out. It returns the way to stop. */
export function watchOtherTabs(listener: () => void): () => void {
  const watch = new AbortController();
  for (const type of ['storage', 'pageshow']) {
    addEventListener(type, listener, { signal: watch.signal });
  }
  return () => watch.abort();
}
