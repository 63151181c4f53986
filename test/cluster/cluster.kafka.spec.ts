import { testBrokers, uniquePrefix } from '../kafka';
import { Receiver } from '../support/receiver';
import { ClusterView } from './cluster-view';
import { LocalDeployment } from './local-deployment';
import { SCENARIOS } from './scenarios';

const ROLES = {
  'api-1': 'api,audit',
  'api-2': 'api',
  'processor-1': 'processor',
  'processor-2': 'processor',
  'processor-3': 'processor',
  'dispatcher-1': 'dispatcher',
  'dispatcher-2': 'dispatcher',
};
const LIMIT_MS = 240_000;

let receiver, deployment, cluster;

beforeAll(async () => {
  const args = [
    ...['serve', '--caller', 'shop', '--partitions', '6', '--session-timeout', '4s'],
    ...['--allowed-urls', '*', '--allow-private-networks'],
    ...['--kafka', testBrokers().join(','), '--topic-prefix', uniquePrefix()],
  ];
  receiver = await Receiver.start();
  deployment = await LocalDeployment.start(
    Object.entries(ROLES).map(([name, roles]) => ({ name, args, env: { TOCSIN_ROLES: roles } })),
    receiver.url,
  );
  cluster = await ClusterView.open(deployment, receiver);
}, LIMIT_MS);

afterAll(() => Promise.all([cluster?.close(), deployment?.dispose(), receiver?.close()]));

describe('a cluster of local processes', () => {
  it.each(Object.entries(SCENARIOS))(
    '%s',
    async (_name, scenario) => {
      const outcome = cluster
        .restore()
        .then((ownership) => scenario(cluster, ownership))
        .catch(async (error) => `${error.stack}\n${await deployment.logs()}`);

      expect(await outcome).toBeUndefined();
    },
    LIMIT_MS,
  );
});
