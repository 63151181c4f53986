import { copyFile, mkdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { baseRoot } from './base-root';
import { type Assignment, expand, type Step } from './dockerfile';
import type { PackageSources } from './package-sources';
import { complete } from './programs';
import { type Sandbox, startingIn } from './sandbox';

const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
/** Where a RUN step finds the certificates that this machine's npm trusts. */
const TRUST_DIRECTORY = '/run';
const CA_FILE = 'npm-ca.pem';

type Variables = Readonly<Record<string, string>>;

export interface Image extends Sandbox {
  readonly entrypoint: readonly string[];
  readonly cmd: readonly string[];
  readonly healthcheck: readonly string[] | undefined;
}

/** Carries out a Dockerfile's steps. Each stage is a copy of the root that it starts from. */
export class ImageBuilder {
  private readonly stages = new Map<string, Image>();
  private stageCount = 0;
  /** Those before the first FROM. */
  private globalArgs: Variables = {};
  private args: Variables = {};

  constructor(
    private readonly folder: string,
    private readonly context: string,
    private readonly sources: PackageSources,
  ) {}

  async build(steps: readonly Step[]): Promise<Image> {
    let image: Image | undefined;
    let stage: string | undefined;
    for (const step of steps) {
      console.log(`  ${step.text.slice(0, 96)}`);
      if (step.keyword === 'FROM') {
        if (image && stage) this.stages.set(stage, image);
        stage = step.stage;
        image = await this.startStage(expand(step.image, this.globalArgs));
      } else if (image) {
        image = await this.apply(step, image);
      } else if (step.keyword === 'ARG') {
        this.globalArgs = {
          ...this.globalArgs,
          ...this.valuesOf(step.assignments, this.globalArgs),
        };
      } else {
        throw new Error(`Expected FROM before ${step.text}`);
      }
    }
    if (!image) throw new Error('Expected the Dockerfile to have a FROM');
    return image;
  }

  private async startStage(name: string): Promise<Image> {
    const parent = this.stages.get(name) ?? {
      root: await baseRoot(name, this.sources),
      user: '0:0',
      workdir: '/',
      env: { PATH: DEFAULT_PATH },
      entrypoint: [],
      cmd: ['node'],
      healthcheck: undefined,
    };
    const root = join(this.folder, `stage-${this.stageCount++}`);
    await complete(['cp', '--archive', '--reflink=auto', parent.root, root]);
    this.args = {};
    return { ...parent, root };
  }

  private async apply(step: Exclude<Step, { keyword: 'FROM' }>, image: Image): Promise<Image> {
    const variables = { ...this.args, ...image.env };
    switch (step.keyword) {
      case 'ARG':
        this.args = { ...this.args, ...this.valuesOf(step.assignments, variables) };
        return image;
      case 'ENV':
        return { ...image, env: { ...image.env, ...this.valuesOf(step.assignments, variables) } };
      case 'WORKDIR': {
        const workdir = resolve(image.workdir, expand(step.value, variables));
        await complete(['chroot', image.root, 'mkdir', '-p', workdir]);
        return { ...image, workdir };
      }
      case 'USER':
        return { ...image, user: expand(step.value, variables) };
      case 'EXPOSE':
        return image;
      case 'COPY': {
        const paths = step.paths.map((path) => expand(path, variables));
        await this.copy(this.rootOf(step.from), paths, image);
        return image;
      }
      case 'RUN':
        await this.run(step.command, step.text, { ...image, env: variables });
        return image;
      case 'ENTRYPOINT':
        return { ...image, entrypoint: step.command };
      case 'CMD':
        return { ...image, cmd: step.command };
      case 'HEALTHCHECK':
        return { ...image, healthcheck: step.command };
    }
  }

  private valuesOf(assignments: readonly Assignment[], variables: Variables): Variables {
    return Object.fromEntries(
      assignments.map(([name, value]) => [
        name,
        value === undefined ? (this.globalArgs[name] ?? '') : expand(value, variables),
      ]),
    );
  }

  private rootOf(stage: string | undefined): string {
    const root = stage === undefined ? this.context : this.stages.get(stage)?.root;
    if (root === undefined) throw new Error(`Expected an earlier stage named ${stage}`);
    return root;
  }

  /** Of a directory, its content is copied. The copies belong to root, and keep their modes. */
  private async copy(from: string, paths: readonly string[], image: Image): Promise<void> {
    const destination = paths.at(-1) ?? '';
    const target = join(image.root, resolve(image.workdir, destination));
    if (paths.length > 2 && !destination.endsWith('/')) {
      throw new Error(`Expected ${destination} to end with a slash, as it takes several sources`);
    }
    for (const path of paths.slice(0, -1)) {
      const source = join(from, resolve('/', path));
      const isDirectory = (await stat(source)).isDirectory();
      const goesInside = isDirectory || destination.endsWith('/');
      await mkdir(goesInside ? target : dirname(target), { recursive: true });
      const content = isDirectory ? `${source}/.` : source;
      await complete(['cp', '--archive', '--no-preserve=ownership', content, target]);
    }
  }

  /** The settings for fetching packages hold for the step only, and are not in the image. */
  private async run(command: readonly string[], text: string, image: Image): Promise<void> {
    const { caFile, env } = this.sources;
    const trust = join(this.folder, 'trust');
    await mkdir(trust, { recursive: true });
    if (caFile) await copyFile(caFile, join(trust, CA_FILE));
    const trusting = caFile ? { npm_config_cafile: join(TRUST_DIRECTORY, CA_FILE) } : undefined;
    const sandbox: Sandbox = {
      ...image,
      env: { ...env, ...trusting, ...image.env },
      mounts: [{ type: 'bind', source: trust, target: TRUST_DIRECTORY }],
    };
    await complete(startingIn(sandbox, command), text);
  }
}
