import type { LoggerService } from '@nestjs/common';
import type { Logger } from '@tocsin/system';

/** Nest reports its wiring, which an operator has no use for. Its failures are thrown as well. */
export function nestLogger(logger: Logger): LoggerService {
  const debug = (text: unknown, ...details: unknown[]): void => {
    logger.debug({ text: String(text), details }, 'Nest');
  };
  return { log: debug, error: debug, warn: debug, debug, verbose: debug, fatal: debug };
}
