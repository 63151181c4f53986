import type { Writable } from 'node:stream';
import type { LogFields, Logger } from '@tocsin/system';
import pino from 'pino';
import { loggable } from './fields';
import { prettyLine } from './pretty-line';
import { Sink } from './sink';

type Level = 'debug' | 'info' | 'warn' | 'error';

export interface LoggerOptions {
  readonly level: Level | 'silent';
  readonly format: 'json' | 'pretty';
}

/** Logs to standard error, which leaves standard output to what a command prints. */
export function createLogger(options: LoggerOptions, output: Writable = process.stderr): Logger {
  const sink = new Sink(output, (lines) => root.warn({ lines }, 'Log lines were dropped'));
  const root: pino.Logger = pino(
    {
      level: options.level,
      base: null,
      messageKey: 'message',
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // Errors are plain data by now, whatever their field is called.
      serializers: { err: (value: unknown) => value },
    },
    { write: (line) => sink.write(options.format === 'pretty' ? prettyLine(line) : line) },
  );
  return adapt(root);
}

function adapt(logger: pino.Logger): Logger {
  const at = (level: Level) =>
    logger.isLevelEnabled(level)
      ? (fields: LogFields, message: string) => logger[level](loggable(fields), message)
      : () => undefined;
  return {
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    child: (fields) => adapt(logger.child(loggable(fields))),
  };
}
