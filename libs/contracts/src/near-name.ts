import { distance } from 'fastest-levenshtein';

/** From this length on, a name is still plain with two letters wrong. */
const LONG_NAME_LENGTH = 8;

const SHORTEST_STEM = 3;

const wordsOf = (name: string): string[] =>
  name
    .split(/[\s_.-]+|(?<=[a-z\d])(?=[A-Z])/)
    .filter((word) => word !== '')
    .map((word) => word.toLowerCase());

const sorted = (text: string): string => text.split('').sort().join('');

/**
 * The known name that was probably meant, if there is one. `fier_at` is a slip for `fireAt`, and
 * `delay` is short for `delaySeconds` unless another name has that word too.
 */
export function nearName(name: string, known: readonly string[]): string | undefined {
  const words = wordsOf(name);
  const letters = words.join('');
  const [slip] = known
    .map((each) => ({ each, slips: slipsBetween(letters, wordsOf(each).join('')) }))
    .filter(({ slips }) => slips <= (letters.length < LONG_NAME_LENGTH ? 1 : 2))
    .sort((one, other) => one.slips - other.slips);
  if (slip) return slip.each;
  const longer = known.filter((each) => words.every((word) => hasWord(each, word)));
  return words.length > 0 && longer.length === 1 ? longer[0] : undefined;
}

/** A word may be cut short, as `sec` and `secs` are. */
const hasWord = (name: string, word: string): boolean =>
  wordsOf(name).some(
    (own) =>
      own === word ||
      (word.length >= SHORTEST_STEM && own.startsWith(word.replace(/(?<=...)s$/, ''))),
  );

/** A letter out of its place is two edits, and one slip. */
function slipsBetween(one: string, other: string): number {
  const edits = distance(one, other);
  return edits === 2 && sorted(one) === sorted(other) ? 1 : edits;
}
