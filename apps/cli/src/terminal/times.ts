import { EXAMPLE_INSTANT, formatInstant, parseInstant } from '@tocsin/contracts/time';
import { faultOfZone, instantsWhenClocksRead } from '@tocsin/cron';
import { OperatorError } from '@tocsin/system';
import { InvalidArgumentError, Option } from 'commander';

/** How to read a time that does not say it all itself. */
export interface TimeOptions {
  readonly timezone?: string;
  readonly dateOrder?: 'dmy' | 'mdy';
}

const WRITTEN =
  /^(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?:T|,? +)(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([AP])\.?M\.?)? ?(.*)$/i;

export function timezoneOption(help = 'the IANA zone of a time that has no offset'): Option {
  return new Option('--timezone <zone>', help).argParser((zone) => {
    const fault = faultOfZone(zone);
    if (fault !== undefined) throw new InvalidArgumentError(fault);
    return zone;
  });
}

/** A time as people and spreadsheets write it, in RFC 3339. It never guesses. */
export function instantOf(written: string, { timezone, dateOrder }: TimeOptions): string {
  const refuse = (reason: string): OperatorError =>
    new OperatorError(`The time ${JSON.stringify(written.slice(0, 80))} ${reason}`);
  const text = standardised(written.trim().replace(/\s/g, ' '), dateOrder, refuse);
  const stated = parseInstant(text);
  if (typeof stated === 'number') return formatInstant(stated);

  const reading = stated === 'no_offset' ? parseInstant(`${text}Z`) : stated;
  if (reading === 'impossible') throw refuse('does not exist. Check its month, day and hour.');
  if (typeof reading !== 'number') throw refuse(`is not a date and time, like ${EXAMPLE_INSTANT}.`);
  if (timezone === undefined) throw refuse('has no offset. Add one, or give --timezone.');

  const instants = instantsWhenClocksRead(timezone, reading).map(formatInstant);
  if (instants[0] === undefined) throw refuse(`is skipped by the clocks of ${timezone}.`);
  if (instants.length === 1) return instants[0];
  throw refuse(`comes twice in ${timezone}. Write it as ${instants.join(' or ')}.`);
}

export function instantIfGiven(text: string | undefined, options: TimeOptions): string | undefined {
  return text === undefined ? undefined : instantOf(text, options);
}

function standardised(
  text: string,
  dateOrder: TimeOptions['dateOrder'],
  refuse: (reason: string) => Error,
): string {
  const match = WRITTEN.exec(text);
  if (!match) return text;
  const [, first = '', mark, second = '', third = '', hour, rest, half, offset] = match;
  if (first.length !== 4 && third.length !== 4) throw refuse('needs a year of four digits.');
  // Dots are used only where the day comes first.
  const order = first.length === 4 ? 'ymd' : (dateOrder ?? (mark === '.' ? 'dmy' : undefined));
  if (order === undefined) {
    throw refuse(
      'may have its day or its month first. Write the year first, or give --date-order.',
    );
  }
  if (half && (Number(hour) < 1 || Number(hour) > 12)) throw refuse('has no such hour.');

  const parts = { ymd: [first, second, third], dmy: [third, second, first] };
  const date = order === 'mdy' ? [third, first, second] : parts[order];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const padded = (part: string | number): string => String(part).padStart(2, '0');
  return `${date.map(padded).join('-')}T${padded(hours)}${rest ?? ''}${offset ?? ''}`;
}
