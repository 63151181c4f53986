export type { ProcessorContext } from './partition-context';
export * from './processor';
export * from './processor-settings';
export * from './settled-rows';
