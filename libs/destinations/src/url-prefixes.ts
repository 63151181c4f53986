import type { UrlPrefixes } from '@tocsin/domain';
import { mayClimb, normalUrlOf, parseWebUrl } from './normal-url';
import { coversOrigin, coversPath, parseUrlRule, type UrlRule } from './url-rule';

export const MAX_URL_LENGTH = 4096;

const MAX_REMEMBERED = 1000;
/** A URL up to its query, and the rest. */
const AT_QUERY = /^([^?#]*)(.*)$/s;

const rules = new Map<string, UrlRule | string>();

function ruleOf(prefix: string): UrlRule | undefined {
  if (rules.size >= MAX_REMEMBERED) rules.clear();
  const rule = rules.get(prefix) ?? parseUrlRule(prefix);
  rules.set(prefix, rule);
  return typeof rule === 'string' ? undefined : rule;
}

/** The path that follows the prefix, or undefined if the prefix does not cover the URL. */
function pathAfter(prefix: string, text: string): string | undefined {
  const [rule, parsed] = [ruleOf(prefix), parseWebUrl(text)];
  if (!rule || !parsed) return undefined;
  const url = normalUrlOf(parsed);
  if (!coversOrigin(rule, url) || !coversPath(rule, url)) return undefined;
  if (rule.path !== '' && mayClimb(url.path)) return undefined;
  // By segments, so that the rest keeps its own escapes.
  const rest = parsed.pathname.split('/').slice(rule.path.split('/').length);
  return rest.map((segment) => `/${segment}`).join('');
}

const covers = (prefix: string, url: string): boolean => pathAfter(prefix, url) !== undefined;

/** A prefix is written as an entry of `allowedUrls` is, and covers what that would. */
export const URL_PREFIXES: UrlPrefixes = {
  covers,

  moved(url, from, to) {
    const path = pathAfter(from, url);
    // When `to` lies within `from`, a URL that has been moved must not be moved again.
    if (path === undefined || (covers(from, to) && covers(to, url))) return undefined;
    const [, start = '', query = ''] = AT_QUERY.exec(url) ?? [];
    const isBareHost = path === '/' && !start.endsWith('/');
    const moved = to.replace(/\/$/, '') + (isBareHost ? '' : path) + query;
    return moved.length > MAX_URL_LENGTH ? undefined : moved;
  },
};
