import type { Header } from './targets';

/** Where a token request puts the client's id and secret: in Authorization, or in its form. */
export const CLIENT_AUTHS = ['basic', 'body'] as const;

/** OAuth 2's client credentials grant. */
export interface OAuthSecret {
  readonly type: 'oauth2';
  readonly tokenUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope: string | null;
  readonly audience: string | null;
  readonly clientAuth: (typeof CLIENT_AUTHS)[number];
}

export interface HeadersSecret {
  readonly type: 'headers';
  readonly headers: readonly Header[];
}

/** Both are PEM. */
export interface CertificateSecret {
  readonly type: 'certificate';
  readonly cert: string;
  readonly key: string;
}

export type CredentialSecret = OAuthSecret | HeadersSecret | CertificateSecret;

export const CREDENTIAL_TYPES = ['oauth2', 'headers', 'certificate'] as const;

/** What a read may show of a credential. */
export interface CredentialInfo {
  readonly name: string;
  readonly kind: CredentialSecret['type'];
  /** Where it may be sent, written as the entries of `allowedUrls` are. */
  readonly urls: readonly string[];
  readonly updatedAt: number;
}

export interface SealedCredential extends CredentialInfo {
  /** The secret, as JSON. */
  readonly sealed: string;
}
