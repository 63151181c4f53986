export { MAX_CRON_LENGTH } from './expression';
export {
  faultOfZone,
  instantsWhenClocksRead,
  latestRun,
  nextRun,
  parseCron,
  type CronFault,
  type ParsedCron,
} from './runs';
