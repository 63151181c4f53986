export * from './webhook-sender';
export type { Resolve } from './name-cache';
export type { Connect, Endpoint } from './sockets';
export type { TokenFailure, TokenOutcome } from './token-request';
