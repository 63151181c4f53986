import { ApiClient } from './api-client';
import { TEST_SECRETS } from './tocsin-process';

export class AdminClient extends ApiClient {
  constructor(url: string) {
    super(url, TEST_SECRETS.TOCSIN_ADMIN_KEY);
  }

  /** Creates or changes a caller, which by default may call any URL on loopback. */
  async putCaller(id: string, settings: object = {}): Promise<void> {
    const body = { allowedUrls: ['*'], allowLoopback: true, ...settings };
    const { status, text } = await this.call('PUT', `/v1/admin/callers/${id}`, body);
    if (status >= 300) throw new Error(`Expected the caller ${id} to be stored, but found ${text}`);
  }

  /** Returns the new caller's API key. */
  async createCaller(id: string, settings?: object): Promise<string> {
    await this.putCaller(id, settings);
    return String((await this.call('POST', `/v1/admin/callers/${id}/keys`)).json.apiKey);
  }
}
