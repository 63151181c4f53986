export * from './audit-problems';
export * from './audit-response.schemas';
export * from './audit-views';
export * from './bulk-replay';
export * from './figure.schemas';
export * from './filter.schemas';
export {
  type ListQuery,
  parseDeadLetterListQuery,
  parseScheduleFilter,
  parseStatsQuery,
  parseTriggerListQuery,
  parseWithWork,
} from './query-parser';
