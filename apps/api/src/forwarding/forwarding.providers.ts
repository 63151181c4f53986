import type { Provider } from '@nestjs/common';
import type { CallerAdmin } from '@tocsin/control';
import type { Host } from '@tocsin/system';
import { Forwarding } from './forwarding';
import type { ForwardingSettings } from './forwarding-settings';
import { IncomingCalls } from './incoming-calls';
import { OutgoingCalls } from './outgoing-calls';
import { RegionNames } from './region-names';

interface Options {
  readonly forwarding?: ForwardingSettings | undefined;
  readonly control: CallerAdmin;
  readonly adminKey?: string | undefined;
  readonly host: Host;
}

export function forwardingProviders(options: Options): Provider[] {
  const { forwarding: settings, control, adminKey, host } = options;
  const names = { provide: RegionNames, useValue: new RegionNames(settings) };
  if (settings === undefined) return [names];
  const incoming = new IncomingCalls(settings, control, adminKey !== undefined, host.clock);
  const forwarding = new Forwarding(settings.name, incoming, new OutgoingCalls(settings, host));
  return [names, { provide: Forwarding, useValue: forwarding }];
}
