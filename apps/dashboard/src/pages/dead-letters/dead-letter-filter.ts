import {
  type FilterField,
  QUEUE,
  REGISTERED,
  TAG,
  timeRange,
  URL_PREFIX,
} from '../../components/filters';

export const DEAD_LETTER_FIELDS: readonly FilterField[] = [
  { name: 'destination', label: 'Destination' },
  { name: 'error', label: 'Error' },
  TAG,
  QUEUE,
  { ...URL_PREFIX, isRare: true },
  ...timeRange('Failed', 'failedFrom', 'failedTo'),
  ...REGISTERED,
];
