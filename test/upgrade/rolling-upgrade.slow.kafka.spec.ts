import { KafkaUser } from '../e2e/support/kafka-user';
import { sharedSite } from '../e2e/support/site';
import { RollingUpgrade } from './rolling-upgrade';

const ALL_ROLES = ['api', 'processor', 'dispatcher', 'audit'];

const upgrade = new RollingUpgrade(sharedSite(), new KafkaUser());
afterAll(() => upgrade.dispose());

it('goes from the release to format 2 under load, and back once on the way', async () => {
  const { cluster } = upgrade;
  await upgrade.start({ first: ALL_ROLES, second: ALL_ROLES }, 25);

  await cluster.replace('first', 'current');
  await upgrade.expectService();
  await upgrade.expectHeldBackBy('second');

  await cluster.replace('second', 'current');
  await upgrade.expectFormatOne();
  await Promise.all([upgrade.expectService(), cluster.snapshotAndTrim()]);

  await cluster.replace('first', 'released');
  await upgrade.expectService();
  await upgrade.expectHeldBackBy('first');

  await cluster.replace('first', 'current');
  await upgrade.raiseFormat();
  await Promise.all([upgrade.expectService(), upgrade.expectReleaseToStop(ALL_ROLES)]);

  // The snapshot has the stock's rows in format 1, beside rows with binary payloads.
  await cluster.snapshotAndTrim();
  await cluster.restoreOnEmptyDisks('current');
  await upgrade.expectService();
  await upgrade.expectPromisesKept({ hadKills: false });
});
