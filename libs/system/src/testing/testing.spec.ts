import { ManualClock, seededRandom, testHost } from '.';
import { sleep } from '../waiting';

describe('ManualClock', () => {
  it('runs timers by time and then by creation, except the cancelled', async () => {
    const clock = new ManualClock();
    const random = seededRandom(1);
    const ran = [];
    const timers = Array.from({ length: 500 }, (_, id) => {
      const delayMs = Math.floor(random.fraction() * 50);
      return { id, delayMs, timer: clock.after(delayMs, () => ran.push([id, clock.monotonic()])) };
    });
    for (const { id, timer } of [...timers, ...timers]) if (id % 3 === 0) timer.cancel();
    const kept = timers.filter(({ id }) => id % 3 !== 0).sort((a, b) => a.delayMs - b.delayMs);
    expect(clock.pendingTimers).toBe(kept.length);

    await clock.advance(50);

    expect(ran).toEqual(kept.map(({ id, delayMs }) => [id, delayMs]));
  });

  it('settles continuations, however deep, before the next timer', async () => {
    const clock = new ManualClock(0);
    const seen = [];
    void (async () => {
      await sleep(clock, 10);
      for (let depth = 0; depth < 100; depth++) await new Promise(process.nextTick);
      await sleep(clock, 1);
      seen.push(clock.now());
    })();
    clock.after(12, () => seen.push(clock.now()));
    clock.after(21, () => seen.push(clock.now()));

    await clock.advance(20);

    expect(seen).toEqual([11, 12]);
    expect(clock.now()).toBe(20);
  });

  it('steps the wall clock without moving timers', async () => {
    const clock = new ManualClock(5000);
    const callback = jest.fn();
    clock.after(10, callback);

    clock.step(-1000);
    await clock.advance(10);

    expect([clock.now(), clock.monotonic()]).toEqual([4010, 10]);
    expect(callback).toHaveBeenCalledTimes(1);
  });

  it('refuses to advance twice at once', async () => {
    const clock = new ManualClock();
    const first = clock.advance(1);
    await expect(clock.advance(1)).rejects.toThrow('one advance at a time');
    await first;
  });
});

describe('seededRandom', () => {
  const draw = (random) => [random.fraction(), random.bytes(5000), random.fraction()];

  it('repeats for a seed, and only for that seed', () => {
    expect(draw(seededRandom(1))).toEqual(draw(seededRandom(1)));
    expect(draw(seededRandom(1))).not.toEqual(draw(seededRandom(2)));
  });

  it('spreads fractions over [0, 1)', () => {
    const random = seededRandom(1);
    const tenths = Array.from({ length: 2000 }, () => Math.floor(random.fraction() * 10));
    expect([...new Set(tenths)].sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });
});

describe('testHost', () => {
  it('records failures', () => {
    const host = testHost();
    host.fail('disk full');
    expect(host.failures).toEqual(['disk full']);
  });
});
