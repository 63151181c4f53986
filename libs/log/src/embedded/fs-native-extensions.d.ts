// Releases before 1.6.0 have no types, and 1.6.0 needs Node-API 10, so it crashes Node 20 on loading.
declare module 'fs-native-extensions' {
  /** Takes an exclusive lock on the whole file, or returns false if it is held elsewhere. */
  export function tryLock(fd: number): boolean;
}
