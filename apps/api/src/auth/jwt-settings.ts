export type JwtKeys =
  | { readonly jwksUrl: string }
  /** PEM, or a JWK as JSON text. */
  | { readonly publicKey: string }
  | { readonly secret: string };

export interface JwtSettings {
  readonly issuer: string;
  readonly audience: string;
  /** The claim whose value is the caller's id. */
  readonly callerClaim: string;
  readonly keys: JwtKeys;
}
