import { OPEN_QUEUE, type QueueSettings } from '@tocsin/domain';
import { queueRequestSchema, type QueueView } from './queue.schemas';
import { expectSameName, parseSettings } from './settings-reader';

/** Has only the settings that the body names. Null takes one back to its default. */
export function parseQueuePatch(name: string, body: Buffer | undefined): Partial<QueueSettings> {
  const { ratePerSecond, concurrency, paused, ...rest } = parseSettings(queueRequestSchema, body);
  expectSameName(rest.name, name, 'name');
  return {
    ...(ratePerSecond !== undefined && { ratePerSecond }),
    ...(concurrency !== undefined && { concurrency }),
    ...(paused !== undefined && { paused: paused ?? OPEN_QUEUE.paused }),
  };
}

export function parseQueue(name: string, body: Buffer | undefined): QueueSettings {
  return { ...OPEN_QUEUE, ...parseQueuePatch(name, body) };
}

export function queueViewOf(name: string, settings: QueueSettings): QueueView {
  const { ratePerSecond, concurrency, paused } = settings;
  return { name, ratePerSecond, concurrency, paused };
}
