import { run, succeeds } from '../compose/compose-project';

const PROXY_VARIABLE = /^(https?|no)_proxy$/i;

/** How this machine gets packages, from its own settings for apt and npm. */
export interface PackageSources {
  /** Undefined where apt has no Debian mirror, which leaves the choice to debootstrap. */
  readonly mirror: string | undefined;
  /** The certificates that npm trusts, if they are not Node's own. */
  readonly caFile: string | undefined;
  /** The registry and the proxies. */
  readonly env: Readonly<Record<string, string>>;
}

export async function packageSources(): Promise<PackageSources> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value && PROXY_VARIABLE.test(name)) env[name] = value;
  }
  for (const name of ['registry', 'proxy', 'https-proxy']) {
    const value = await npmSetting(name);
    if (value) env[`npm_config_${name.replace('-', '_')}`] = value;
  }
  const caFile = (await npmSetting('cafile')) ?? process.env.NODE_EXTRA_CA_CERTS;
  if (!succeeds(['apt-get', '--version'])) return { mirror: undefined, caFile, env };

  const proxy = await run(['apt-config', 'dump', '--format', '%v%n', 'Acquire::http::Proxy']);
  const [proxyUrl = ''] = proxy.split('\n');
  if (proxyUrl.startsWith('http')) env.http_proxy = proxyUrl;
  const uris = await run(['apt-get', 'indextargets', '--format', '$(REPO_URI)', 'Label: Debian']);
  return { mirror: uris.split('\n').find(Boolean), caFile, env };
}

async function npmSetting(name: string): Promise<string | undefined> {
  const value = await run(['npm', 'config', 'get', name]);
  return value === 'null' || value === '' ? undefined : value;
}
