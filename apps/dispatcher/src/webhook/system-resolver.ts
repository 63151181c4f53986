import { lookup, Resolver } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { type Clock, codeOf, within } from '@tocsin/system';
import { lookupError } from './name-cache';
import { candidatesOf, type NameFiles, parseNameFiles } from './name-files';

const QUERY_OPTIONS = { timeout: 1500, tries: 2 };

/** Some name servers never answer for one family. Once the other has come, this is all it gets. */
const OTHER_FAMILY_MS = 250;

const REREAD_FILES_MS = 5000;

/** Names in line for the operating system's resolver. Past this, DNS's answer stands. */
const MAX_WAITING_FALLBACKS = 32;

/** DNS gave a prompt no, or there is no name server. Another name or source may still do. */
const MISS_CODES = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME']);
const FAULT_CODES = new Set(['ESERVFAIL', 'EREFUSED', 'ECONNREFUSED']);

export interface NameSources {
  /** Empty if the file cannot be read. */
  read(path: string): string;
  /** A client for the name servers that are configured now. */
  openDns(): Pick<Resolver, 'resolve4' | 'resolve6' | 'cancel'>;
  /** getaddrinfo. */
  lookUp(host: string): Promise<readonly string[]>;
}

const SYSTEM_SOURCES: NameSources = {
  read(path) {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      return '';
    }
  },
  openDns: () => new Resolver(QUERY_OPTIONS),
  lookUp: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
};

interface Setup {
  readonly hostsText: string;
  readonly resolverText: string;
  readonly files: NameFiles;
  readonly dns: ReturnType<NameSources['openDns']>;
}

/** Addresses, or the code of the failure. */
type Answer = readonly string[] | string;

/**
 * Resolves names without libuv's threads. `dns.lookup` runs on two of them at most, so two names
 * that hang would stall every other, the brokers' included. DNS is asked through c-ares instead,
 * which knows nothing of the hosts file and search domains, so those are applied here. Only a name
 * that DNS has promptly denied goes on to the operating system (for mDNS, or a VPN's resolver), and
 * one at a time.
 */
export class SystemResolver {
  private setup: Setup | undefined;
  private rereadTick = 0;
  private lastFallback: Promise<unknown> = Promise.resolve();
  private waitingFallbacks = 0;
  private isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly sources = SYSTEM_SOURCES,
  ) {}

  readonly resolve = async (host: string): Promise<readonly string[]> => {
    const { files, dns } = this.currentSetup();
    const name = host.replace(/\.$/, '');
    const listed = files.hosts.get(name);
    if (listed !== undefined) return listed;
    if (name === 'localhost' || name.endsWith('.localhost')) return ['127.0.0.1', '::1'];

    let code = 'ENOTFOUND';
    for (const candidate of candidatesOf(host, files)) {
      const answer = await this.ask(dns, candidate);
      if (typeof answer !== 'string') return answer;
      if (FAULT_CODES.has(answer)) code = 'EAI_AGAIN';
      else if (answer === 'ENOMEM') throw lookupError(answer);
      else if (!MISS_CODES.has(answer)) throw lookupError('EAI_AGAIN');
    }
    if (this.waitingFallbacks >= MAX_WAITING_FALLBACKS) throw lookupError(code);
    return this.fallBack(host);
  };

  /** Queries under way would keep the process alive. */
  close(): void {
    this.isClosed = true;
    this.setup?.dns.cancel();
  }

  private async ask(dns: Setup['dns'], name: string): Promise<Answer> {
    if (this.isClosed) return 'ECANCELLED';
    const queries = [dns.resolve4(name), dns.resolve6(name)].map((query) =>
      query.then(
        (addresses): Answer => (addresses.length > 0 ? addresses : 'ENODATA'),
        (error: unknown): Answer => codeOf(error) ?? 'EAI_AGAIN',
      ),
    );
    const isFound = typeof (await Promise.race(queries)) !== 'string';
    const answers = await Promise.all(
      isFound ? queries.map((query) => within(this.clock, OTHER_FAMILY_MS, query)) : queries,
    );
    const addresses = answers.flatMap((answer) => (typeof answer === 'object' ? answer : []));
    if (addresses.length > 0) return addresses;
    const codes = answers.filter((answer) => typeof answer === 'string');
    return codes.find((code) => !MISS_CODES.has(code)) ?? 'ENOTFOUND';
  }

  private fallBack(host: string): Promise<readonly string[]> {
    this.waitingFallbacks++;
    const addresses = this.lastFallback.then(() => {
      this.waitingFallbacks--;
      if (this.isClosed) throw lookupError('EAI_AGAIN');
      return this.sources.lookUp(host);
    });
    this.lastFallback = addresses.catch(() => undefined);
    return addresses;
  }

  private currentSetup(): Setup {
    const { setup, sources } = this;
    const tick = this.clock.monotonic();
    if (setup !== undefined && tick < this.rereadTick) return setup;
    this.rereadTick = tick + REREAD_FILES_MS;
    const hostsText = sources.read('/etc/hosts');
    const resolverText = sources.read('/etc/resolv.conf');
    if (setup?.hostsText === hostsText && setup.resolverText === resolverText) return setup;
    const files = parseNameFiles(hostsText, resolverText);
    this.setup = { hostsText, resolverText, files, dns: sources.openDns() };
    return this.setup;
  }
}
