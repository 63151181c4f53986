import { describeServing } from './scenarios/serving';
import { kafka } from './support/back-ends';

describeServing(kafka);
