import { orProblem } from './problem';
import { parseQueryFlag } from './query-flag';

it('reads purge as true or false, in any case', () => {
  expect(
    [undefined, 'false', 'true', 'True'].map((value) => parseQueryFlag('purge', value)),
  ).toEqual([false, false, true, true]);
});

it.each([[''], ['yes'], [['true', 'false']]])('never guesses at purge=%j', (value) => {
  expect(orProblem(() => parseQueryFlag('purge', value))).toMatchObject({
    status: 400,
    field: 'purge',
  });
});
