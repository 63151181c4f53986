import fc from 'fast-check';
import { TimingWheel } from '.';

const NOW = Date.UTC(2027, 0, 1);
const DECADE_MS = 3650 * 86_400_000;

describe('TimingWheel', () => {
  it('wakes for the nearest deadline, whatever was added first', () => {
    const wheel = new TimingWheel(NOW);
    wheel.add(NOW + 6 * 3_600_000, 'hours');
    wheel.add(NOW + 60_000, 'minute');
    wheel.add(NOW + 1000, 'second');

    expect(wheel.nextWakeAt()).toBe(NOW + 1000);
    expect(wheel.advance(NOW + 999)).toEqual([]);
    expect(wheel.advance(NOW + 1000)).toEqual(['second']);
  });

  it('rounds a deadline up to a tick', () => {
    const wheel = new TimingWheel(0, 10);
    wheel.add(11, 'item');

    expect(wheel.advance(19)).toEqual([]);
    expect(wheel.advance(20)).toEqual(['item']);
  });

  it.each([2 ** 31, 2 ** 32, 2 ** 32 * 1000, 5 * DECADE_MS])('holds an item %d ms', (delayMs) => {
    const wheel = new TimingWheel(NOW);
    wheel.add(NOW + delayMs, 'item');

    expect(wheel.nextWakeAt()).toBe(NOW + delayMs);
    expect(wheel.advance(NOW + delayMs - 1)).toEqual([]);
    expect(wheel.advance(NOW + delayMs)).toEqual(['item']);
  });

  it('holds an overdue item again when the clock steps back before its deadline', () => {
    const wheel = new TimingWheel(NOW);
    wheel.add(NOW - 1000, 'item');

    expect(wheel.advance(NOW - 5000)).toEqual([]);
    expect(wheel.nextWakeAt()).toBe(NOW - 1000);
    expect(wheel.advance(NOW - 1000)).toEqual(['item']);
  });

  it('gives out a burst too large to pass as arguments', () => {
    const wheel = new TimingWheel(NOW);
    for (let item = 0; item < 300_000; item++) wheel.add(NOW + 5000, item);

    expect(wheel.advance(NOW + DECADE_MS)).toHaveLength(300_000);
  });

  it('refuses times and ticks that it could not order', () => {
    expect(() => new TimingWheel(NOW, 0)).toThrow('found 0');
    expect(() => new TimingWheel(NOW).add(NaN, 'item')).toThrow('found NaN');
    expect(() => new TimingWheel(NOW).advance(Infinity)).toThrow('found Infinity');
  });

  it('agrees with a sorted list while the clock steps both ways', () => {
    const span = fc.oneof(
      ...[3, 100, 10_000, 2 ** 33, 3 * DECADE_MS].map((max) => fc.integer({ min: -max, max })),
    );
    const step = fc.record({
      action: fc.oneof(
        { weight: 20, arbitrary: fc.constant('add') },
        { weight: 19, arbitrary: fc.constantFrom('advance', 'wake', 'step unseen') },
        { weight: 1, arbitrary: fc.constant('drain') },
      ),
      spanMs: span,
    });

    const agrees = (start, tickMs, steps) => {
      const wheel = new TimingWheel(start, tickMs);
      let now = start;
      const list = [];
      const takeUpTo = (time) =>
        list.splice(0, list.filter(({ at }) => at <= time).length).map(({ id }) => id);

      steps.forEach(({ action, spanMs }, id) => {
        let [found, expected] = [[], []];
        if (action === 'add') {
          wheel.add(now + spanMs, id);
          list.push({ id, at: Math.ceil((now + spanMs) / tickMs) * tickMs });
          list.sort((left, right) => left.at - right.at);
        } else if (action === 'step unseen') {
          now += spanMs;
        } else if (action === 'drain') {
          found = wheel.drain().sort();
          expected = takeUpTo(Infinity).sort();
        } else {
          now = action === 'wake' ? (wheel.nextWakeAt() ?? now) : now + spanMs;
          found = wheel.advance(now);
          expected = takeUpTo(now);
        }
        expect(found).toEqual(expected);
        expect(wheel.size).toBe(list.length);
        // Compared with === because rounding up can give a negative zero.
        expect(wheel.nextWakeAt() === list[0]?.at).toBe(true);
      });
    };

    fc.assert(
      fc.property(
        fc.constantFrom(0, 2 ** 32 - 2, NOW),
        fc.constantFrom(1, 7, 1000),
        fc.array(step, { maxLength: 120, size: 'max' }),
        agrees,
      ),
      { seed: 1, numRuns: 200 },
    );
  });
});
