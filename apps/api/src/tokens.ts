export const GATEWAY = Symbol('Gateway');
export const CONTROL = Symbol('Control');
export const HOST = Symbol('Host');
export const HISTORY = Symbol('History');
export const PROCESSES = Symbol('Processes');
export const TRACER = Symbol('Tracer');
export const REGION_CALLS = Symbol('RegionCalls');
