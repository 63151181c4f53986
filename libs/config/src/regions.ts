import type { RegionsConfig } from './config';
import type { Reading } from './reading';

/** `--peers` may list this region too, so that all regions can be given the same. */
export function regionsConfigOf(reading: Reading): RegionsConfig | undefined {
  const { region: name, peers, regionTimeout: timeoutMs, regionSecret: secret } = reading.values;
  if (!reading.isStated('region') && !reading.isStated('peers')) return undefined;
  reading.require('region', "this region's name, since --peers is given");
  reading.require('regionSecret', 'the secret that all regions share, since --region is given');
  if (name === undefined || secret === undefined) return undefined;
  const others = [...(peers ?? [])].filter(([peer]) => peer !== name);
  return { name, peers: new Map(others), timeoutMs, secret };
}
