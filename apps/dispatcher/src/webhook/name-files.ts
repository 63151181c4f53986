import { isIP } from 'node:net';

/** What /etc/hosts and /etc/resolv.conf say about names. */
export interface NameFiles {
  readonly hosts: ReadonlyMap<string, readonly string[]>;
  readonly searchDomains: readonly string[];
  /** A name with fewer dots is tried in the search domains first. */
  readonly minDots: number;
}

export function parseNameFiles(hostsText: string, resolverText: string): NameFiles {
  const hosts = new Map<string, string[]>();
  for (const [address = '', ...names] of linesOf(hostsText)) {
    if (isIP(address) === 0) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }

  let searchDomains: string[] = [];
  let minDots = 1;
  for (const [keyword, ...values] of linesOf(resolverText)) {
    if (keyword === 'search' || keyword === 'domain') {
      searchDomains = values.map((domain) => domain.replace(/\.$/, '')).filter(Boolean);
    } else if (keyword === 'options') {
      minDots = Number(/\bndots:(\d+)/.exec(values.join(' '))?.[1] ?? minDots);
    }
  }
  return { hosts, searchDomains, minDots };
}

/** The full names to ask DNS for, in the order of resolv.conf(5). */
export function candidatesOf(host: string, { searchDomains, minDots }: NameFiles): string[] {
  if (host.endsWith('.')) return [host];
  const searched = searchDomains.map((domain) => `${host}.${domain}`);
  return host.split('.').length > minDots ? [host, ...searched] : [...searched, host];
}

function linesOf(text: string): string[][] {
  return text
    .toLowerCase()
    .split('\n')
    .map((line) =>
      line
        .replace(/[#;].*/, '')
        .trim()
        .split(/\s+/),
    );
}
