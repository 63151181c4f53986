import { describePulling } from './scenarios/pulling';
import { embedded } from './support/back-ends';

describePulling(embedded);
