import type { CallerSettings } from '@tocsin/domain';
import { refusalOfZone } from './addresses';
import { normalUrlOf, parseWebUrl } from './normal-url';
import { isCoveredBy, zoneOfHost } from './url-guard';
import { ANY_URL } from './url-rule';

/** Why a caller may not send to an SQS queue. */
export interface QueueRefusal {
  readonly rule: 'allowedQueueUrls' | 'linkLocal';
  readonly detail: string;
}

/** SQS's own hosts. Anyone can have a bucket whose host begins `sqs.s3`, so a region must follow. */
const SQS_HOST =
  /^(?:vpce-[a-z\d-]+\.)?sqs(?:-fips)?\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.(?:(?:vpce\.)?amazonaws\.com(?:\.cn)?|api\.aws)$/;

const NOT_ALLOWED: QueueRefusal = {
  rule: 'allowedQueueUrls',
  detail: "no entry of the caller's allowedQueueUrls covers the queue",
};

/** Undefined if the host is not one of SQS's own. */
export const regionOfQueueHost = (host: string): string | undefined => SQS_HOST.exec(host)?.[1];

/**
 * A request to a queue is signed with the dispatcher's own AWS credentials. So `*` covers only SQS
 * itself, and loopback for a caller that may reach it. The admin must name any other host.
 */
export function refusalOfQueueUrl(
  queueUrl: string,
  { allowedQueueUrls, reach }: CallerSettings,
): QueueRefusal | undefined {
  const url = parseWebUrl(queueUrl);
  if (!url) return NOT_ALLOWED;
  const { host, protocol } = normalUrlOf(url);
  const zone = zoneOfHost(host);
  const forbidden = refusalOfZone(zone, 'private');
  if (forbidden) return { rule: 'linkLocal', detail: forbidden.detail };

  const isUsual =
    zone === 'loopback'
      ? reach !== 'public'
      : protocol === 'https:' && regionOfQueueHost(host) !== undefined;
  if (isUsual && allowedQueueUrls.includes(ANY_URL)) return undefined;
  return isCoveredBy(allowedQueueUrls, queueUrl) ? undefined : NOT_ALLOWED;
}
