export { type Refusal, refusalOfAddress, refusalOfZone, type Zone, zoneOf } from './addresses';
export { isInternalTopic, refusalOfTopic, type TopicRefusal } from './topic-guard';
export { type QueueRefusal, refusalOfQueueUrl, regionOfQueueHost } from './queue-guard';
export { isCoveredBy, refusalOfUrl } from './url-guard';
export { ANY_URL, faultOfUrlRule } from './url-rule';
export { MAX_URL_LENGTH, URL_PREFIXES } from './url-prefixes';
