import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { verifyWebhook } from '@tocsin/client';

/** Listens on loopback until one webhook from Tocsin has come. */
export async function receiveOne() {
  const signingSecret = process.env.TOCSIN_SIGNING_SECRET;
  if (!signingSecret) throw new Error('Set TOCSIN_SIGNING_SECRET to what `tocsin dev` printed.');

  const server = createServer(async (request, response) => {
    try {
      const body = await buffer(request);
      const webhook = verifyWebhook({ body, headers: request.headers }, { signingSecret });
      response.setHeader('connection', 'close').end();
      server.close().emit('webhook', webhook);
    } catch (error) {
      console.error(error.message);
      response.writeHead(401).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    callbackUrl: `http://127.0.0.1:${server.address().port}`,
    arrival: once(server, 'webhook').then(([webhook]) => webhook),
  };
}
