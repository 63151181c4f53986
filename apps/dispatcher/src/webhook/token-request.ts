import type { OAuthSecret } from '@tocsin/domain';
import { type Token, tokenIn, tokenRequestOf } from '@tocsin/oauth';
import { type Clock, within } from '@tocsin/system';
import { PAUSE_MS, PAUSED } from '../outcomes';
import { Connection } from './connection';
import { decoded } from './content-encoding';
import { AddressRefused, type Dialer } from './dialer';
import {
  CLOSED_EARLY,
  describeFault,
  faultCodeOf,
  localFaultOf,
  NO_NAME_SERVER_REASON,
  NO_PROXY_REASON,
  PROXY_PASSWORD_REASON,
  PROXY_WANTS_PASSWORD,
} from './failures';
import { type Address, USER_AGENT } from './request-builder';

/** It leaves an attempt that waited for the token half of its window to start in. */
const TOKEN_WITHIN_MS = 5000;

export interface TokenFailure {
  /** It quotes nothing of the request or of the answer. */
  readonly reason: string;
  readonly isOurFault: boolean;
}

export type TokenOutcome = Token | TokenFailure;

export const theirFault = (reason: string): TokenFailure => ({ reason, isOurFault: false });
export const ourFault = (reason: string): TokenFailure => ({ reason, isOurFault: true });

/** It goes as a webhook does: to the same addresses, trusting the same authorities, through any proxy. */
export async function requestToken(
  client: OAuthSecret,
  address: Address,
  dialer: Dialer,
  clock: Clock,
): Promise<TokenOutcome> {
  const connection = new Connection(dialer, clock, () => undefined);
  const pausedFrom = clock.monotonic() + TOKEN_WITHIN_MS + PAUSE_MS;
  const outcome = await within(
    clock,
    TOKEN_WITHIN_MS,
    exchange(connection, textOf(client, address)),
  );
  const { isReachingProxy, isResolving } = connection;
  connection.sever();
  if (outcome) return outcome;
  if (clock.monotonic() >= pausedFrom) return ourFault(PAUSED);
  if (isResolving && dialer.areNameServersDown) return ourFault(NO_NAME_SERVER_REASON);
  if (isReachingProxy) return ourFault(NO_PROXY_REASON);
  return theirFault(`the token URL did not answer in ${TOKEN_WITHIN_MS / 1000} s`);
}

function textOf(client: OAuthSecret, { opening }: Address): string {
  const { headers, body } = tokenRequestOf(client);
  const all = { ...headers, 'user-agent': USER_AGENT, 'content-length': String(body.length) };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `POST${opening}${lines.join('')}\r\n${body}`;
}

function exchange(connection: Connection, request: string): Promise<TokenOutcome> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let status: number | undefined;
    let encoding: string | undefined;
    const onEnd = (): void => {
      const token = tokenIn(status ?? 0, decoded(Buffer.concat(chunks), encoding).toString());
      if (typeof token !== 'string') resolve(token);
      else if (status === PROXY_WANTS_PASSWORD && connection.mayBeAnsweredByProxy)
        resolve(ourFault(PROXY_PASSWORD_REASON));
      else resolve(theirFault(`the token URL ${token}`));
    };
    connection.dispatch({
      requestToWrite: () => request,
      onStatus: (statusCode) => (status = statusCode),
      onHeaders: (_retryAfter, contentEncoding) => (encoding = contentEncoding),
      onBody: (chunk) => chunks.push(Buffer.from(chunk)),
      onEnd,
      onError(error) {
        const code = faultCodeOf(error);
        const localFault = localFaultOf(code);
        // An answer with no stated length ends when its socket closes.
        if (status !== undefined && code === CLOSED_EARLY) onEnd();
        else if (localFault !== undefined) resolve(ourFault(localFault));
        else
          resolve(
            theirFault(error instanceof AddressRefused ? error.message : describeFault(code)),
          );
      },
    });
  });
}
