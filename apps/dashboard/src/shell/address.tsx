import type { ComponentProps, ReactNode } from 'react';
import { Link as RouterLink } from 'wouter';
// The router's own hooks decode once too often, which would change a tag such as "100%25".
import { navigate, usePathname, useSearch } from 'wouter/use-browser-location';
import { type Parameters, queryOf } from '../api/client';
import { useSession } from '../api/session';

export const BASE = '/ui';

export function useParameters(): Readonly<Record<string, string | undefined>> {
  return Object.fromEntries(new URLSearchParams(useSearch()));
}

/** Changes some parameters of the address. An empty one is removed. */
export function setParameters(changes: Parameters, replace = false): void {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  navigate(location.pathname + queryOf({ ...current, ...changes }), { replace });
}

/** The address's path within the dashboard, as a link takes it. */
export const useOwnPath = (): string => usePathname().slice(BASE.length) || '/';

/** The id or name that the address ends in. */
export function useLastSegment(): string {
  return decodeURIComponent(usePathname().split('/').findLast(Boolean) ?? '');
}

/** Every address names its caller, so that it shows the same to whoever is sent it. */
function useAddressOf(): (to: string, parameters?: Parameters) => string {
  const { caller } = useSession();
  return (to, parameters) => to + queryOf({ caller, ...parameters });
}

export function useGo(): (to: string, parameters?: Parameters) => void {
  const addressOf = useAddressOf();
  return (to, parameters) => navigate(BASE + addressOf(to, parameters));
}

interface LinkProps extends Omit<ComponentProps<'a'>, 'href'> {
  readonly to: string;
  readonly parameters?: Parameters;
}

export function Link({ to, parameters, ...anchor }: LinkProps): ReactNode {
  return <RouterLink href={useAddressOf()(to, parameters)} {...anchor} />;
}
