export { type Refusal, refusalOfAddress, refusalOfZone, type Zone, zoneOf } from './addresses';
export { refusalOfUrl } from './url-guard';
export { ANY_URL, faultOfUrlRule } from './url-rule';
