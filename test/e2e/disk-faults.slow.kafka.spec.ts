import { describeDiskFaults } from './scenarios/disk-faults';
import { kafka } from './support/back-ends';

describeDiskFaults(kafka);
