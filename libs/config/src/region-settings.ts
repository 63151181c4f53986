import { z } from 'zod';
import * as parse from './parsers';
import { SERVICE, type Setting } from './setting';

const MAX_PEERS = 7;
const NAME = /^[a-z\d][a-z\d-]{0,31}$/;
const NAME_IN_WORDS = 'up to 32 lower-case letters, digits and -';

const peer = z
  .string()
  .transform((text) =>
    /^([^=]*)=(.*)$/
      .exec(text)
      ?.slice(1)
      .map((part) => part.trim()),
  )
  .pipe(z.tuple([z.string().regex(NAME), parse.baseUrl.schema]));

/** This cluster's place among others. */
export const REGION_SETTINGS = {
  region: {
    flag: '--region <name>',
    variable: 'TOCSIN_REGION',
    help: "this cluster's name among the regions",
    parser: parse.matching(NAME, NAME_IN_WORDS),
    modes: SERVICE,
  },
  peers: {
    flag: '--peers <list>',
    variable: 'TOCSIN_PEERS',
    help: 'the API of each other region, as NAME=URL with commas between',
    parser: {
      schema: z
        .string()
        .transform((text) => text.split(',').filter((item) => item.trim() !== ''))
        .pipe(z.array(peer).max(MAX_PEERS + 1))
        .refine((list) => new Map(list).size === list.length)
        .transform((list) => new Map(list)),
      expected: `up to ${MAX_PEERS} other regions, each once, such as us=https://tocsin.us.example; a name has ${NAME_IN_WORDS}`,
    },
    modes: SERVICE,
  },
  regionTimeout: {
    flag: '--region-timeout <duration>',
    variable: 'TOCSIN_REGION_TIMEOUT',
    help: 'for how long a region may be silent before the next runs its global schedules',
    parser: parse.duration('5s', '1h'),
    default: '30s',
    modes: SERVICE,
  },
  regionSecret: {
    variable: 'TOCSIN_REGION_SECRET',
    help: 'shared by all regions; authenticates their calls to each other',
    parser: parse.matching(
      /^.{16,}$/s,
      'at least 16 characters, such as the output of `openssl rand -hex 32`',
    ),
    modes: SERVICE,
  },
} as const satisfies Record<string, Setting>;
