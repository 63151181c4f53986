export * from './cluster-gateway';
export * from './gateway';
export * from './internal-calls';
export * from './owner-client';
export * from './owner-questions';
export * from './process-directory';
export { handBack } from './pull/hand-back';
export { MAX_WAITING_PULLS } from './pull/pulls';
export { ADMIT_WITHIN_MS, type AdmissionLimits, DEFAULT_ADMISSION } from './admission';
