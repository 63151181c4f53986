import { testBrokers, uniquePrefix } from '../kafka';
import { startCollector } from '../support/collector';
import { kafkaAt } from './support/back-ends';
import { KafkaUser } from './support/kafka-user';
import { answering, firstArrival, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const user = new KafkaUser();
const PARENT = 'b'.repeat(16);
const traceOf = (digit, flags = '01') => ({
  traceparent: `00-${digit.repeat(32)}-${PARENT}-${flags}`,
  tracestate: 'shop=1,bank=2',
});
const [SERVER, CLIENT, PRODUCER, CONSUMER] = [2, 3, 4, 5];

describe('with a stand-in for the collector', () => {
  let api, tocsin, receiver, exports;
  beforeAll(async () => {
    [receiver, exports] = await Promise.all([site.receiver(), site.receiver()]);
    const env = { OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=k', OTEL_SERVICE_NAME: 'our-timers' };
    const flags = ['--otlp-endpoint', exports.url, '--trace-sample-ratio', '0'];
    ({ api, tocsin } = await site.dev([...kafkaAt(testBrokers(), uniquePrefix()), ...flags], {
      env,
    }));
  });
  const register = async (headers) => {
    const trigger = {
      callbackUrl: `${receiver.url}/hunter2?hunter2`,
      delaySeconds: 0,
      payload: 'hunter2',
    };
    return (await api.call('POST', '/v1/triggers', trigger, headers)).json.triggerId;
  };
  const deliver = async (headers) =>
    (await firstArrival(receiver, await register(headers))).headers;

  it('exports the span that the webhook names as its parent, and no secret', async () => {
    const { traceparent, tracestate } = await deliver(traceOf('1'));
    const [, traceId, spanId] = traceparent.split('-');
    expect([traceId, tracestate]).toEqual(['1'.repeat(32), 'shop=1,bank=2']);
    expect(spanId).not.toBe(PARENT);
    const { path, headers, body } = await exports.arrivals.find(
      (arrival) => arrival.body.includes(Buffer.from(spanId, 'hex')),
      "the attempt's span",
    );
    expect([path, headers['x-api-key']]).toEqual(['/v1/traces', 'k']);
    expect(String(body)).toContain('our-timers');
    expect(exports.arrivals.items.map((each) => each.body).join()).not.toContain('hunter2');
  });

  it('leaves what is not sampled as it is', async () => {
    expect(await deliver(traceOf('2', '00'))).toMatchObject(traceOf('2', '00'));
    expect(await deliver({})).not.toHaveProperty('traceparent');
  });

  it('knows a repeat, although it has another span', async () => {
    const headers = { ...traceOf('3'), 'idempotency-key': 'once' };
    const first = await register(headers);
    expect([first, await register(headers)]).toEqual([expect.stringMatching(/^trg_/), first]);
  });

  it('delivers and stops while the collector fails', async () => {
    exports.respond = answering(400);
    await deliver(traceOf('4'));
    await tocsin.logged('Spans cannot be exported, and are dropped');
    exports.respond = () => undefined;
    await deliver(traceOf('5'));
    expect(await tocsin.stop('SIGTERM')).toBe(0);
    await tocsin.logged('Stopped');
  });
});

const program = process.env.TOCSIN_TEST_OTELCOL;

(program ? describe : describe.skip)('with the collector that TOCSIN_TEST_OTELCOL names', () => {
  const prefix = uniquePrefix();
  let api, collector;
  beforeAll(async () => {
    collector = await startCollector(program);
    site.afterwards(collector.stop);
    ({ api } = await site.dev([
      ...kafkaAt(testBrokers(), prefix),
      '--otlp-endpoint',
      collector.url,
    ]));
  });

  async function spansOf(digit, count) {
    const read = async () =>
      (await collector.written())
        .split('\n')
        .slice(0, -1)
        .flatMap((line) => JSON.parse(line).resourceSpans)
        .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans))
        .filter(({ traceId }) => traceId === digit.repeat(32));
    const spans = await until(read, ({ length }) => length >= count);
    const rank = ({ name }) => Number(name === 'tocsin attempt');
    return spans.sort((a, b) => rank(a) - rank(b));
  }
  const parentIn = ({ traceId, spanId }) => `00-${traceId}-${spanId}-01`;

  it("shows one trace from a producer's record header to each attempt of the webhook", async () => {
    const receiver = await site.receiver(({ headers }, response) =>
      response.writeHead(headers['x-trigger-attempt'] === '1' ? 500 : 200).end('hunter2'),
    );
    const request = {
      ...{ type: 'register', caller: 'dev', delaySeconds: 0, key: 'hunter2', payload: 'hunter2' },
      ...{ callbackUrl: `${receiver.url}/hunter2?hunter2`, headers: { 'x-token': 'hunter2' } },
    };
    await user.send(`${prefix}requests`, [
      { value: JSON.stringify(request), headers: traceOf('a') },
    ]);

    const [register, ...attempts] = await spansOf('a', 3);
    const { tracestate } = traceOf('a');
    expect(register).toMatchObject({
      name: 'tocsin register',
      kind: CONSUMER,
      parentSpanId: PARENT,
    });
    const attempt = { kind: CLIENT, parentSpanId: register.spanId, traceState: tracestate };
    expect(attempts).toMatchObject([attempt, attempt]);
    expect(attempts.map(({ status }) => status.code)).toEqual([2, undefined]);
    expect(receiver.arrivals.items.map(({ headers }) => headers)).toMatchObject(
      attempts.map((span) => ({ traceparent: parentIn(span), tracestate })),
    );
    expect(await collector.written()).not.toContain('hunter2');
  });

  it('shows one from a batch over HTTP to a Kafka record', async () => {
    const topic = `${uniquePrefix()}out`;
    await user.createTopic(topic);
    const records = await user.messages(topic);
    const triggers = [{ kafka: { topic }, delaySeconds: 0, payload: 1 }];
    await api.call('POST', '/v1/triggers/batch', { triggers }, traceOf('c'));

    const [register, attempt] = await spansOf('c', 2);
    expect(register).toMatchObject({ kind: SERVER, parentSpanId: PARENT });
    expect(attempt).toMatchObject({ kind: PRODUCER, parentSpanId: register.spanId });
    const { headers } = await records.find(() => true, 'the record');
    expect(String(headers.traceparent)).toBe(parentIn(attempt));
  });
});
