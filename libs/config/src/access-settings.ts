import * as parse from './parsers';
import { SERVICE, type Setting } from './setting';

/** Who may use Tocsin, and whom it may call and trust. */
export const ACCESS_SETTINGS = {
  adminKey: {
    variable: 'TOCSIN_ADMIN_KEY',
    help: 'key of the admin API',
    parser: parse.bearerKey,
    modes: SERVICE,
  },
  clusterSecret: {
    variable: 'TOCSIN_CLUSTER_SECRET',
    help: 'shared by all processes of a cluster; seals secrets and header values',
    parser: parse.text,
  },
  previousClusterSecrets: {
    variable: 'TOCSIN_PREVIOUS_CLUSTER_SECRETS',
    help: 'other cluster secrets, to open what they sealed',
    parser: parse.secrets,
  },

  caller: {
    flag: '--caller <name>',
    variable: 'TOCSIN_CALLER',
    help: 'a caller that has TOCSIN_API_KEY, TOCSIN_SIGNING_SECRET and --allowed-urls',
    parser: parse.matching(
      /^(?!\.+$)[a-z\d_.-]{1,64}$/,
      'up to 64 lower-case letters, digits, "-", "_" and ".", and not dots alone',
    ),
    modes: ['serve'],
  },
  allowedUrls: {
    flag: '--allowed-urls <rules>',
    variable: 'TOCSIN_ALLOWED_URLS',
    help: 'the URLs that the caller may have called, with commas between them',
    parser: parse.urlRules,
    modes: ['serve'],
  },
  allowPrivateNetworks: {
    flag: '--allow-private-networks',
    variable: 'TOCSIN_ALLOW_PRIVATE_NETWORKS',
    help: 'let the caller reach private and loopback addresses',
    parser: parse.boolean,
    modes: ['serve'],
  },
  apiKey: {
    variable: 'TOCSIN_API_KEY',
    help: "the caller's key",
    parser: parse.bearerKey,
    modes: SERVICE,
  },
  signingSecret: {
    variable: 'TOCSIN_SIGNING_SECRET',
    help: "signs the caller's webhooks",
    parser: parse.signingSecret,
    modes: SERVICE,
  },
  webhookCaFile: {
    flag: '--webhook-ca-file <path>',
    variable: 'TOCSIN_WEBHOOK_CA_FILE',
    help: "PEM file of authorities to trust for receivers' certificates, besides Node's",
    parser: parse.certificateFile,
    modes: SERVICE,
  },
  webhookProxy: {
    flag: '--webhook-proxy <url>',
    variable: 'TOCSIN_WEBHOOK_PROXY',
    help: 'HTTP proxy for webhooks and token requests',
    parser: parse.proxyUrl,
    modes: SERVICE,
  },

  jwtIssuersFile: {
    flag: '--jwt-issuers-file <path>',
    variable: 'TOCSIN_JWT_ISSUERS_FILE',
    help: 'YAML file of token issuers, and of the callers that their subjects act as',
    parser: parse.text,
    modes: SERVICE,
  },
  jwtIssuer: {
    flag: '--jwt-issuer <issuer>',
    variable: 'TOCSIN_JWT_ISSUER',
    help: 'the iss that a token must have',
    parser: parse.text,
    modes: SERVICE,
  },
  jwtAudience: {
    flag: '--jwt-audience <audience>',
    variable: 'TOCSIN_JWT_AUDIENCE',
    help: 'an aud that a token must have',
    parser: parse.text,
    modes: SERVICE,
  },
  jwtCallerClaim: {
    flag: '--jwt-caller-claim <claim>',
    variable: 'TOCSIN_JWT_CALLER_CLAIM',
    help: 'the claim that names the caller',
    parser: parse.text,
    default: 'sub',
    modes: SERVICE,
  },
  jwtJwksUrl: {
    flag: '--jwt-jwks-url <url>',
    variable: 'TOCSIN_JWT_JWKS_URL',
    help: 'where the issuer publishes its keys',
    parser: parse.webUrl,
    modes: SERVICE,
  },
  jwtKeyFile: {
    flag: '--jwt-key-file <path>',
    variable: 'TOCSIN_JWT_KEY_FILE',
    help: "the issuer's public key, as PEM or a JWK",
    parser: parse.publicKeyFile,
    modes: SERVICE,
  },
  jwtSecret: {
    variable: 'TOCSIN_JWT_SECRET',
    help: 'verifies tokens that are signed with HMAC',
    parser: parse.text,
    modes: SERVICE,
  },
} as const satisfies Record<string, Setting>;
