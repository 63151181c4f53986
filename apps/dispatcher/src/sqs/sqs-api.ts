import type * as Sdk from '@aws-sdk/client-sqs';
import { regionOfQueueHost } from '@tocsin/destinations';
import { codeOf } from '@tocsin/system';
import { describeFault, localFaultOf, NO_NAME_SERVER } from '../webhook/failures';
import type { Message } from './message';

/** A server that only imitates SQS takes any region. */
const USUAL_REGION = 'us-east-1';
const MAX_CLIENTS = 1000;
/** SQS refuses these with a 400, though they say nothing of the message. */
const THROTTLED = /Throttl/;
/** What AWS says of the process's own credentials or clock. */
const OUR_FAULTS =
  /^(?:CredentialsProviderError|ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidSignature|RequestExpired)/;

/** What came of one message. */
export type Receipt =
  | { readonly type: 'Sent'; readonly messageId: string }
  | { readonly type: 'Failed'; readonly statusCode: number | null; readonly error: string }
  | { readonly type: 'OurFault'; readonly reason: string };

type Credentials = Sdk.SQSClient['config']['credentials'];

/** AWS's SDK, with the process's own AWS credentials. It tries each request once. */
export class SqsApi {
  private readonly clients = new Map<string, Sdk.SQSClient>();
  private readonly credentials: Credentials;

  private constructor(private readonly sdk: typeof Sdk) {
    this.credentials = new sdk.SQSClient({ region: usualRegion() }).config.credentials;
  }

  /** The SDK takes a while to load, so a process that sends to no queue never does. */
  static async load(): Promise<SqsApi> {
    // On Node 20 it would print a notice about its later versions, in the middle of the JSON log.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
    return new SqsApi(await import('@aws-sdk/client-sqs'));
  }

  /** Finding them can take seconds, which must not count as part of a request. The SDK keeps them. */
  hasCredentials(): Promise<boolean> {
    return this.credentials().then(
      () => true,
      () => false,
    );
  }

  /** One receipt for each message, in order. It never rejects. */
  async send(
    queueUrl: string,
    messages: readonly Message[],
    abortSignal: AbortSignal,
  ): Promise<Receipt[]> {
    const Entries = messages.map(({ entry }, index) => ({ ...entry, Id: String(index) }));
    const command = new this.sdk.SendMessageBatchCommand({ QueueUrl: queueUrl, Entries });
    try {
      const answer = await this.clientFor(queueUrl).send(command, { abortSignal });
      return Entries.map(({ Id }) => receiptIn(answer, Id));
    } catch (error) {
      const receipt = receiptFor(error as Error);
      return Entries.map(() => receipt);
    }
  }

  close(): void {
    for (const client of this.clients.values()) client.destroy();
  }

  private clientFor(queueUrl: string): Sdk.SQSClient {
    const { origin, hostname } = new URL(queueUrl);
    const known = this.clients.get(origin);
    if (known) return known;
    // The sender bounds the requests. A limit here would make one caller wait for another's.
    const agent = { maxSockets: Infinity, timeout: 4000 };
    const client = new this.sdk.SQSClient({
      endpoint: origin,
      region: regionOfQueueHost(hostname) ?? usualRegion(),
      credentials: this.credentials,
      maxAttempts: 1,
      requestHandler: { httpAgent: agent, httpsAgent: agent },
    });
    if (this.clients.size >= MAX_CLIENTS) this.clients.clear();
    this.clients.set(origin, client);
    return client;
  }
}

const usualRegion = (): string => process.env.AWS_REGION ?? USUAL_REGION;

/** A batch that is answered 200 can still have failed in part. */
function receiptIn({ Successful, Failed }: Sdk.SendMessageBatchResult, id: string): Receipt {
  const sent = Successful?.find(({ Id }) => Id === id);
  if (sent) return { type: 'Sent', messageId: sent.MessageId ?? '' };
  const { Code, SenderFault } = Failed?.find(({ Id }) => Id === id) ?? {};
  return refusal(Code ?? 'no result for the message', SenderFault ? 400 : 500);
}

/** Built from the code alone: an error's message can quote the message or name the process's role. */
function receiptFor(error: Error & Partial<Sdk.SQSServiceException>): Receipt {
  if (OUR_FAULTS.test(error.name))
    return {
      type: 'OurFault',
      reason: `the dispatcher's AWS credentials do not work (${error.name})`,
    };
  const statusCode = error.$metadata?.httpStatusCode;
  if (statusCode !== undefined) return refusal(error.name, statusCode < 300 ? 502 : statusCode);
  const code = codeOf(error) ?? error.name;
  // Only the operator can allow a host that is not AWS's, so a look-up that hangs is no caller's fault.
  const reason = localFaultOf(code === 'EAI_AGAIN' ? NO_NAME_SERVER : code);
  return reason === undefined
    ? { type: 'Failed', statusCode: null, error: describeFault(code) }
    : { type: 'OurFault', reason };
}

function refusal(code: string, statusCode: number): Receipt {
  const error = `SQS refused the message (${code})`;
  return { type: 'Failed', statusCode: THROTTLED.test(code) ? 429 : statusCode, error };
}
