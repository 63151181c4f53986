import { systemClock } from './clock';

describe('systemClock.after', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  it.each([1, 2 ** 31 - 1, 2 ** 31, 2 ** 32])('waits out %d ms in full', (delayMs) => {
    const callback = jest.fn();
    systemClock.after(delayMs, callback);

    jest.advanceTimersByTime(delayMs - 1);
    expect(callback).not.toHaveBeenCalled();
    jest.advanceTimersByTime(1);
    expect(callback).toHaveBeenCalledTimes(1);
  });

  it('cancels a long delay in its second piece', () => {
    const timer = systemClock.after(2 ** 32, jest.fn());
    jest.advanceTimersByTime(2 ** 31 + 5);

    timer.cancel();

    expect(jest.getTimerCount()).toBe(0);
  });

  it('never calls back from within the call', () => {
    const callback = jest.fn();
    systemClock.after(0, callback);

    expect(callback).not.toHaveBeenCalled();
    jest.runAllTimers();
    expect(callback).toHaveBeenCalledTimes(1);
  });
});
