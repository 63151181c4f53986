import { EXAMPLE_INSTANT, formatInstant, parseInstant } from '@tocsin/contracts/time';
import { faultOfZone, instantsWhenClocksRead } from '@tocsin/cron';
import { OperatorError } from '@tocsin/system';
import { InvalidArgumentError, Option } from 'commander';
import { type DateOrder, standardised } from './time-spellings';

/** How to read a time that does not say it all itself. */
export interface TimeOptions {
  readonly timezone?: string;
  readonly dateOrder?: DateOrder;
}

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
  const text = standardised(written, dateOrder, refuse);
  if (/^\d+([.,]\d+)?$/.test(text)) {
    throw refuse(
      `is a number, which may count days, seconds or less. Write it as a date and time, like ${EXAMPLE_INSTANT}.`,
    );
  }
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
