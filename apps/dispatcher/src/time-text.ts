/** Triggers that are sent together were mostly due together, and `Date` is slow to print a time. */
let last = { at: NaN, text: '' };

export function timeTextOf(at: number): string {
  if (at !== last.at) last = { at, text: new Date(at).toISOString() };
  return last.text;
}
