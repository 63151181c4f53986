export * from './examples';
export * from './given';
export * from './history';
export * from './schedules';
export * from './running-schedule';
