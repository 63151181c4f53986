export { MAX_CRON_LENGTH } from './expression';
export { latestRun, nextRun, parseCron, type CronFault, type ParsedCron } from './runs';
