import { z } from 'zod';
import { REGION_HEADER } from '../region.schemas';
import { problem, problemWithRetry, text } from '../routes/parts';
import type { Access, Route } from '../routes/route';
import type { JsonSchema, Operation, Parameter, Paths } from './openapi.types';
import { tagOf } from './tags';

const CALLER: Parameter = {
  name: 'caller',
  in: 'query',
  description: 'With the admin key: the caller to act as.',
  schema: text,
};

const REGION: Parameter = {
  name: 'region',
  in: 'query',
  description: 'The region that is to carry out the call, by default the one that is called.',
  schema: text,
};

const ANSWERING_REGION = {
  [REGION_HEADER]: {
    description: 'The region that answered, if the cluster is one.',
    schema: text,
  },
};

/** Any call that takes a key can be passed on to another region. */
const REGION_PROBLEMS = {
  403: problem('The region named takes no calls of an admin.'),
  404: problem('The region named has no such caller.'),
  429: problemWithRetry('Too many calls wait for the region named. Nothing was stored.'),
};

const KEY_PROBLEMS = {
  ...REGION_PROBLEMS,
  400: problem('The request is not valid.'),
  401: problem('The key or token is missing or not valid.'),
  503: problemWithRetry(
    "The cluster, the region named or the token's issuer did not answer in time. A write may still take effect.",
  ),
};

const ACCESS_PROBLEMS: Record<Access, Operation['responses']> = {
  anyone: {},
  'any key': KEY_PROBLEMS,
  caller: {
    ...KEY_PROBLEMS,
    403: problem('`caller` names someone else, and the key is not the admin key.'),
    404: problem('`caller` names no known caller.'),
  },
  admin: { ...KEY_PROBLEMS, 403: problem('The key is not the admin key.') },
};

/** These read a body even where they expect none, in order to refuse its fields. */
const METHODS_WITH_BODIES = ['POST', 'PUT', 'PATCH'];

const BODY_PROBLEMS = {
  408: problem('The body arrived too slowly.'),
  413: problem('The request is over a limit on size.'),
  415: problem('The body is compressed, or in UTF-16 or UTF-32.'),
  429: problemWithRetry('Too many large bodies are being read. Nothing was stored.'),
};

/** Query parameters that are parsed from text, and are whole numbers to whoever sends them. */
const COUNTS = ['limit', 'windowSeconds'];

export function pathsOf(routes: Readonly<Record<string, Route>>): Paths {
  const paths: Record<string, Record<string, Operation>> = {};
  for (const [name, route] of Object.entries(routes)) {
    (paths[route.path] ??= {})[route.method.toLowerCase()] = operationOf(name, route);
  }
  return paths;
}

function operationOf(operationId: string, route: Route): Operation {
  const { method, access, summary, description, query, body } = route;
  const parameters = [
    ...(route.parameters ?? []),
    ...Object.entries(query?.shape ?? {}).map(([name, field]) => queryParameterOf(name, field)),
    ...(access === 'caller' ? [CALLER] : []),
    ...(access === 'anyone' ? [] : [REGION]),
  ];
  const responses = Object.entries({
    ...ACCESS_PROBLEMS[access],
    ...(METHODS_WITH_BODIES.includes(method) && BODY_PROBLEMS),
    ...route.responses,
  });
  return {
    operationId,
    tags: [tagOf(route.path).name],
    summary,
    description,
    ...(access === 'anyone' && { security: [] }),
    ...(parameters.length > 0 && { parameters }),
    ...(body && { requestBody: body }),
    responses: Object.fromEntries(
      responses.map(([status, response]) => [
        status,
        { ...response, headers: { ...response.headers, ...ANSWERING_REGION } },
      ]),
    ),
  };
}

function queryParameterOf(name: string, field: z.ZodType): Parameter {
  return { name, in: 'query', description: field.description ?? '', schema: typeOf(name, field) };
}

function typeOf(name: string, field: z.ZodType): JsonSchema {
  if (COUNTS.includes(name)) return { type: 'integer', minimum: 1 };
  const schema = z.toJSONSchema(field, { io: 'input' });
  const isInstant = (schema.anyOf ?? [schema]).some((choice) => 'x-instant' in choice);
  return isInstant ? { ...text, 'x-instant': true } : text;
}
