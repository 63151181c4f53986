export interface RegistrySettings {
  /** Has no credentials in it, and no slash at its end. */
  readonly url: string;
  readonly credentials:
    | { readonly username: string; readonly password: string }
    | { readonly token: string }
    | undefined;
  /** PEM text. */
  readonly tls: {
    readonly ca?: string | undefined;
    readonly cert?: string | undefined;
    readonly key?: string | undefined;
  };
  /** For one HTTP request, to the end of its answer. */
  readonly timeoutMs: number;
}
