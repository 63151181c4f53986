import type { CallerSettings, Reach } from '@tocsin/domain';
import { type Refusal, refusalOfZone, type Zone, zoneOf } from './addresses';
import { isAddress, mayClimb, parseWebUrl, type NormalUrl, normalUrlOf } from './normal-url';
import { ANY_URL, coversOrigin, coversPath, parseUrlRule, type UrlRule } from './url-rule';

/** Most callers use a few URLs over and over. The limits are for those whose URLs are all unique. */
const MAX_REMEMBERED = 64;
const MAX_REMEMBERED_LENGTH = 256;

/** So that the rule's name survives where an error's text is cut short. */
const MAX_QUOTED_LENGTH = 100;

const NOT_A_URL: Refusal = {
  rule: 'allowedUrls',
  detail: 'the callback URL is not a valid http or https URL (rule allowedUrls)',
};
const CLIMBS: Refusal = {
  rule: 'allowedUrls',
  detail: 'the path has a disguised .. that could lead out of the allowed path (rule allowedUrls)',
};

/** One caller's rules, compiled. */
class UrlGuard {
  private readonly allowsAny: boolean;
  private readonly rules: readonly UrlRule[];
  private readonly reach: Reach;
  private readonly allowed = new Set<string>();
  private readonly zones = new Map<string, Zone>();

  constructor({ allowedUrls, reach }: CallerSettings) {
    this.allowsAny = allowedUrls.includes(ANY_URL);
    this.rules = rulesIn(allowedUrls);
    this.reach = reach;
  }

  refusalOf(text: string): Refusal | undefined {
    if (this.allowed.has(text)) return undefined;
    const url = parseWebUrl(text);
    if (url === undefined) return NOT_A_URL;
    const normalUrl = normalUrlOf(url);
    const refusal =
      this.refusalByRules(normalUrl) ?? refusalOfZone(this.zone(normalUrl.host), this.reach);
    if (refusal === undefined && text.length <= MAX_REMEMBERED_LENGTH) {
      if (this.allowed.size >= MAX_REMEMBERED) this.allowed.clear();
      this.allowed.add(text);
    }
    return refusal;
  }

  private refusalByRules(normalUrl: NormalUrl): Refusal | undefined {
    if (this.allowsAny) return undefined;
    let isOriginKnown = false;
    let climbs = false;
    for (const rule of this.rules) {
      if (!coversOrigin(rule, normalUrl)) continue;
      isOriginKnown = true;
      if (!coversPath(rule, normalUrl)) continue;
      if (rule.path === '' || !mayClimb(normalUrl.path)) return undefined;
      climbs = true;
    }
    if (climbs) return CLIMBS;
    // A path is not quoted either: some receivers keep their token in it.
    const origin = `${normalUrl.protocol}//${normalUrl.host}${normalUrl.port && ':'}${normalUrl.port}`;
    const subject = `${isOriginKnown ? 'this path on ' : ''}${origin.slice(0, MAX_QUOTED_LENGTH)}`;
    return {
      rule: 'allowedUrls',
      detail: `no entry of the caller's allowedUrls covers ${subject}`,
    };
  }

  private zone(host: string): Zone {
    let zone = this.zones.get(host);
    if (zone === undefined) {
      zone = zoneOfHost(host);
      if (this.zones.size >= MAX_REMEMBERED) this.zones.clear();
      this.zones.set(host, zone);
    }
    return zone;
  }
}

/** A name counts as public until the sender resolves it. */
export function zoneOfHost(host: string): Zone {
  if (host === 'localhost' || host.endsWith('.localhost')) return 'loopback';
  return isAddress(host) ? zoneOf(host.replace(/^\[|\]$/g, '')) : 'public';
}

const compiledRules = new WeakMap<readonly string[], readonly UrlRule[]>();

function rulesIn(texts: readonly string[]): readonly UrlRule[] {
  const rules =
    compiledRules.get(texts) ?? texts.map(parseUrlRule).filter((rule) => typeof rule !== 'string');
  compiledRules.set(texts, rules);
  return rules;
}

/** Whether one of these entries, which are written as those of `allowedUrls`, names the URL. `*` names none. */
export function isCoveredBy(rules: readonly string[], text: string): boolean {
  const parsed = parseWebUrl(text);
  if (parsed === undefined) return false;
  const url = normalUrlOf(parsed);
  return rulesIn(rules).some(
    (rule) =>
      coversOrigin(rule, url) && coversPath(rule, url) && (rule.path === '' || !mayClimb(url.path)),
  );
}

const guards = new WeakMap<CallerSettings, UrlGuard>();

/**
 * Why the caller may not use the URL, as far as its text shows: no name is looked up. Rules are
 * compiled once for each settings object, so a change of settings must be a new object.
 */
export function refusalOfUrl(url: string, settings: CallerSettings): Refusal | undefined {
  let guard = guards.get(settings);
  if (guard === undefined) {
    guard = new UrlGuard(settings);
    guards.set(settings, guard);
  }
  return guard.refusalOf(url);
}
