import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { VerificationError, verifyWebhook } from '@tocsin/client';
import { MAX_BODY_BYTES } from '@tocsin/contracts';
import { messageOf, OperatorError, textOrBase64 } from '@tocsin/system';
import { Command, Option } from 'commander';
import { findSecret } from '../remote/secrets';
import { examples, number } from '../terminal/arguments';
import { Output } from '../terminal/output';

interface ListenOptions {
  readonly port: number;
  readonly host: string;
  readonly status: string;
  readonly json?: true;
}

export function listenCommand(): Command {
  const statuses = ['200', '204', '400', '410', '429', '500', '503'];
  return new Command('listen')
    .description('Receive webhooks, check their signatures and print them')
    .option('--port <number>', '0 takes any free one', number, 9000)
    .option('--host <address>', 'to listen on', '127.0.0.1')
    .addOption(new Option('--status <code>', 'to answer with').choices(statuses).default('204'))
    .option('--json', 'print JSON, one value on each line')
    .addHelpText('after', '\nIt checks against TOCSIN_SIGNING_SECRET, or that of `tocsin dev`.')
    .addHelpText('after', examples('listen', 'triggers add http://127.0.0.1:9000 --in 5s'))
    .action(listen);
}

async function listen({ port, host, status, json }: ListenOptions): Promise<void> {
  const output = new Output(json ?? false);
  const signingSecret = findSecret('signingSecret', true);
  const server = createServer((request, response) => {
    bodyOf(request)
      .then((body) => {
        const isRefused = report(output, request, body, signingSecret);
        response.writeHead(isRefused ? 401 : Number(status)).end();
      })
      .catch((error: unknown) => {
        output.note(`A request was dropped: ${messageOf(error)}`);
        response.destroy();
      });
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new OperatorError(`Cannot listen (${messageOf(error)}). Give another --port.`);
  }
  const urlHost = isIPv6(host) ? `[${host}]` : host;
  output.note(`Listening on http://${urlHost}:${(server.address() as AddressInfo).port}`);
  if (signingSecret === undefined) output.note('Set TOCSIN_SIGNING_SECRET to check signatures.');
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
}

async function bodyOf(request: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    if ((size += chunk.length) > MAX_BODY_BYTES) throw new Error('its body is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** @returns Whether its signature was checked and found wanting. */
function report(output: Output, request: IncomingMessage, body: Buffer, secret?: string): boolean {
  const { headers, method = '', url: path = '' } = request;
  let signature = secret === undefined ? 'unchecked' : 'verified';
  let fault: string | undefined;
  try {
    if (secret !== undefined) verifyWebhook({ headers, body }, { signingSecret: secret });
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    [signature, fault] = ['refused', error.message];
  }
  const triggerId = String(headers['webhook-id'] ?? '-');
  const attempt = Number(headers['x-trigger-attempt']);
  const lateMs = Date.now() - Date.parse(String(headers['x-trigger-scheduled-at']));
  const timing = Number.isNaN(lateMs) ? '' : `, attempt ${attempt}, ${lateMs} ms after its time`;
  const bodyBase64 = isUtf8(body) ? undefined : body.toString('base64');
  const text = body.toString();
  output.line(
    { method, path, triggerId, attempt, lateMs, signature, fault, body: text, bodyBase64 },
    `${method} ${path} ${signature}${timing}: ${fault ?? textOrBase64(body)}`,
  );
  return fault !== undefined;
}
