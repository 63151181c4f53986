import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock, within } from '@tocsin/system';
import type { ComposeService } from '../compose/compose-project';
import type { Image } from './image-builder';
import { complete, type Program, start } from './programs';
import { joining, type Mount, type Sandbox, startingIn } from './sandbox';

const HEALTHY_WITHIN_MS = 180_000;
const HEALTH_INTERVAL_MS = 2000;
const STOPPED_WITHIN_MS = 60_000;

/** One service of the compose file, run from the image's root. */
export class Container {
  private hasEnded = false;

  private constructor(
    readonly name: string,
    private readonly sandbox: Image & { readonly pidFile: string },
    private readonly program: Program,
  ) {
    void program.exited.then(() => (this.hasEnded = true));
  }

  static async start(image: Image, service: ComposeService, folder: string): Promise<Container> {
    const { name, command, environment } = service;
    if (service.read_only !== true) throw new Error(`Expected ${name} to have a read-only root`);
    const sandbox = {
      ...image,
      env: { ...image.env, ...environment },
      mounts: await mountsOf(service, image, folder),
      isReadOnly: true,
      pidFile: join(folder, `${name}.pid`),
    };
    const program = start(startingIn(sandbox, [...image.entrypoint, ...(command ?? image.cmd)]));
    return new Container(name, sandbox, program);
  }

  get output(): string {
    return this.program.output();
  }

  /** Repeats the image's health check until it passes, as Docker does. */
  async healthy(): Promise<void> {
    const { healthcheck, pidFile } = this.sandbox;
    if (!healthcheck) throw new Error('Expected the image to have a health check');
    const deadline = Date.now() + HEALTHY_WITHIN_MS;
    while (Date.now() < deadline) {
      await Promise.race([sleep(HEALTH_INTERVAL_MS), this.program.exited]);
      if (this.hasEnded) throw new Error(`${this.name} exited with ${await this.program.exited}`);
      if (existsSync(pidFile) && (await (await this.exec(healthcheck)).exited) === 0) return;
    }
    throw new Error(`Expected ${this.name} to be healthy within ${HEALTHY_WITHIN_MS} ms`);
  }

  /** Runs a command inside, and gives its exit code and what it printed. */
  async run(...command: string[]): Promise<{ code: number | null; output: string }> {
    const program = await this.exec(command);
    return { code: await program.exited, output: program.output() };
  }

  /** Sends SIGTERM to process 1, and gives its exit code, or undefined if it goes on. */
  async stop(): Promise<number | null | undefined> {
    process.kill(await this.pid(), 'SIGTERM');
    return within(systemClock, STOPPED_WITHIN_MS, this.program.exited);
  }

  private async exec(command: readonly string[]): Promise<Program> {
    return start(joining(await this.pid(), this.sandbox, command));
  }

  private async pid(): Promise<number> {
    const pid = Number(await readFile(this.sandbox.pidFile, 'utf8'));
    if (this.hasEnded || !(pid > 0)) throw new Error(`Expected ${this.name} to be running`);
    return pid;
  }
}

async function mountsOf(service: ComposeService, image: Sandbox, folder: string): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const target of service.tmpfs ?? []) {
    if (target.includes(':')) throw new Error(`The image check knows no tmpfs options: ${target}`);
    mounts.push({ type: 'tmpfs', target });
  }
  for (const { type, source: name, target } of service.volumes ?? []) {
    if (type !== 'volume' || !name) throw new Error(`Expected a named volume at ${target}`);
    // A new volume starts as a copy of the image's directory, with its owner.
    const [source, inImage] = [join(folder, `volume-${name}`), join(image.root, target)];
    await (existsSync(inImage) ? complete(['cp', '--archive', inImage, source]) : mkdir(source));
    mounts.push({ type: 'bind', source, target });
  }
  return mounts;
}
