import type { Paths, Tag } from './openapi.types';

/** By the segment that follows `/v1`. */
const TAG_DESCRIPTIONS: Readonly<Record<string, string>> = {
  triggers: 'Register, read, change and cancel triggers.',
  schedules: 'Triggers that repeat.',
  queues: 'Limits and pauses, and pulling by workers.',
  'dead-letters': 'Triggers that have failed for good, and their replay.',
  destinations: 'The hosts, topics and queues that triggers go to.',
  credentials: 'How Tocsin proves itself to receivers.',
  jobs: 'The progress of bulk changes.',
  notices: 'How a caller is told of its failures.',
  apply: 'Settings from a file.',
  stats: 'Counts of triggers.',
  caller: 'The caller that a key acts as.',
  admin: 'Callers and the cluster. These need the admin key.',
  reference: 'This description of the API.',
};

/** Segments that share another's tag. */
const TAG_ALIASES: Readonly<Record<string, string>> = {
  cron: 'schedules',
  whoami: 'caller',
  'signing-secret': 'caller',
};

/** A segment that is not listed gets a tag of its own. */
export function tagOf(path: string): Tag {
  const segment = /^\/v1\/([^/]+)/.exec(path)?.[1] ?? 'reference';
  const name = TAG_ALIASES[segment] ?? segment;
  return { name, description: TAG_DESCRIPTIONS[name] ?? `The routes under \`/v1/${name}\`.` };
}

/** Each tag once, in the order of its first path. */
export function tagsOf(paths: Paths): Tag[] {
  const tags = Object.keys(paths).map(tagOf);
  return [...new Map(tags.map((tag) => [tag.name, tag])).values()];
}
