import type { z } from 'zod';
import type { Operation, Parameter } from '../openapi/openapi.types';
import { tooFast } from './parts';

/**
 * Who may call a route. A `caller` route is about one caller's things: it takes that caller's key
 * or token, or the admin key with `?caller=`.
 */
export type Access = 'anyone' | 'any key' | 'caller' | 'admin';

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With its parameters in braces, such as `/v1/queues/{name}`. */
  readonly path: string;
  readonly access: Access;
  readonly summary: string;
  readonly description: string;
  /** `?caller=` and `?region=` follow from `access`, and are not listed. */
  readonly parameters?: readonly Parameter[];
  /** More query parameters, for a route that parses them with a schema. */
  readonly query?: z.ZodObject<Record<string, z.ZodType>>;
  readonly body?: Operation['requestBody'];
  /** By status. The problems that follow from `access` and `method` need not be listed. */
  readonly responses: Operation['responses'];
}

/** The only query parameters that the route takes. */
export function queryNamesOf({ access, parameters = [], query }: Route): string[] {
  return [
    ...(access === 'caller' ? ['caller'] : []),
    ...(access === 'anyone' ? [] : ['region']),
    ...parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name),
    ...Object.keys(query?.shape ?? {}),
  ];
}

/** Whether it registers triggers or schedules, and so is slowed when its caller sends too many. */
export const registers = ({ responses }: Route): boolean => responses[429] === tooFast;
