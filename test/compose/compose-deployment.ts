import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Deployment, Service } from '../cluster/deployment';
import type { Receiver } from '../support/receiver';
import { type ComposeProject, run } from './compose-project';

/** Each service is a container. */
export class ComposeDeployment implements Deployment {
  receiverUrl = '';
  private bridge: Server | undefined;

  private constructor(
    private readonly project: ComposeProject,
    readonly services: readonly Service[],
  ) {}

  static async prepare(project: ComposeProject): Promise<ComposeDeployment> {
    const { tocsins } = await project.services();
    const services = tocsins.map(({ name, environment }) => ({
      name,
      roles: environment.TOCSIN_ROLES?.split(',') ?? [],
      address: environment.TOCSIN_ADVERTISE_URL ?? '',
    }));
    return new ComposeDeployment(project, services);
  }

  async bringUp(receiver: Receiver): Promise<void> {
    await this.project.compose('up', '--build', '--wait');
    this.receiverUrl = await this.expose(receiver);
  }

  async urlOf(name: string): Promise<string> {
    return `http://${await this.project.compose('port', name, '8080')}`;
  }

  /** The stop waits for the exit, and keeps the restart policy from undoing the kill. */
  async kill(name: string): Promise<void> {
    await this.project.compose('kill', '--signal', 'SIGKILL', name);
    await this.project.compose('stop', '--timeout', '0', name);
  }

  async stop(name: string): Promise<void> {
    await this.project.compose('stop', name);
    const container = await this.project.compose('ps', '--all', '--quiet', name);
    const code = await run(['docker', 'inspect', '--format', '{{.State.ExitCode}}', container]);
    if (code !== '0') throw new Error(`Expected ${name} to exit with 0, not ${code}`);
  }

  async start(name: string): Promise<void> {
    await this.project.compose('up', '--no-deps', '--no-recreate', '--wait', name);
  }

  logs(): Promise<string> {
    return this.project.compose('logs', '--tail', '30');
  }

  async dispose(): Promise<void> {
    this.bridge?.close();
    await this.project.compose('down', '--volumes', '--rmi', 'local', '--timeout', '0');
  }

  /**
   * On Linux, containers reach the host at their network's gateway and not on its loopback. Where
   * the engine runs in a virtual machine that address is not ours, and a name leads to loopback.
   */
  private async expose(receiver: Receiver): Promise<string> {
    const format = '{{(index .IPAM.Config 0).Gateway}}';
    const network = `${this.project.name}_default`;
    const gateway = await run(['docker', 'network', 'inspect', '--format', format, network]);
    if (gateway === '') throw new Error(`Expected the network ${network} to have a gateway`);
    const bridge = createServer((socket) => receiver.server.emit('connection', socket));
    try {
      await once(bridge.listen(0, gateway), 'listening');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRNOTAVAIL') throw error;
      return `http://host.docker.internal:${new URL(receiver.url).port}`;
    }
    this.bridge = bridge;
    return `http://${gateway}:${(bridge.address() as AddressInfo).port}`;
  }
}
