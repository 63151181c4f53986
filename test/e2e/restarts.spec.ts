import { restartScenarios } from './scenarios/restarts';
import { embedded } from './support/back-ends';
import { sharedSite } from './support/site';

describe('restarts', () => {
  restartScenarios(sharedSite(), embedded);
});
