import { ANY_URL, faultOfUrlRule } from '@tocsin/destinations';
import { CLIENT_AUTHS, CREDENTIAL_TYPES } from '@tocsin/domain';
import { z } from 'zod';
import { nameSchema, PLAIN_TEXT } from '../field.schemas';
import { MAX_CREDENTIAL_URLS, MAX_OAUTH_FIELD_LENGTH, MAX_URL_LENGTH } from '../limits';
import { instantViewSchema } from '../response.schemas';
import { callbackUrlSchema, webhookHeadersSchema } from '../targets/webhook/fields';

/* Every message here is worded to follow the name of its field. */

const urlError = `must be a string of up to ${MAX_URL_LENGTH} characters.`;
const urlsError = `must be an array of 1 to ${MAX_CREDENTIAL_URLS} URLs, such as ["https://api.shop.example"].`;

const url = z
  .string(urlError)
  .max(MAX_URL_LENGTH, urlError)
  .check(({ value, issues }) => {
    const fault =
      value === ANY_URL ? 'cannot be *. Name where the secret may go' : faultOfUrlRule(value);
    if (fault !== undefined) issues.push({ code: 'custom', message: `${fault}.`, input: value });
  });

export const credentialUrlsSchema = z
  .array(url, urlsError)
  .min(1, urlsError)
  .max(MAX_CREDENTIAL_URLS, urlsError);

const textError = `must be text of 1 to ${MAX_OAUTH_FIELD_LENGTH} characters, with no line break or other control character.`;
const text = z
  .string(textError)
  .max(MAX_OAUTH_FIELD_LENGTH, textError)
  .refine((value) => PLAIN_TEXT.test(value), textError);

const pem = z.string('must be a string of PEM.');

export const credentialRequestSchema = z
  .strictObject({
    name: nameSchema.nullish().describe('If given, it must be the name in the path.'),
    urls: credentialUrlsSchema.describe(
      'Where it may be sent. Each is written as an entry of `allowedUrls` is.',
    ),
    oauth2: z
      .strictObject(
        {
          tokenUrl: callbackUrlSchema.describe("It must be within the caller's `allowedUrls`."),
          clientId: text,
          clientSecret: text,
          scope: text.nullish().describe('Several are parted by spaces.'),
          audience: text.nullish(),
          clientAuth: z
            .enum(CLIENT_AUTHS, `must be one of ${CLIENT_AUTHS.join(', ')}.`)
            .nullish()
            .meta({
              description: 'Whether the id and secret go in `Authorization`, or in the form.',
              default: 'basic',
            }),
        },
        'must be an object with tokenUrl, clientId and clientSecret.',
      )
      .nullish()
      .describe('Gets a bearer token by the client credentials grant.'),
    headers: webhookHeadersSchema
      .nullish()
      .describe("They replace a trigger's own headers of the same names."),
    certificate: z
      .strictObject(
        {
          cert: pem.describe('The certificate, and then any intermediate ones.'),
          key: pem.describe('Its private key, not encrypted.'),
        },
        'must be an object with cert and key.',
      )
      .nullish()
      .describe('A TLS client certificate.'),
  })
  .describe('A secret that webhooks name. Give one of `oauth2`, `headers` and `certificate`.');

export const credentialViewSchema = z
  .object({
    name: z.string(),
    type: z.enum(CREDENTIAL_TYPES),
    urls: z.array(z.string()),
    updatedAt: instantViewSchema,
  })
  .describe('A credential. Its secret is never shown.');

export const credentialListSchema = z
  .object({ items: z.array(credentialViewSchema) })
  .describe("A caller's credentials.");

export const credentialDeletedSchema = z
  .object({ name: z.string(), status: z.literal('deleted') })
  .describe('A credential that is no longer sent.');

export type CredentialView = z.infer<typeof credentialViewSchema>;
export type CredentialList = z.infer<typeof credentialListSchema>;
export type CredentialDeleted = z.infer<typeof credentialDeletedSchema>;
