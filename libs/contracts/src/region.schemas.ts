import { z } from 'zod';

/** Names the region that gave an answer. */
export const REGION_HEADER = 'Tocsin-Region';

/** It takes any text, so that a misspelt name is answered with the names that there are. */
export const regionSchema = z.string('must be the name of a region, such as "eu".');

export const regionShape = {
  region: z
    .string()
    .optional()
    .describe(
      'The region that carried out a call about a trigger. Left out in lists, and by a cluster that is no region.',
    ),
};
