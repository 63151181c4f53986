export { MAY_BE_AWS } from './doubts';
export { MAX_CRON_LENGTH } from './expression';
export { faultOfZone, instantsWhenClocksRead, latestRun, nextRun, parseCron } from './runs';
export { namesItsZone, understand, type Written } from './written';
