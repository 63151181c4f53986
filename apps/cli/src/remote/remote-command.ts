import { Tocsin } from '@tocsin/client';
import { Command, Option } from 'commander';
import { isSafeNumber, LosslessNumber, parse } from 'lossless-json';
import { number } from '../terminal/arguments';
import { Output } from '../terminal/output';
import { findSecret, requireSecret, variable } from './secrets';

const DEFAULT_SERVER = 'http://127.0.0.1:8080';
const LOOPBACK = /^https?:\/\/(127(\.\d+){3}|localhost|\[::1\])(:\d+)?(\/|$)/i;

export interface Remote<Options> {
  readonly tocsin: Tocsin;
  readonly output: Output;
  readonly options: Options;
}

interface RemoteOptions {
  readonly server?: string;
  readonly caller?: string;
  readonly region?: string;
  readonly json?: true;
}

export interface ListOptions {
  readonly limit: number;
  readonly all?: true;
}

/** A command that calls a running service, with a caller's key or with the admin's. */
export class RemoteCommand extends Command {
  constructor(
    usage: string,
    description: string,
    private readonly who: 'caller' | 'admin' | 'either' = 'caller',
  ) {
    const [name, ...operands] = usage.split(' ');
    super(name);
    this.description(description);
    for (const operand of operands) this.argument(operand);
  }

  listing(): this {
    return this.option('--limit <count>', 'show no more than this', number, 50).addOption(
      new Option('--all', 'show them all').conflicts('limit'),
    );
  }

  /** Call it last, so that the flags which all have come after the command's own. */
  does<Options = object>(
    work: (remote: Remote<Options>, ...operands: string[]) => Promise<void>,
  ): this {
    this.option('--json', 'print JSON, one value on each line');
    this.option('--server <url>', `the service (TOCSIN_URL, default: ${DEFAULT_SERVER})`);
    // It has no variable: TOCSIN_REGION names a server, and is set wherever one runs.
    this.option('--region <name>', 'have this region carry it out');
    if (this.who === 'caller') this.option('--caller <id>', 'act as this one, with the admin key');
    return this.action(() => {
      const options = this.optsWithGlobals<RemoteOptions>();
      const output = new Output(options.json ?? false);
      const remote = { tocsin: this.clientFor(options), output, options: options as Options };
      return work(remote, ...this.args);
    });
  }

  private clientFor({ server, caller, region }: RemoteOptions): Tocsin {
    const url = server ?? variable('TOCSIN_URL') ?? DEFAULT_SERVER;
    const isAdmin = this.who === 'either' ? prefersAdminKey() : this.who === 'admin';
    const keyName = isAdmin || caller !== undefined ? 'adminKey' : 'apiKey';
    let key: string | undefined;
    const apiKey = (): string => (key ??= requireSecret(keyName, LOOPBACK.test(url)));
    return new Tocsin({ url, apiKey, caller, region, maxRetries: 3, parseJson });
  }
}

/** A caller's key is used only if it is the one key that is set. */
function prefersAdminKey(): boolean {
  return findSecret('adminKey', false) !== undefined || findSecret('apiKey', false) === undefined;
}

export const limitOf = ({ all, limit }: ListOptions): number => (all ? Infinity : limit);

/** A payload's 64-bit ids keep their digits. */
function parseJson(text: string): unknown {
  return parse(text, null, {
    parseNumber: (digits) => (isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}
