export { EmbeddedLog } from './embedded-log';
export type { EmbeddedLimits } from './limits';
