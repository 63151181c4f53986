import { admit, NO_CLAIM_YET } from './readers-rule';

const claim = { type: 'Claim' };
const frame = (epoch, sequence) => ({ type: 'EventFrame', epoch, sequence });

function offsetsThatCount(records) {
  let fence = NO_CLAIM_YET;
  return records.flatMap((record, offset) => {
    const next = admit(fence, record, offset);
    fence = next ?? fence;
    return next ? [offset] : [];
  });
}

it.each([
  ['counts frames in sequence', [claim, frame(0, 0), frame(0, 1)], [0, 1, 2]],
  [
    'drops a repeat, however late',
    [claim, frame(0, 0), frame(0, 1), frame(0, 0), frame(0, 2)],
    [0, 1, 2, 4],
  ],
  [
    "drops a deposed owner's frames",
    [claim, claim, frame(0, 0), frame(1, 0), frame(0, 1)],
    [0, 1, 3],
  ],
  ['drops what follows a gap', [claim, frame(0, 1)], [0]],
  ['counts nothing before a claim', [frame(0, 0), claim, frame(1, 0)], [1, 2]],
])('%s', (_, records, offsets) => {
  expect(offsetsThatCount(records)).toEqual(offsets);
});
