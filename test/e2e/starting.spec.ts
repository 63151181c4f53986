import { describeStarting } from './scenarios/starting';
import { embedded } from './support/back-ends';

describeStarting(embedded);
