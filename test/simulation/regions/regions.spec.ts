import { Duty } from '@tocsin/domain';
import { simulateRegions } from './simulate';

const SEEDS = process.env.TOCSIN_TEST_SOAK === 'true' ? 3000 : 40;

const failuresOf = (count, Kind) =>
  Array.from({ length: count }, (_, index) =>
    simulateRegions(index + 1, Kind).map((what) => `seed ${index + 1}: ${what}`),
  ).flat();

it(`keeps the promises of global schedules in ${SEEDS} seeds`, () => {
  expect(failuresOf(SEEDS).slice(0, 20)).toEqual([]);
}, 600_000);

it('fails if a region that returns fires before it has learned what the others ran', () => {
  class Hasty extends Duty {
    isOnDuty(regions) {
      return this.standing !== undefined && this.firstOf(regions) === this.settings.name;
    }
  }
  expect(failuresOf(3, Hasty)).toContainEqual(expect.stringContaining('was repeated'));
});

it('fails if a region that was frozen trusts what it heard before', () => {
  class Trusting extends Duty {
    tick(now, ...rest) {
      this.lastTickAt = now;
      super.tick(now, ...rest);
    }
  }
  expect(failuresOf(10, Trusting)).toContainEqual(expect.stringContaining('was repeated'));
});
