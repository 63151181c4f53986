import { type Problem, problemOf, unknownRegion } from '@tocsin/contracts';
import type { ForwardingSettings } from './forwarding-settings';

/** What to do with a request that names another region, where it cannot be passed on. */
const FIXES = {
  alone: (region: string) => `Make ?region= and region both ${region}, or give only one of them.`,
  'in a batch': (region: string) =>
    `Send the item in a batch whose items all name ${region}, with no other region in ?region=.`,
  'on the intake': (region: string) =>
    `Records are not passed on. Write it to the Kafka of ${region}, or send it over HTTP.`,
};

/** The regions that this cluster knows. One that is no region knows none. */
export class RegionNames {
  readonly own: string | undefined;
  private readonly known: readonly string[];

  constructor(settings: Pick<ForwardingSettings, 'name' | 'peers'> | undefined) {
    this.own = settings?.name;
    this.known = settings ? [settings.name, ...settings.peers.keys()] : [];
  }

  problemIfUnknown(region: string): Problem | undefined {
    return this.known.includes(region) ? undefined : unknownRegion(this.known);
  }

  /** For a request that is about to be carried out here. */
  problemIfElsewhere(region: string | undefined, came: keyof typeof FIXES): Problem | undefined {
    if (region === undefined || region === this.own) return undefined;
    const unknown = this.problemIfUnknown(region);
    if (unknown) return unknown;
    const detail = `region is ${region}, but this request is carried out by ${this.own ?? ''}. ${FIXES[came](region)}`;
    return problemOf('conflicting_fields', detail, 'region');
  }

  /** The answer, with this region's name if there is one. */
  named(answer: object): object {
    return this.own === undefined ? answer : { ...answer, region: this.own };
  }
}
