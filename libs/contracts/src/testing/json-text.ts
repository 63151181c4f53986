import fc from 'fast-check';

export const RUNS = { seed: 20270101, numRuns: 2000 };

export const space = fc.constantFrom('', '', ' ', '\t', '\r\n  ');
const padded = (text: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.tuple(space, text, space).map((parts) => parts.join(''));
const string = fc.oneof(
  fc.string({ unit: 'binary' }).map((text) => JSON.stringify(text)),
  fc.constantFrom('"payload"', '"\\u0070\\/"', '"\\ud800"', '"\\\\"', '"\\"}],"'),
);

/** JSON as text, with the spellings that a parser and a printer would not give back. */
export const { value: jsonText } = fc.letrec<{ value: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('null', 'true', 'false', '-0', '1.0', '1E+999', '3889108265204450030', '2e-3'),
    string,
    fc.array(padded(tie('value')), { maxLength: 4 }).map((items) => `[${items.join()}]`),
    fc
      .array(fc.tuple(padded(string), padded(tie('value'))), { maxLength: 4 })
      .map((members) => `{${members.map((member) => member.join(':')).join()}}`),
  ),
}));

const damage = fc.constantFrom('', ...'{}[]",:\\-+.eE01utn \n\0'.split(''));

/** The text with one character added, removed or replaced. */
export function damaged(valid: fc.Arbitrary<string>): fc.Arbitrary<string> {
  return fc.tuple(valid, fc.nat(), fc.nat(1), damage).map(([text, position, removed, inserted]) => {
    const characters = Array.from(text);
    characters.splice(position % (characters.length + 1), removed, inserted);
    return characters.join('');
  });
}
