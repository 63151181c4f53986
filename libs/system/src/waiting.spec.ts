import { getEventListeners } from 'node:events';
import { ManualClock } from './testing';
import { backoffMs, deferred, Notifier, sleep, StepsPerTurn, within } from './waiting';

let clock;
beforeEach(() => {
  clock = new ManualClock(0);
});

describe('sleep', () => {
  it('resolves after the delay and leaves no listener on the signal', async () => {
    const { signal } = new AbortController();
    const wokeAt = sleep(clock, 10, signal).then(() => clock.now());
    await clock.advance(100);

    expect(await wokeAt).toBe(10);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('resolves on an abort, before or during, and leaves no timer', async () => {
    const controller = new AbortController();
    const during = sleep(clock, 10, controller.signal);
    controller.abort();
    await Promise.all([during, sleep(clock, 10, controller.signal)]);

    expect(clock.pendingTimers).toBe(0);
  });
});

describe('within', () => {
  it('passes on a timely outcome and leaves no timer', async () => {
    expect(await within(clock, 10, Promise.resolve('value'))).toBe('value');
    await expect(within(clock, 10, Promise.reject(new Error('no')))).rejects.toThrow('no');
    expect(clock.pendingTimers).toBe(0);
  });

  it('gives undefined when the work is late', async () => {
    const outcome = within(clock, 10, deferred().promise);
    await clock.advance(10);

    expect(await outcome).toBeUndefined();
  });
});

describe('Notifier', () => {
  it('keeps early rings for one wait only', async () => {
    const notifier = new Notifier();
    notifier.notify();
    notifier.notify();
    await notifier.wait(clock);

    const wokeAt = notifier.wait(clock, 10).then(() => clock.now());
    await clock.advance(100);
    expect(await wokeAt).toBe(10);
  });

  it('wakes a waiter and cancels its limit', async () => {
    const notifier = new Notifier();
    const waiting = notifier.wait(clock, 10);
    notifier.notify();
    await waiting;

    expect(clock.pendingTimers).toBe(0);
  });
});

describe('backoffMs', () => {
  it('doubles up to the ceiling', () => {
    expect([0, 1, 2, 6, 5000].map((failures) => backoffMs(failures))).toEqual([
      25, 50, 100, 1000, 1000,
    ]);
  });
});

describe('StepsPerTurn', () => {
  it('lets a timer run between two shares of steps, and keeps their order', async () => {
    const steps = new StepsPerTurn(clock, 2);
    const order = [];
    clock.after(0, () => order.push('timer'));
    for (const name of 'abcde') void steps.take().then(() => order.push(name));
    await clock.advance(1);

    expect(order).toEqual(['a', 'b', 'timer', 'c', 'd', 'e']);
  });
});
