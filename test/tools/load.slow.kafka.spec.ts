import { Tocsin } from '@tocsin/client';
import fc from 'fast-check';
import { Loader, rowsIn } from '../../apps/cli/src/load';
import { testBrokers, uniquePrefix } from '../kafka';
import { releasedBin } from '../support/release';
import { TEST_SECRETS } from '../support/tocsin-process';
import { Workbench } from './workbench';

jest.setTimeout(240_000);
const bench = new Workbench();
const SEED = 19;
let receiver, triggers;

beforeAll(async () => {
  const flags = ['--kafka', testBrokers().join(), '--topic-prefix', uniquePrefix()];
  const service = await bench.service(['dev', ...flags]);
  receiver = await bench.receiver();
  await service.serving(4);
  bench.environment = { ...TEST_SECRETS, TOCSIN_URL: service.url };
  ({ triggers } = new Tocsin({ url: service.url, apiKey: TEST_SECRETS.TOCSIN_API_KEY }));
});
afterAll(() => bench.dispose());

it("makes no row twice that the release's command line loaded", async () => {
  const row = (tenant, key = '', tags = '', note = '') =>
    [receiver.url, 3600, tenant, key, tags, note].join();
  const loaded = [
    ...['a', 'b', '', 'a', 'c'].map((tenant) => row(tenant)),
    row('a', 'k1'),
    row('', '', '"{trials,eu}"'),
    row('', '', '', 'NULL'),
  ];
  const plain = row('', 'k2');
  const load = (rows, flags, bin) => {
    const file = ['url,delaySeconds,headers.X-Tenant,key,tags,payload.note', ...rows].join('\n');
    return bench.output(['triggers', 'load', '-', ...flags], file, bin);
  };
  const [released, nulls] = [await releasedBin(), ['--null', 'NULL']];

  expect(await load(loaded, [], released)).toBe('8 created, 0 already there, 0 bad\n');
  expect(await load(loaded, nulls)).toBe('0 created, 8 already there, 0 bad\n');
  const changed = [row('new'), plain, ...loaded.toReversed()];
  expect(await load(changed, nulls)).toBe('2 created, 8 already there, 0 bad\n');
  expect(await load([plain], [], released)).toBe('0 created, 1 already there, 0 bad\n');
});

/** So few values that many rows differ in one cell alone, and some in none. */
const anyRow = fc.record({
  tenant: fc.constantFrom('', 'a', 'b', 'c'),
  region: fc.constantFrom('', 'eu'),
  user: fc.constantFrom('1', '2'),
  /** The row has a bad time until this load. */
  mendedAt: fc.nat(2),
  addedAt: fc.nat(2),
  /** Its rank in each load. */
  ranks: fc.array(fc.nat(), { minLength: 3, maxLength: 3 }),
});

it('fires each row once, however the file is shuffled, added to and mended', async () => {
  let files = 0;
  const property = fc.asyncProperty(
    fc.array(anyRow, { minLength: 4, maxLength: 24, size: 'max' }),
    async (rows) => {
      const path = `/file-${++files}`;
      const triggerIds = new Set();
      const service = {
        fingerprints: (requests) => triggers.fingerprints(requests),
        async addMany(batch) {
          const results = await triggers.addMany(batch);
          for (const { ok, triggerId } of results) if (ok) triggerIds.add(triggerId);
          return results;
        },
      };
      for (const load of [0, 1, 2]) {
        const lines = rows
          .filter(({ addedAt }) => addedAt <= load)
          .sort((one, other) => one.ranks[load] - other.ranks[load])
          .map(({ tenant, region, user, mendedAt }) =>
            [receiver.url + path, mendedAt > load ? 'soon' : 0, tenant, region, user, 'raw'].join(),
          );
        const header = 'url,delaySeconds,headers.X-Tenant,headers.X-Region,payload.user,bodyFormat';
        const file = [header, ...lines].join('\n');
        await new Loader(service, '').load(rowsIn(file, {}).rows, () => undefined);
      }

      // These are all the triggers that the loads made, so nothing else can arrive later.
      await receiver.receive(triggerIds);
      const fired = receiver.arrivals.items
        .filter((arrival) => arrival.path === path)
        .map(({ headers, body }) =>
          [headers['x-tenant'], headers['x-region'], JSON.parse(body).user].join(),
        );
      const written = rows.map(({ tenant, region, user }) => [tenant, region, user].join());
      expect(fired.sort()).toEqual(written.sort());
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 20 });
});
