import type { Expression } from './expression';
import { runAfter, runAtOrBefore } from './search';
import { wholeSecond, type Zone } from './zone';

/** Enough for the run that is firing, the coming runs that a read shows, and a few that lag. */
const MAX_KNOWN_GAPS = 16;

/** No run lies after `from` and before `run`, so `run` is the next for every instant in between. */
interface Gap {
  from: number;
  readonly run: number;
}

/** The runs of one expression in one zone, with the answers that its schedules share. */
export class Timetable {
  private readonly gaps: Gap[] = [];
  /** A gap that starts at a run. */
  private wholeGap: Gap | undefined;

  constructor(
    private readonly expression: Expression,
    private readonly zone: Zone,
  ) {}

  next(after: number): number | null {
    const known = this.gaps.find((gap) => covers(gap, after));
    if (known !== undefined) return known.run;

    const run = runAfter(this.expression, this.zone, after);
    if (run === null) return null;
    const from = wholeSecond(after);
    const shorter = this.gaps.find((gap) => gap.run === run);
    if (shorter !== undefined) shorter.from = from;
    else if (this.gaps.unshift({ from, run }) > MAX_KNOWN_GAPS) this.gaps.pop();
    return run;
  }

  latest(atOrBefore: number): number | null {
    if (this.wholeGap !== undefined && covers(this.wholeGap, atOrBefore)) return this.wholeGap.from;
    const from = runAtOrBefore(this.expression, this.zone, atOrBefore);
    if (from !== null) this.wholeGap = { from, run: this.next(from) ?? Infinity };
    return from;
  }
}

function covers(gap: Gap, instant: number): boolean {
  return gap.from <= instant && instant < gap.run;
}
