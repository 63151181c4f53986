import { describeServing } from './scenarios/serving';
import { embedded } from './support/back-ends';

describeServing(embedded);
