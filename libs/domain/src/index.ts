export * from './indexes';
export * from './commands';
export * from './credential';
export * from './decide';
export * from './decision';
export * from './events';
export * from './evolve';
export * from './history/figures';
export * from './history/filters';
export * from './history/record';
export * from './history/timeline';
export {
  concerns,
  isBulkChange,
  keyPrefixesOf,
  newFilterCancellation,
  newRetarget,
} from './jobs/bulk-change';
export { jobThatWillCancel } from './jobs/cancellation';
export * from './jobs/job';
export { rangeOf } from './jobs/kinds';
export * from './lane';
export * from './matching';
export * from './notices';
export * from './patch';
export * from './policies';
export * from './row-keys';
export * from './rows';
export { targetOfNotices } from './rules/add-to-notice';
export { fail } from './rules/fail';
export { START_WINDOW_MS } from './rules/fire';
export { BREAKER_PATIENCE_MS } from './rules/give-up';
export { SHORTEST_HOLD_MS } from './schedules/catch-up';
export * from './schedules/commands';
export { MAX_SPENT_SLOTS } from './schedules/plan';
export * from './schedules/schedule';
export { nextSlots } from './schedules/slots';
export { isStalled } from './schedules/wake-schedule';
export * from './source';
export * from './state';
export * from './targets';
export * from './trigger';
export * from './trigger-id';
export * from './worker-commands';
export type { SyncSchedule } from './regions/copy';
export * from './regions/duty';
export * from './regions/exchange';
