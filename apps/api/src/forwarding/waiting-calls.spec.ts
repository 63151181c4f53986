import { MAX_WAITING, WaitingCalls } from './waiting-calls';

const { ofOneCaller, inAll } = MAX_WAITING;

it("limits a caller's calls, and has room again when one leaves", () => {
  const waiting = new WaitingCalls();
  const leaves = Array.from({ length: ofOneCaller.calls }, () => waiting.enter('shop', 0));
  expect(waiting.enter('shop', 0)).toBeUndefined();
  expect(waiting.enter('bank', 0)).toBeDefined();
  leaves.at(-1)();
  expect(waiting.enter('shop', 0)).toBeDefined();
});

it.each([
  ['calls', inAll.calls, 0],
  ['bytes', inAll.bytes / ofOneCaller.bytes, ofOneCaller.bytes],
])('limits the %s of all callers together', (_, count, bytes) => {
  const waiting = new WaitingCalls();
  const leaves = Array.from({ length: count }, (_, index) => waiting.enter(`c${index}`, bytes));
  expect(waiting.enter(null, 1)).toBeUndefined();
  leaves.at(-1)();
  expect(waiting.enter(null, 1)).toBeDefined();
});
