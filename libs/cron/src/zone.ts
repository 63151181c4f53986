import { findIana } from 'windows-iana';
import { Memo } from './memo';
import { quoted, Refusal } from './refusal';

export const SECOND_MS = 1000;
export const DAY_MS = 86_400_000;

const MAX_CACHED_DAYS = 256;

/** Also keeps out offsets such as +05:30, which only some releases of Node take for a zone. */
const ZONE_NAME = /^(?!SystemV)[a-z][\w+/-]{1,63}$/i;

/** Node knows more names of three letters than IANA does, and takes BST for Bangladesh. */
const ABBREVIATION = /^(?!UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])[a-z]{3}$/i;

/** The territory under which CLDR lists the main zone of a Windows name. */
const WHOLE_WORLD = '001';

const OFFSET = /GMT(?<sign>[+−-])(?<hours>\d+):(?<minutes>\d+)(?::(?<seconds>\d+))?/;

/** A day in UTC. No zone changes its clocks twice in one. */
interface Day {
  readonly offsetBefore: number;
  readonly offsetAfter: number;
  /** The first instant with `offsetAfter`, if that differs. It may be the closing midnight. */
  readonly changeAt: number | null;
}

/** The clocks of an IANA time zone, from Node's own database. Instants are whole seconds, in ms. */
export class Zone {
  private readonly format: Intl.DateTimeFormat;
  private readonly days = new Memo<number, Day>(MAX_CACHED_DAYS);
  private readonly nameInNode: string;

  constructor(name: string) {
    this.format = formatFor(name);
    this.nameInNode = this.format.resolvedOptions().timeZone;
  }

  /** Mends the letter case, but keeps an alias: Node would turn Asia/Kolkata into Asia/Calcutta. */
  spell(name: string): string {
    return name.toLowerCase() === this.nameInNode.toLowerCase() ? this.nameInNode : name;
  }

  offsetAt(instant: number): number {
    const { offsetBefore, offsetAfter, changeAt } = this.day(Math.floor(instant / DAY_MS));
    return changeAt !== null && instant >= changeAt ? offsetAfter : offsetBefore;
  }

  /** The first change of the clocks after `after`, up to and including `until`. */
  changeBetween(after: number, until: number): number | null {
    for (let index = Math.floor(after / DAY_MS); index * DAY_MS < until; index += 1) {
      const { changeAt } = this.day(index);
      if (changeAt !== null && changeAt > after && changeAt <= until) return changeAt;
    }
    return null;
  }

  /** The furthest that the clocks have read so far. In a repeated hour, that is the hour's end. */
  highestReadingAt(instant: number): number {
    const reading = instant + this.offsetAt(instant);
    const changeAt = this.changeBetween(instant - DAY_MS, instant);
    if (changeAt === null) return reading;
    const justBefore = changeAt - SECOND_MS;
    return Math.max(reading, justBefore + this.offsetAt(justBefore));
  }

  private day(index: number): Day {
    return this.days.get(index, () => {
      let [before, after] = [index * DAY_MS, (index + 1) * DAY_MS];
      const [offsetBefore, offsetAfter] = [this.lookUp(before), this.lookUp(after)];
      if (offsetBefore === offsetAfter) return { offsetBefore, offsetAfter, changeAt: null };
      while (after - before > SECOND_MS) {
        const middle = wholeSecond((before + after) / 2);
        if (this.lookUp(middle) === offsetBefore) before = middle;
        else after = middle;
      }
      return { offsetBefore, offsetAfter, changeAt: after };
    });
  }

  private lookUp(instant: number): number {
    const offset = OFFSET.exec(this.format.format(instant))?.groups ?? {};
    const { sign = '+', hours = 0, minutes = 0, seconds = 0 } = offset;
    const size = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * SECOND_MS;
    return sign === '+' ? size : -size;
  }
}

export function wholeSecond(instant: number): number {
  return Math.floor(instant / SECOND_MS) * SECOND_MS;
}

function formatFor(timeZone: string): Intl.DateTimeFormat {
  if (!ZONE_NAME.test(timeZone) || ABBREVIATION.test(timeZone)) throw unknownZone(timeZone);
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw unknownZone(timeZone);
  }
}

function unknownZone(name: string): Refusal {
  const [iana] = findIana(name, WHOLE_WORLD);
  const advice = iana
    ? `It is Windows' name for ${iana}. Give that.`
    : 'Give an IANA name, such as America/New_York or UTC.';
  return new Refusal('timezone', `${quoted(name)} is not a known time zone. ${advice}`);
}
