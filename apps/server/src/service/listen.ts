import { type AddressInfo, isIPv6 } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Config } from '@tocsin/config';
import { messageOf, OperatorError } from '@tocsin/system';
import { outwardHost } from './outward-host';

/** Returns the URL that is listened on, and the one at which other processes can reach this one. */
export async function listen(
  app: NestFastifyApplication,
  { host, port, advertiseHost, advertiseUrl }: Config['http'],
): Promise<{ url: string; address: string }> {
  try {
    await app.listen(port, host);
  } catch (error) {
    throw new OperatorError(
      `Cannot listen on ${urlOf(host, port)} (${messageOf(error)}). Choose another --port or --host.`,
    );
  }
  const bound = app.getHttpServer().address() as AddressInfo;
  const reachableHost = advertiseHost ?? outwardHost(host);
  return {
    url: urlOf(host, bound.port),
    address: advertiseUrl ?? urlOf(reachableHost, bound.port),
  };
}

function urlOf(host: string, port: number): string {
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
