import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { freePort } from '../kafka';

const LOOPBACK = '127.0.0.1';

/** A loopback proxy for each broker, which together are one process's network to Kafka. */
export class Link {
  /** The proxy's port, by the broker's. */
  readonly proxyPorts: Record<number, number> = {};
  wasUsed = false;
  private state: 'open' | 'resetting' | 'silent' = 'open';
  private readonly servers: Server[] = [];
  /** Each open socket, and the one that it forwards to. */
  private readonly peers = new Map<Socket, Socket>();

  static async open(brokerPorts: readonly number[]): Promise<Link> {
    const link = new Link();
    for (const brokerPort of brokerPorts) {
      const port = await freePort();
      const server = createServer({ noDelay: true }, (client) => link.accept(client, brokerPort));
      await once(server.listen(port, LOOPBACK), 'listening');
      link.servers.push(server);
      link.proxyPorts[brokerPort] = port;
    }
    return link;
  }

  /** Breaks every connection, and each new one. */
  reset(): void {
    this.state = 'resetting';
    for (const socket of this.peers.keys()) socket.resetAndDestroy();
  }

  /** Holds all bytes. As with TCP they arrive after the healing, when their sender has given up. */
  silence(): void {
    this.state = 'silent';
    for (const [socket, peer] of this.peers) socket.unpipe(peer);
  }

  heal(): void {
    if (this.state === 'silent') for (const [socket, peer] of this.peers) socket.pipe(peer);
    this.state = 'open';
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.peers.keys()) socket.destroy();
  }

  private accept(client: Socket, brokerPort: number): void {
    this.wasUsed = true;
    if (this.state === 'resetting') {
      client.on('error', () => undefined).resetAndDestroy();
      return;
    }
    const broker = connect({ host: LOOPBACK, port: brokerPort, noDelay: true });
    this.forward(client, broker);
    this.forward(broker, client);
  }

  private forward(socket: Socket, peer: Socket): void {
    this.peers.set(socket, peer);
    socket.on('error', () => peer.destroy());
    socket.on('close', () => {
      this.peers.delete(socket);
      peer.destroySoon();
    });
    if (this.state === 'open') socket.pipe(peer);
  }
}
