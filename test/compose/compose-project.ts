import { execFile, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../kafka';
import { TEST_SECRETS } from '../support/tocsin-process';

const COMPOSE_FILE = join(__dirname, '../../docker/compose.yaml');
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
/** Compose is a plug-in of the docker command, or a program of its own. */
const SPELLINGS = [['docker', 'compose'], ['docker-compose']] as const;

export interface ComposeService {
  readonly name: string;
  readonly command: readonly string[] | null;
  readonly environment: Readonly<Record<string, string>>;
  readonly read_only?: boolean;
  readonly tmpfs?: readonly string[];
  readonly volumes?: readonly { type: string; source?: string; target: string }[];
}

export async function run(
  [program = '', ...args]: readonly string[],
  env = process.env,
): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { env, maxBuffer: MAX_OUTPUT_BYTES });
  return stdout.trim();
}

export function succeeds([program = '', ...args]: readonly string[]): boolean {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}

/** The compose file under a name and ports of its own, so that it leaves a user's cluster alone. */
export class ComposeProject {
  readonly name = `tocsin-test-${randomBytes(4).toString('hex')}`;

  private constructor(
    private readonly program: readonly string[],
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  static async prepare(): Promise<ComposeProject> {
    const program = SPELLINGS.find((spelling) => succeeds([...spelling, 'version']));
    if (!program) {
      throw new Error(
        'Reading docker/compose.yaml takes Docker Compose, and neither `docker compose` nor ' +
          '`docker-compose` runs here. Reading it needs no Docker engine.',
      );
    }
    const ports = { API_1_PORT: String(await freePort()), API_2_PORT: String(await freePort()) };
    return new ComposeProject(program, {
      ...process.env,
      ...TEST_SECRETS,
      ...ports,
      TOCSIN_ALLOWED_URLS: '*',
      TOCSIN_ALLOW_PRIVATE_NETWORKS: 'true',
    });
  }

  compose(...args: string[]): Promise<string> {
    const project = ['--file', COMPOSE_FILE, '--project-name', this.name];
    return run([...this.program, ...project, ...args], this.env);
  }

  /** As Compose itself resolves them. */
  async services(): Promise<{ brokers: ComposeService[]; tocsins: ComposeService[] }> {
    const { services } = JSON.parse(await this.compose('config', '--format', 'json')) as {
      services: Record<string, Omit<ComposeService, 'name'>>;
    };
    const having = (variable: string): ComposeService[] =>
      Object.entries(services)
        .map(([name, service]) => ({ ...service, name }))
        .filter(({ environment }) => variable in environment);
    return { brokers: having('KAFKA_NODE_ID'), tocsins: having('TOCSIN_ROLES') };
  }
}
