import { z } from 'zod';
import * as parse from './parsers';
import { SERVICE, type Setting } from './setting';

/** Where spans go, and how many are made. */
export const TRACING_SETTINGS = {
  otlpEndpoint: {
    flag: '--otlp-endpoint <url>',
    variable: 'TOCSIN_OTLP_ENDPOINT',
    help: 'an OpenTelemetry collector that takes OTLP over HTTP; turns spans on',
    parser: parse.baseUrl,
    modes: SERVICE,
  },
  traceSampleRatio: {
    flag: '--trace-sample-ratio <ratio>',
    variable: 'TOCSIN_TRACE_SAMPLE_RATIO',
    help: 'the share of work without a traceparent that starts a trace',
    parser: {
      schema: z
        .string()
        .regex(/^(?:0(?:\.\d+)?|1(?:\.0+)?)$/)
        .transform(Number),
      expected: 'a number from 0 to 1, such as 0.01',
    },
    default: '1',
    modes: SERVICE,
  },
} as const satisfies Record<string, Setting>;
