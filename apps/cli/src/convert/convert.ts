import { isProblem, orProblem, parseSchedule } from '@tocsin/contracts';
import { namesItsZone } from '@tocsin/cron';
import { Document } from 'yaml';
import { isManifest, readCronJobs } from './cron-jobs';
import { type CrontabOptions, readCrontab } from './crontab';
import type { Remark } from './found';

export interface Conversion extends CrontabOptions {
  readonly owner: string;
  readonly caller: string;
  /** The fields that say where each run goes. */
  readonly target: object;
}

export interface Converted {
  /** A file for `apply`. */
  readonly text: string;
  readonly count: number;
  readonly remarks: readonly Remark[];
}

/** Each schedule is checked as the API would check it, so the result can be applied as it is. */
export function convert(source: string, conversion: Conversion): Converted {
  const { owner, caller, target, timezone } = conversion;
  const { jobs, remarks } = isManifest(source)
    ? readCronJobs(source, timezone)
    : readCrontab(source, conversion);
  const schedules = new Map<string, object>();
  let hasSaidUtc = false;
  for (const { line, name, fields } of jobs) {
    const schedule = { ...fields, ...target };
    const body = Buffer.from(JSON.stringify({ ...schedule, paused: undefined }));
    const request = orProblem(() => parseSchedule(name, body));
    if (isProblem(request)) {
      remarks.push({ line, text: request.detail, isJob: true });
      continue;
    }
    for (const { detail } of request.warnings ?? []) remarks.push({ line, text: detail });
    if (!hasSaidUtc && fields.timezone === undefined && !namesItsZone(String(fields.cron))) {
      hasSaidUtc = true;
      remarks.push({
        line,
        text: 'A job that names no zone ran by the clock of its host, and now runs in UTC. If those differ, give --timezone.',
      });
    }
    schedules.set(freeName(name, schedules), schedule);
  }

  remarks.sort((a, b) => a.line - b.line);
  const document = new Document(
    { owner, callers: new Map([[caller, { schedules }]]) },
    { aliasDuplicateObjects: false },
  );
  document.commentBefore = remarks.map((remark) => ` ${textOf(remark)}`).join('\n') || null;
  return { text: document.toString({ lineWidth: 0 }), count: schedules.size, remarks };
}

export function textOf({ line, text, isJob }: Remark): string {
  return `Line ${line}${isJob ? ' is left out' : ''}: ${text.replace(/\s+/g, ' ')}`;
}

function freeName(name: string, taken: ReadonlyMap<string, unknown>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}-${number}`;
  return free;
}
