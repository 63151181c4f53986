import { ROUTES } from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import type { Principal } from '../auth/authenticator';
import { rulesOf } from '../auth/route-rules';
import type { ApiRequest } from '../http/api-request';
import { giveBackRoom } from '../http/raw-body';
import { sendJson } from '../http/replies';
import type { ForwardingSettings } from './forwarding-settings';
import { outgoingCallOf } from './outgoing-call';
import { Peer } from './peer';

/** Passes requests on to other regions, and their answers back. */
export class OutgoingCalls {
  private readonly peers = new Map<string, Peer>();
  private readonly pulls = new Set<AbortController>();
  private isStopping = false;

  constructor({ peers, secret }: ForwardingSettings, host: Host) {
    for (const [name, url] of peers) this.peers.set(name, new Peer(name, url, secret, host));
  }

  peer(region: string | undefined): Peer | undefined {
    return region === undefined ? undefined : this.peers.get(region);
  }

  async passOn(
    peer: Peer,
    principal: Principal,
    request: ApiRequest,
    reply: FastifyReply,
  ): Promise<void> {
    // From here the body counts against the peer's limit, and keeps no local request waiting.
    giveBackRoom(request);
    const unwanted = new AbortController();
    const isPull = rulesOf(request).route === ROUTES.pull;
    if (reply.raw.destroyed || (isPull && this.isStopping)) unwanted.abort();
    reply.raw.once('close', () => unwanted.abort());
    if (isPull) this.pulls.add(unwanted);
    try {
      const answer = await peer.call(outgoingCallOf(request, principal), unwanted.signal);
      if (answer) void reply.code(answer.status).headers(answer.headers).send(answer.body);
      else if (isPull) sendJson(reply, 200, { items: [] });
    } finally {
      this.pulls.delete(unwanted);
    }
  }

  /** Answers the long polls with nothing, so that they do not hold up a process that is stopping. */
  endPulls(): void {
    this.isStopping = true;
    for (const pull of this.pulls) pull.abort();
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.peers.values(), (peer) => peer.close()));
  }
}
