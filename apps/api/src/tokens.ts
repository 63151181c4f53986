export const GATEWAY = Symbol('Gateway');
export const CALLERS = Symbol('Callers');
export const HOST = Symbol('Host');
