import { describeDiskFaults } from './scenarios/disk-faults';
import { embedded } from './support/back-ends';

describeDiskFaults(embedded);
