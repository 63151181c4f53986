import type { Given, Schemas } from './schemas';

export type CancelFilter = Omit<Given<Schemas['CancelTagRequest']>, 'wait'>;
export type Retarget = Omit<Given<Schemas['RetargetRequest']>, 'wait'>;
export type BulkJob = Schemas['BulkJob'];

export type NoticeSettings = Given<Schemas['NoticesRequest']>;
/** The payload of a notice. */
export type Notice = Schemas['Notice'];

export type Applied = Schemas['Applied'];
export type Change = Schemas['Change'];
