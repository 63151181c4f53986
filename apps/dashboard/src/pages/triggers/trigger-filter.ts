import {
  type FilterField,
  QUEUE,
  REGISTERED,
  TAG,
  timeRange,
  URL_PREFIX,
} from '../../components/filters';

export const STATUS: FilterField = { name: 'status', label: 'Status' };

export const TRIGGER_FIELDS: readonly FilterField[] = [
  TAG,
  QUEUE,
  { name: 'schedule', label: 'Schedule' },
  URL_PREFIX,
  { name: 'key', label: 'Key', isRare: true },
  { name: 'idSuffix', label: 'Id ends with', isRare: true },
  ...timeRange('Fires', 'from', 'to'),
  ...REGISTERED,
];
