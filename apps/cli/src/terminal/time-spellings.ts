export type DateOrder = 'dmy' | 'mdy';
type Refuse = (reason: string) => Error;

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const WEEKDAY = new RegExp(String.raw`^(${WEEKDAYS.join('|')})[a-z]*\.?,? `, 'i');
const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th|\.)?`;
const MONTH = String.raw`(?<month>[a-z]{3,9})\.?`;
/** `4 Jan 2027`, `04-JAN-2027`, `January 4th, 2027` and `2027-Jan-04`. */
const DATES_WITH_NAMES = [
  String.raw`${DAY}[ /-]?${MONTH},?[ /-]?(?<year>\d{2,4})`,
  String.raw`${MONTH}[ /-]${DAY},?[ /-](?<year>\d{2,4})`,
  String.raw`(?<year>\d{4})[ /-]${MONTH}[ /-]${DAY}`,
].map((date) => new RegExp(String.raw`^${date}(?:,? at |,? |T|:)(?<rest>.*)$`, 'i'));
/** As the `date` command prints it: `Jan 4 09:00:00 UTC 2027`. */
const YEAR_LAST = /^([a-z]{3} \d{1,2}) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$/i;
const COMPACT = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/i;
const IN_DIGITS =
  /^(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?:T|,? )(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?|(?= ?[AP]\.?M)) ?(?:([AP])\.?M\.?)? ?(.*)$/i;

/** Respells a date and time in the manner of RFC 3339. What it does not know comes back as it is. */
export function standardised(
  written: string,
  dateOrder: DateOrder | undefined,
  refuse: Refuse,
): string {
  const spaced = written.trim().replace(/\s+/g, ' ');
  const [prefix = '', weekday] = WEEKDAY.exec(spaced) ?? [];
  const dated = spaced
    .slice(prefix.length)
    .replace(COMPACT, '$1-$2-$3T$4:$5:$6')
    .replace(YEAR_LAST, '$1 $3 $2');
  const match = IN_DIGITS.exec(withMonthInDigits(dated));
  if (!match) return dated;
  const [, first = '', mark, second = '', third = '', hour, rest = '', half, zone = ''] = match;
  if (first.length !== 4 && third.length !== 4) throw refuse('needs a year of four digits.');
  // Dots are used only where the day comes first.
  const order = first.length === 4 ? 'ymd' : (dateOrder ?? (mark === '.' ? 'dmy' : undefined));
  if (order === undefined) {
    throw refuse(
      'may have its day or its month first. Write the year first, or give --date-order.',
    );
  }
  if (half && (Number(hour) < 1 || Number(hour) > 12)) throw refuse('has no such hour.');

  const parts = {
    ymd: [first, second, third],
    dmy: [third, second, first],
    mdy: [third, first, second],
  };
  const date = parts[order].map(padded).join('-');
  if (weekday && WEEKDAYS[new Date(date).getUTCDay()] !== weekday.toLowerCase()) {
    throw refuse('has a weekday that its date does not fall on. Check both.');
  }
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return `${date}T${padded(hours)}${rest || ':00'}${offsetIn(zone, refuse)}`;
}

const padded = (part: string | number): string => String(part).padStart(2, '0');

function withMonthInDigits(text: string): string {
  for (const pattern of DATES_WITH_NAMES) {
    const { day = '', month = '', year = '', rest = '' } = pattern.exec(text)?.groups ?? {};
    const index = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
    if (month !== '' && index >= 0) return `${year}-${index + 1}-${day} ${rest}`;
  }
  return text;
}

/** JavaScript prints `GMT+0100 (Central European Time)`, and Go `+0100 CET`. The digits decide. */
function offsetIn(zone: string, refuse: Refuse): string {
  if (/^GMT$/i.test(zone)) return 'Z';
  const [, sign, hours, minutes = '00'] =
    /^(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d))?(?: \(.*\)| [A-Z]{2,5})?$/.exec(zone) ?? [];
  if (sign && hours) return `${sign}${padded(hours)}:${minutes}`;
  if (zone === 'UTC' || !/^[A-Z]{2,5}$/.test(zone)) return zone;
  throw refuse(
    `has ${zone}, and such letters can stand for several offsets. Write the offset in their place, such as -05:00.`,
  );
}
