import { setTimeout as sleep } from 'node:timers/promises';
import {
  ConflictError,
  ConnectionError,
  RateLimitedError,
  RawJson,
  Tocsin,
  UnavailableError,
  UndecidedError,
} from '.';

jest.mock('node:timers/promises', () => ({ setTimeout: jest.fn(async () => undefined) }));
beforeEach(() => sleep.mockClear());

const TRIGGER = { callbackUrl: 'https://shop.example', delaySeconds: 1 };
const ADDED = { triggerId: 'trg_1', fireAt: '2027-01-01T00:00:00.000Z' };

const json = (status, body, headers = {}) =>
  new Response(JSON.stringify(body), { status, headers });
const problemOf = (status, code = 'any') => ({ status, code, detail: `a ${status}` });
const problem = (status, headers) => json(status, problemOf(status), headers);
const lost = (code) => Object.assign(new TypeError('fetch failed'), { cause: { code } });

/** Each call gets the next answer, which is a response, an error, or a function of the request. */
function clientWith(answers, options = {}) {
  const sent = [];
  const fetch = async (url, request) => {
    sent.push({ url: String(url), ...request });
    const answer = answers[Math.min(sent.length, answers.length) - 1];
    if (answer instanceof Error) throw answer;
    return typeof answer === 'function' ? answer(request) : answer.clone();
  };
  return { sent, tocsin: new Tocsin({ url: 'http://t.test/at', apiKey: 'k', fetch, ...options }) };
}

describe('retries', () => {
  it('sends one idempotency key with every try of a register, and another next time', async () => {
    const { tocsin, sent } = clientWith([lost('ECONNRESET'), problem(503), json(201, ADDED)]);
    expect(await tocsin.triggers.add(TRIGGER)).toEqual({ ...ADDED, created: true });
    await tocsin.triggers.add(TRIGGER);
    const keys = sent.map(({ headers }) => headers['idempotency-key']);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 3]);
  });

  it.each(['7', new Date(Date.now() + 59_000).toUTCString()])('waits for %s', async (header) => {
    const { tocsin } = clientWith([problem(429, { 'retry-after': header }), json(201, ADDED)]);
    await tocsin.triggers.add(TRIGGER);
    expect(sleep.mock.calls[0][0]).toBeGreaterThanOrEqual(7000);
  });

  it('leaves a wait of over a minute to its caller', async () => {
    const { tocsin, sent } = clientWith([problem(429, { 'retry-after': '61' })]);
    await expect(tocsin.triggers.add(TRIGGER)).rejects.toThrow(RateLimitedError);
    expect(sent).toHaveLength(1);
  });

  it.each([
    [lost('ECONNRESET'), ConnectionError, 1],
    [problem(503), UnavailableError, 1],
    [new Response('<h1>Bad gateway</h1>', { status: 502 }), UnavailableError, 1],
    [json(202, { outcome: 'undecided' }), UndecidedError, 1],
    [lost('ECONNREFUSED'), ConnectionError, 5],
    [problem(429), RateLimitedError, 5],
  ])(
    'repeats a run whose key is not kept only if it surely failed (%#)',
    async (answer, error, tries) => {
      for (const refusal of [
        json(409, problemOf(409, 'upgrade_needed')),
        json(400, { ...problemOf(400, 'unknown_field'), field: 'requireIdempotency' }),
      ]) {
        const { tocsin, sent } = clientWith([refusal, answer]);
        await expect(tocsin.schedules.run('digest')).rejects.toThrow(error);
        expect(sent.slice(1).map(({ url }) => new URL(url).search)).toEqual(Array(tries).fill(''));
      }
    },
  );

  it.each([
    ['run', []],
    ['backfill', [{ from: new Date(0), to: new Date(1) }]],
  ])('repeats a %s with one key, which it requires to be kept', async (action, range) => {
    const { tocsin, sent } = clientWith([lost('ECONNRESET'), problem(503), json(200, ADDED)]);
    await tocsin.schedules[action]('digest', ...range);
    await tocsin.schedules[action]('digest', ...range);
    await tocsin.schedules[action]('digest', ...range, { idempotencyKey: 'mine' });
    const keys = sent.map(({ headers }) => headers['idempotency-key']);
    expect([keys.map((key) => keys.indexOf(key)), keys[4]]).toEqual([[0, 0, 0, 3, 4], '"mine"']);
    for (const { url } of sent) expect(url).toContain('?requireIdempotency=true');
  });

  it('gives the id of a register that is in the log, though later tries fail', async () => {
    const undecided = { ...ADDED, outcome: 'undecided' };
    const { tocsin } = clientWith([json(202, undecided), problem(503)]);
    expect(await tocsin.triggers.add(TRIGGER)).toMatchObject(undecided);
  });

  it('does not repeat a refusal, and keeps its problem', async () => {
    const refusal = { ...problemOf(409, 'key_in_use'), triggerId: 'trg_0' };
    const { tocsin, sent } = clientWith([json(409, refusal)]);
    const error = await tocsin.triggers.add(TRIGGER).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConflictError);
    expect([error.code, error.problem, sent.length]).toEqual(['key_in_use', refusal, 1]);
  });
});

describe('batches', () => {
  const itemsIn = ({ body }) => JSON.parse(body).triggers;
  const accepting = (request) =>
    json(200, {
      results: itemsIn(request).map(({ key }) => ({ httpStatus: 201, triggerId: key })),
    });
  const many = (count, payload) =>
    Array.from({ length: count }, (_, index) => ({ ...TRIGGER, key: `k${index}`, payload }));

  it.each([
    [many(2001), [1000, 1000, 1]],
    [many(50, 'é'.repeat(100_000)), [41, 9]],
    [[], []],
  ])('splits by count and by bytes, and keeps the order (%#)', async (triggers, sizes) => {
    const { tocsin, sent } = clientWith([accepting]);
    const results = await tocsin.triggers.addMany(triggers);
    expect(sent.map((request) => itemsIn(request).length)).toEqual(sizes);
    expect(results.map(({ triggerId }) => triggerId)).toEqual(triggers.map(({ key }) => key));
  });

  it('sends again only the items that were not confirmed', async () => {
    const results = [503, 400, 202].map((httpStatus) => ({
      httpStatus,
      error: httpStatus === 202 ? undefined : problemOf(httpStatus),
    }));
    const { tocsin, sent } = clientWith([json(200, { results }), accepting]);
    const found = await tocsin.triggers.addMany(many(3));
    expect(found.map((each) => each.triggerId ?? each.error.status)).toEqual(['k0', 400, 'k2']);
    expect(itemsIn(sent[1])).toEqual([itemsIn(sent[0])[0], itemsIn(sent[0])[2]]);
  });

  it('keeps the results of earlier calls when a later one fails', async () => {
    const { tocsin, sent } = clientWith([accepting, problem(401)]);
    const results = await tocsin.triggers.addMany(many(2500));
    expect(results.map(({ ok }) => ok)).toEqual(many(2500).map((_, index) => index < 1000));
    expect(sent).toHaveLength(2);
  });
});

describe('requests', () => {
  it('follows the cursor past an empty page, and only as far as the loop goes', async () => {
    const page = (items, nextCursor) => json(200, { items, nextCursor });
    const answers = [page([1], 'a'), page([], 'b'), page([2, 3], 'c')];
    const { tocsin, sent } = clientWith(answers, { caller: 'shop' });
    for await (const item of tocsin.triggers.list({ from: new Date(0) })) if (item === 2) break;
    expect(sent).toHaveLength(3);
    expect(sent[2].url).toBe(
      'http://t.test/at/v1/triggers?from=1970-01-01T00%3A00%3A00.000Z&cursor=b&caller=shop',
    );
  });

  it('sends raw JSON as it is, and takes nothing else for it', async () => {
    const { tocsin, sent } = clientWith([json(200, ADDED)]);
    await tocsin.triggers.update({ key: 'a/b' }, { payload: new RawJson('[9007199254740993 ]') });
    expect(sent[0].url).toBe('http://t.test/at/v1/triggers/by-key/a%2Fb');
    expect(sent[0].body).toBe('{"payload":[9007199254740993 ]}');
    expect(() => new RawJson('1,"queue":"other"')).toThrow(/JSON/);
  });

  it.each(['', '.', '..'])('does not let the name %j lead to another route', async (name) => {
    const { tocsin, sent } = clientWith([json(200, {})]);
    await expect(async () => tocsin.schedules.delete(name)).rejects.toThrow('Expected a name');
    expect(sent).toEqual([]);
  });

  it('does not quote a key that it cannot send', async () => {
    const { tocsin } = clientWith([], { apiKey: 'hunter\n2' });
    await expect(tocsin.queues.list()).rejects.toThrow(/^Expected an API key of printable ASCII.$/);
  });
});

describe('regions', () => {
  const regionsOf = (sent) => sent.map(({ url }) => new URL(url).searchParams.get('region'));

  it("names the client's region in every call, unless a trigger has its own", async () => {
    const { tocsin, sent } = clientWith([json(201, ADDED)], { region: 'us' });
    await tocsin.triggers.get('trg_1');
    await tocsin.triggers.add(TRIGGER);
    await tocsin.triggers.add({ ...TRIGGER, region: 'eu' });
    expect(regionsOf(sent)).toEqual(['us', 'us', 'eu']);
  });

  it('sends a batch to each region, and keeps the order of the results', async () => {
    const answer = ({ body }) => {
      const { triggers } = JSON.parse(body);
      const { region = 'eu' } = triggers[0];
      const results = triggers.map(({ key }) => ({ httpStatus: 201, triggerId: key }));
      return region === 'gone' ? problem(503) : json(200, { results, region });
    };
    const { tocsin, sent } = clientWith([answer], { maxRetries: 0 });
    const regions = ['us', 'gone', undefined, 'us'];
    const triggers = regions.map((region, index) => ({ ...TRIGGER, region, key: `k${index}` }));
    expect(await tocsin.triggers.addMany(triggers)).toMatchObject([
      { triggerId: 'k0', region: 'us' },
      { ok: false },
      { triggerId: 'k2', region: 'eu' },
      { triggerId: 'k3', region: 'us' },
    ]);
    expect(regionsOf(sent)).toEqual(['us', 'gone', null]);
  });
});
