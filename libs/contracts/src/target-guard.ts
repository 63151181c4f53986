import { refusalOfTopic, refusalOfUrl } from '@tocsin/destinations';
import type { CallerSettings, Target, WebhookPatch } from '@tocsin/domain';
import { type Problem, problemOf } from './problem';

const ADVICE = "or ask the admin about this caller's settings.";

/** Why the caller may not use the target, if it may not. */
export function problemOfTarget(
  target: Target | WebhookPatch,
  settings: CallerSettings,
  isOurTopic: (topic: string) => boolean,
): Problem | undefined {
  if (target.type === 'TopicTarget') {
    const refused = refusalOfTopic(target.topic, settings, isOurTopic);
    if (refused === undefined) return undefined;
    const detail = `kafka.topic is refused: ${refused.detail}. Use another topic, ${ADVICE}`;
    return { ...problemOf('topic_not_allowed', detail, 'kafka.topic'), rule: refused.rule };
  }
  const refused = target.url === null ? undefined : refusalOfUrl(target.url, settings);
  if (refused === undefined) return undefined;
  const detail = `callbackUrl is refused: ${refused.detail}. Use another URL, ${ADVICE}`;
  return { ...problemOf('url_not_allowed', detail, 'callbackUrl'), rule: refused.rule };
}
