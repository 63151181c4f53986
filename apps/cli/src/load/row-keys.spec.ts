import { ApiError } from '@tocsin/client';
import { checkBatchItem } from '@tocsin/contracts';
import { fingerprintOf } from '@tocsin/formats';
import { Loader } from './loader';
import { rowsIn } from './rows-in';

/** Keeps idempotency keys as the service does. */
class Service {
  held = new Map();
  isOld = false;

  fingerprints = async (requests) => {
    if (this.isOld) throw new ApiError({ status: 409, code: 'upgrade_needed' });
    return requests.map(({ idempotencyKey }) => this.held.get(idempotencyKey) ?? null);
  };

  addMany = async (batch) =>
    batch.map(({ idempotencyKey, ...fields }) => {
      const fingerprint = fingerprintOf(checkBatchItem({ fields, payload: null }));
      const created = !this.held.has(idempotencyKey);
      if (created) this.held.set(idempotencyKey, fingerprint);
      if (this.held.get(idempotencyKey) === fingerprint) return { ok: true, created };
      return { ok: false, error: new ApiError({ status: 422, detail: 'reused' }) };
    });

  /** Loads a row for each tenant. An empty one gives a row with no header. */
  async load(tenants) {
    const rows = tenants.map((tenant) => `\nhttps://a.example,1,${tenant}`);
    const loader = new Loader(this, '');
    const text = `url,delaySeconds,headers.X-Tenant${rows.join('')}`;
    await loader.load(rowsIn(text, {}).rows, () => undefined);
    for (const { line, error } of loader.faults) throw new Error(`Line ${line}: ${error}`);
    return { created: loader.counts.created, warnings: [...loader.warnings.keys()] };
  }
}

it('gives a row with headers a key that later releases must give too', async () => {
  const service = new Service();
  await service.load(['a']);
  expect([...service.held.keys()]).toEqual(['load-2:1yFFtaO3QcHp2l5S_syOMkUZ:1']);
});

it('keys rows by their place on an old service, and finds them in any order once it is upgraded', async () => {
  const service = new Service();
  const tenants = Array.from({ length: 1100 }, (_, index) => `t${index}`);
  service.isOld = true;
  expect(await service.load(tenants)).toEqual({ created: 1100, warnings: ['keys_by_place'] });
  service.isOld = false;
  expect(await service.load(['t1099'])).toEqual({ created: 0, warnings: [] });
  expect(await service.load(['new', '', ...tenants.toReversed(), 't7'])).toMatchObject({
    created: 3,
  });
});

it.each(['b', ''])(
  'does not make row %j again when an earlier one is forgotten',
  async (tenant) => {
    const service = new Service();
    service.isOld = true;
    await service.load(['a']);
    const [first] = service.held.keys();
    service.isOld = false;
    expect(await service.load([tenant, 'a'])).toMatchObject({ created: 1 });
    service.held.delete(first);
    expect(await service.load([tenant])).toMatchObject({ created: 0 });
  },
);
