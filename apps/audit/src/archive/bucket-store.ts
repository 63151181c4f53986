import { subtle } from 'node:crypto';
import type { BucketConfig } from '@tocsin/config';
import type aws4 from 'aws4';
import { Agent } from 'undici';
import type { ArchiveStore } from './store';

/** For a server to take more of a file, or to say more. A slow upload may take longer in all. */
const SILENCE_LIMIT_MS = 60_000;
const MAX_ANSWER_BYTES = 65_536;

interface Answer {
  readonly status: number;
  readonly text: string;
}

/** A bucket that speaks S3. It calls only the bucket's own URL, and follows no redirect. */
export class BucketStore implements ArchiveStore {
  private readonly agent = new Agent({
    headersTimeout: SILENCE_LIMIT_MS,
    bodyTimeout: SILENCE_LIMIT_MS,
    maxResponseSize: MAX_ANSWER_BYTES,
  });

  private constructor(
    private readonly bucket: BucketConfig,
    private readonly signer: typeof aws4,
  ) {}

  static async open(bucket: BucketConfig): Promise<BucketStore> {
    return new BucketStore(bucket, (await import('aws4')).default);
  }

  async put(name: string, contents: Uint8Array, signal: AbortSignal): Promise<void> {
    const answer = await this.call('PUT', name, contents, signal);
    if (answer.status !== 200) throw refusal('write', name, answer);
  }

  async get(name: string, signal: AbortSignal): Promise<string | undefined> {
    const answer = await this.call('GET', name, new Uint8Array(), signal);
    if (answer.status === 200) return answer.text;
    if (codeIn(answer) === 'NoSuchKey') return undefined;
    throw refusal('read', name, answer);
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async call(
    method: 'GET' | 'PUT',
    name: string,
    body: Uint8Array,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { url, region, credentials } = this.bucket;
    const encoded = name.split('/').map(encodeURIComponent).join('/');
    const { origin, host, pathname: path } = new URL(`${url}/${encoded}`);
    // The signer would hash the file on the thread that fires. The server checks it by this hash.
    const hash = Buffer.from(await subtle.digest('SHA-256', body)).toString('hex');
    const { headers } = this.signer.sign(
      { service: 's3', region, method, host, path, headers: { 'X-Amz-Content-Sha256': hash } },
      credentials,
    ) as { headers: Record<string, string> };
    const response = await this.agent.request({ origin, path, method, headers, body, signal });
    return { status: response.statusCode, text: await response.body.text() };
  }
}

const codeIn = ({ text }: Answer): string | undefined => /<Code>(\w{1,64})</.exec(text)?.[1];

/** The rest of the answer is left out, since servers quote the key and the token in it. */
function refusal(action: string, name: string, answer: Answer): Error {
  const code = codeIn(answer) ?? 'and no S3 error';
  return new Error(`The bucket would not ${action} ${name}: it answered ${answer.status} ${code}`);
}
