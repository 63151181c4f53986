import { describePulling } from './scenarios/pulling';
import { kafka } from './support/back-ends';

describePulling(kafka, { isSplit: true });
