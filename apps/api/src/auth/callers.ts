export type Principal =
  { readonly type: 'Admin' } | { readonly type: 'Caller'; readonly caller: string };

/** Who may use the API. */
export interface Callers {
  /** Whose bearer token this is, if anyone's. */
  authenticate(token: string): Principal | undefined;
  has(caller: string): boolean;
}
