import { expectToSurviveKill } from './scenarios/crash';
import { restartScenarios } from './scenarios/restarts';
import { kafka } from './support/back-ends';
import { sharedSite } from './support/site';

describe('restarts', () => {
  const site = sharedSite();

  restartScenarios(site, kafka);

  it.concurrent('loses none of 10,000 triggers to kill -9 and the loss of the data directory', () =>
    expectToSurviveKill(site, kafka(), (tocsin) => tocsin.wipe()),
  );
});
