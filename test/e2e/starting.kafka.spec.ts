import { describeStarting } from './scenarios/starting';
import { kafka } from './support/back-ends';

describeStarting(kafka);
