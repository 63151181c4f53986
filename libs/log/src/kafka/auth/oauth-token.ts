import { type Token, tokenIn, tokenRequestOf } from '@tocsin/oauth';
import { type Clock, codeOf, messageOf, OperatorError } from '@tocsin/system';

import { LogUnavailableError } from '../../errors';
import type { OAuthClient } from '../kafka-settings';
import { readSecret } from './secrets';
import { TOKEN_LIMIT_MS } from './token-cache';

const MAX_RESPONSE_BYTES = 256 * 1024;

export async function requestToken(client: OAuthClient, clock: Clock): Promise<Token> {
  const { statusCode, text } = await post(client, clock);
  const token = tokenIn(statusCode, text);
  if (typeof token !== 'string') return token;
  const message = `Kafka's token URL ${token}`;
  if (statusCode >= 500 || statusCode === 429) throw new LogUnavailableError(message);
  throw new OperatorError(`${message}. Check the URL, the client id, its secret and the scope.`);
}

async function post(
  { tokenUrl, clientId, clientSecret, scope }: OAuthClient,
  clock: Clock,
): Promise<{ statusCode: number; text: string }> {
  const secret = readSecret(clientSecret, 'the OAuth client secret');
  const { Agent, request } = await import('undici');
  const dispatcher = new Agent({ maxResponseSize: MAX_RESPONSE_BYTES });
  const late = new Error(`no answer within ${TOKEN_LIMIT_MS} ms`);
  const timer = clock.after(TOKEN_LIMIT_MS, () => void dispatcher.destroy(late));
  try {
    const { statusCode, body } = await request(tokenUrl, {
      dispatcher,
      method: 'POST',
      ...tokenRequestOf({ clientId, clientSecret: secret, scope }),
    });
    return { statusCode, text: await body.text() };
  } catch (error) {
    const reason = messageOf(error) || (codeOf(error) ?? 'unknown');
    throw new LogUnavailableError(`Kafka's token URL is not answering: ${reason}`);
  } finally {
    timer.cancel();
    await dispatcher.destroy();
  }
}
