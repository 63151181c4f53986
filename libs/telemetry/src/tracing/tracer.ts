import type { Host } from '@tocsin/system';

export interface TracingSettings {
  /** The collector's base URL, with no slash at its end. */
  readonly endpoint: string;
  /** The share of spans without a parent that are recorded. */
  readonly sampleRatio: number;
}

export interface TraceContext {
  readonly traceparent: string | null;
  readonly tracestate: string | null;
}

/** No value may hold a secret: never a URL's path or query, a header, a key or a payload. */
export type SpanAttributes = Readonly<Record<string, string | number | undefined>>;

export type SpanKind = 'server' | 'client' | 'producer' | 'consumer';

export interface Span {
  /** Names this span as the parent. */
  readonly traceparent: string;
  /** The attribute `error.type` marks the span as failed. */
  end(attributes: SpanAttributes): void;
}

export interface Tracer {
  /** Undefined if the span is not sampled. The parent's context is then passed on as it is. */
  start(name: string, kind: SpanKind, parent: TraceContext): Span | undefined;
  /** Exports what is waiting, within a time limit. It never rejects. */
  close(): Promise<void>;
}

/** Only this call loads OpenTelemetry, so a process without spans never pays for it. */
export async function openTracer(settings: TracingSettings, host: Host): Promise<Tracer> {
  const { OtlpTracer } = await import('./otlp-tracer.js');
  return new OtlpTracer(settings, host);
}
