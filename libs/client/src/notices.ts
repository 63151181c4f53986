import type { Transport } from './transport';
import type { NoticeSettings } from './types/incidents';
import type { Schemas } from './types/schemas';

/** Where the caller hears of its dead letters and other incidents. */
export class Notices {
  constructor(private readonly transport: Transport) {}

  get(): Promise<Schemas['Notices']> {
    return this.transport.get('notices');
  }

  put(settings: NoticeSettings): Promise<Schemas['Notices']> {
    return this.transport.call({ method: 'PUT', path: 'notices', body: settings });
  }

  async delete(): Promise<void> {
    await this.transport.call({ method: 'DELETE', path: 'notices', once: true });
  }
}
