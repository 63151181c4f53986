export interface JwksSource {
  readonly jwksUrl: string;
  /** The only authorities that are trusted for the URL. It is read at each fetch. */
  readonly caFile?: string;
  /** Holds a bearer token for the URL. It is read at each fetch, since Kubernetes replaces it. */
  readonly tokenFile?: string;
}

export type JwtKeys =
  | JwksSource
  /** PEM, or a JWK as JSON text. */
  | { readonly publicKey: string }
  | { readonly secret: string };

/** One issuer of tokens. */
export interface JwtSettings {
  readonly issuer: string;
  readonly audience: string;
  /** The claim that holds a token's subject. Of a list, the first that the token has counts. */
  readonly callerClaim: string | readonly string[];
  /** The caller of each subject, or of each prefix and `*`. Without it, a subject is a caller's id. */
  readonly callers?: ReadonlyMap<string, string>;
  readonly keys: JwtKeys;
}
