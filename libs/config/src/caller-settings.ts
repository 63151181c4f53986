import { ANY_URL, faultOfUrlRule } from '@tocsin/destinations';
import { type CallerSettings, DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { quote, type Reading } from './reading';

export const DEV_CALLER_SETTINGS: CallerSettings = {
  ...DEFAULT_CALLER_SETTINGS,
  allowedUrls: [ANY_URL],
  allowedTopics: ['*'],
  allowedQueueUrls: [ANY_URL],
  kafkaIntake: true,
  reach: 'loopback',
};

/** What the caller of `serve` may reach has no default. */
export function checkCallerSettings(reading: Reading): void {
  if (reading.isStated('caller')) {
    reading.require('allowedUrls', 'what the caller may call, such as https://shop.example/hooks');
  } else if (reading.isStated('allowedUrls') || reading.values.allowPrivateNetworks === true) {
    // Either could be mistaken for a rule that binds every caller.
    reading.require(
      'caller',
      'the one caller that --allowed-urls and --allow-private-networks are for',
    );
  }
  for (const rule of reading.values.allowedUrls ?? []) {
    const fault = faultOfUrlRule(rule);
    if (fault !== undefined) reading.refuse('allowedUrls', quote(rule), `a rule, which ${fault}`);
  }
}

export function callerSettingsOf({ values }: Reading): CallerSettings {
  return {
    ...DEFAULT_CALLER_SETTINGS,
    allowedUrls: values.allowedUrls ?? [],
    reach: values.allowPrivateNetworks === true ? 'private' : 'public',
  };
}
