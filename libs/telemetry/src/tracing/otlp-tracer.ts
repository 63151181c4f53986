import * as otel from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace-base';
import { type Host, type Logger, messageOf, thisRelease, within } from '@tocsin/system';
import type { Span, SpanKind, TraceContext, Tracer, TracingSettings } from './tracer';

/** Spans beyond these are dropped, so a slow collector never holds up a delivery. */
const MAX_WAITING_SPANS = 16_384;
const MAX_SPANS_PER_EXPORT = 512;
const EXPORT_EVERY_MS = 1000;
const EXPORT_WITHIN_MS = 10_000;
const CLOSE_WITHIN_MS = 2000;

const KINDS: Readonly<Record<SpanKind, otel.SpanKind>> = {
  server: otel.SpanKind.SERVER,
  client: otel.SpanKind.CLIENT,
  producer: otel.SpanKind.PRODUCER,
  consumer: otel.SpanKind.CONSUMER,
};

/** Sends spans with OpenTelemetry's SDK. It registers nothing globally and patches no module. */
export class OtlpTracer implements Tracer {
  private readonly provider: BasicTracerProvider;
  private readonly tracer: otel.Tracer;

  constructor(
    { endpoint, sampleRatio }: TracingSettings,
    private readonly host: Host,
  ) {
    const { version } = thisRelease();
    const ours = resourceFromAttributes({ 'service.name': 'tocsin', 'service.version': version });
    const url = `${endpoint}/v1/traces`;
    const exporter = new OTLPTraceExporter({ url, timeoutMillis: EXPORT_WITHIN_MS });
    const processor = new BatchSpanProcessor(loggingOutages(exporter, host.logger), {
      maxQueueSize: MAX_WAITING_SPANS,
      maxExportBatchSize: MAX_SPANS_PER_EXPORT,
      scheduledDelayMillis: EXPORT_EVERY_MS,
    });
    this.provider = new BasicTracerProvider({
      resource: ours.merge(detectResources({ detectors: [envDetector] })),
      sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sampleRatio) }),
      spanProcessors: [processor],
    });
    this.tracer = this.provider.getTracer('tocsin', version);
  }

  start(name: string, kind: SpanKind, parent: TraceContext): Span | undefined {
    const span = this.tracer.startSpan(name, { kind: KINDS[kind] }, contextOf(parent));
    if (!span.isRecording()) return undefined;
    const { traceId, spanId } = span.spanContext();
    // The parent's flags say that it is sampled, and may say more about the trace's id.
    const flags = parent.traceparent?.split('-')[3] ?? '01';
    return {
      traceparent: `00-${traceId}-${spanId}-${flags}`,
      end(attributes) {
        span.setAttributes(attributes);
        if (attributes['error.type']) span.setStatus({ code: otel.SpanStatusCode.ERROR });
        span.end();
      },
    };
  }

  async close(): Promise<void> {
    const closing = this.provider.shutdown().catch(() => undefined);
    await within(this.host.clock, CLOSE_WITHIN_MS, closing);
  }
}

/** A `traceparent` was checked when its request was parsed. */
function contextOf({ traceparent, tracestate }: TraceContext): otel.Context {
  if (traceparent === null) return otel.ROOT_CONTEXT;
  const [, traceId = '', spanId = '', flags = ''] = traceparent.split('-');
  return otel.trace.setSpanContext(otel.ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: parseInt(flags, 16),
    traceState: tracestate === null ? undefined : otel.createTraceState(tracestate),
    isRemote: true,
  });
}

/** The SDK drops spans in silence. This logs the start and the end of each outage. */
function loggingOutages(exporter: SpanExporter, logger: Logger): SpanExporter {
  let hasFailed = false;
  return {
    export(spans, done) {
      exporter.export(spans, (result) => {
        const { error } = result;
        if (error && !hasFailed) {
          logger.warn({ reason: messageOf(error) }, 'Spans cannot be exported, and are dropped');
        }
        if (!error && hasFailed) logger.info({}, 'Spans are exported again');
        hasFailed = error !== undefined;
        done(result);
      });
    },
    shutdown: () => exporter.shutdown(),
  };
}
