import { Pool } from 'undici';
import { walkRoutes } from '../../apps/api/src/testing/route-walk';
import { testBrokers, uniquePrefix } from '../kafka';
import { Receiver } from '../support/receiver';
import { TEST_SECRETS, TocsinProcess } from '../support/tocsin-process';

const PARTITIONS = 2;

let service, receiver, pool;
beforeAll(async () => {
  const kafka = ['--kafka', testBrokers().join(), '--topic-prefix', uniquePrefix()];
  receiver = await Receiver.start();
  service = await TocsinProcess.prepare({
    args: ['serve', ...kafka, '--partitions', String(PARTITIONS)],
    env: { TOCSIN_API_KEY: undefined, TOCSIN_SIGNING_SECRET: undefined },
  });
  pool = new Pool(service.url);
  await service.start();
  await service.serving(PARTITIONS);
});
afterAll(() => Promise.all([pool?.destroy(), service?.dispose(), receiver?.close()]));

async function call(method, path, key, body) {
  const headers = key === undefined ? {} : { authorization: `Bearer ${key}` };
  const response = await pool.request({ method, path, headers, body: JSON.stringify(body) });
  return { status: response.statusCode, text: await response.body.text() };
}

it("no route lets a request with no key, or another caller's, read or change anything", async () => {
  const adminKey = TEST_SECRETS.TOCSIN_ADMIN_KEY;
  const walked = await walkRoutes(call, { adminKey, receiverUrl: receiver.url });
  expect(walked).toContain('DELETE /v1/triggers/{id}');
});
