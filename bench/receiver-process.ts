import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Arrivals, ReceiverMessage, ReceiverRequest } from './remote-receiver';

const send = (message: ReceiverMessage): void => void process.send?.(message);
const empty = (): Arrivals => ({
  triggerIds: [],
  times: [],
  scheduledTimes: [],
  scheduleNames: [],
});

let arrivals = empty();
let distinct = new Set<string>();
let awaited = Infinity;
let delayMs = 0;

function reportIfComplete(): void {
  if (distinct.size < awaited) return;
  send({ type: 'Arrived', arrivals });
  [arrivals, distinct, awaited] = [empty(), new Set(), Infinity];
}

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const triggerId = String(request.headers['x-trigger-id']);
  arrivals.times.push(performance.timeOrigin + performance.now());
  arrivals.triggerIds.push(triggerId);
  arrivals.scheduledTimes.push(Date.parse(String(request.headers['x-trigger-scheduled-at'])));
  arrivals.scheduleNames.push(request.headers['x-schedule-name']?.toString() ?? null);
  distinct.add(triggerId);
  request.resume().on('end', () => {
    if (delayMs > 0) setTimeout(() => response.end(), delayMs);
    else response.end();
  });
  reportIfComplete();
});

server.listen(0, '127.0.0.1', () => {
  send({ type: 'Listening', port: (server.address() as AddressInfo).port });
});
process.on('message', (request: ReceiverRequest) => {
  if ('count' in request) awaited = request.count;
  else ({ delayMs } = request);
  reportIfComplete();
});
process.on('disconnect', () => process.exit());
