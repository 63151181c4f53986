import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Sighting, Story } from './history';
import { payloadOf } from './payload';

/** The receiver of a chaos run. It keeps a few numbers for each webhook, and not the request. */
export class Recorder {
  readonly stories: Story[] = [];
  // It never closes an idle connection: an attempt that raced the close would fail by its doing.
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const at = Date.now();
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      response.statusCode = this.record(request, Buffer.concat(chunks), at);
      response.end();
    });
  });

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  begin(terms: Pick<Story, 'fireAt' | 'failures' | 'maxAttempts' | 'isPulled'>): Story {
    const serial = this.stories.length;
    const story = { serial, ...terms, acknowledged: false, triggerIds: [], sightings: [] };
    this.stories.push(story);
    return story;
  }

  /** Returns whether the attempt is to succeed. */
  sight(story: Story, sighting: Omit<Sighting, 'succeeded'>): boolean {
    const succeeded = sighting.attempt > story.failures;
    // Unlike a push, this leaves no spare room in each of a million arrays.
    story.sightings = story.sightings.concat({ ...sighting, succeeded });
    return succeeded;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private record({ headers, url = '' }: IncomingMessage, body: Buffer, at: number): number {
    const story = this.stories[Number(url.slice(1))];
    if (!story) return 404;
    const triggerId = String(headers['x-trigger-id']);
    const attempt = Number(headers['x-trigger-attempt']);
    const expected = Buffer.from(`{"triggerId":"${triggerId}","payload":${payloadOf(story)}}`);
    return this.sight(story, { triggerId, attempt, at, isIntact: body.equals(expected) })
      ? 200
      : 500;
  }
}
