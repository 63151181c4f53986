import { INCIDENT_KINDS, type NoticeSettings } from '@tocsin/domain';
import { refusal } from '../problem';
import { parseSettings } from '../settings-reader';
import { expectAtMostOne } from '../validation';
import { noticesRequestSchema, type NoticesView } from './notice.schemas';

export type NoticesRequest = Omit<NoticeSettings, 'since'>;

export function parseNotices(body: Buffer | undefined): NoticesRequest {
  const {
    callbackUrl: url = null,
    credential = null,
    kafka,
    on,
  } = parseSettings(noticesRequestSchema, body);
  expectAtMostOne(['callbackUrl', url], ['kafka', kafka]);
  expectAtMostOne(['kafka', kafka], ['credential', credential]);
  if (url === null && !kafka) {
    throw refusal(
      'missing_field',
      'Notices need a target. Give callbackUrl or kafka.',
      'callbackUrl',
    );
  }
  return {
    url,
    credential,
    topic: kafka?.topic ?? null,
    on: INCIDENT_KINDS.filter((kind) => on?.includes(kind) ?? true),
  };
}

export function noticesViewOf({ url, credential, topic, on }: NoticesRequest): NoticesView {
  return { callbackUrl: url, credential, kafka: topic === null ? null : { topic }, on: [...on] };
}
