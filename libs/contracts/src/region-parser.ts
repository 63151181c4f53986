import { collectScalars, type Fields, readBatchBody, readBody } from './json/body-reader';
import type { JsonScanner } from './json/json-scanner';
import { orProblem, type Problem, problemOf } from './problem';

/** @param known Empty on a cluster that is no region. */
export function unknownRegion(known: readonly string[], field = 'region'): Problem {
  const fix =
    known.length === 0
      ? 'This cluster is not set up as a region, and knows none. Leave it out.'
      : `The known regions are ${known.toSorted().join(', ')}.`;
  return problemOf('unknown_region', `${field} names a region that is not known. ${fix}`, field);
}

/** The `region` of a trigger's body. Nothing else in it is judged. */
export function regionOfTrigger(body: Buffer | undefined): string | undefined {
  return findRegion(body, () => readBody(body, regionIn));
}

/** The region that every item of a batch names, if there is one. */
export function regionOfBatch(body: Buffer | undefined): string | undefined {
  return findRegion(body, () => {
    const [first, ...others] = readBody(body, (scanner) => readBatchBody(scanner, 'triggers'));
    const region = first && regionIn(first);
    const isShared = region !== undefined && others.every((item) => regionIn(item) === region);
    return isShared ? region : undefined;
  });
}

/** A body that cannot be read names no region, and is refused by the route's own parser. */
function findRegion(body: Buffer | undefined, read: () => string | undefined): string | undefined {
  // Most bodies need no second reading. JSON can also spell a name with escapes.
  if (!body?.includes('"region"') && !body?.includes('\\u00')) return undefined;
  const region = orProblem(read);
  return typeof region === 'string' ? region : undefined;
}

function regionIn(scanner: JsonScanner): string | undefined {
  const found: Fields = {};
  collectScalars(scanner, ['region'], found);
  return typeof found.region === 'string' ? found.region : undefined;
}
