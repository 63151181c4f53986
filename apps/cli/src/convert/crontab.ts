import type { Found } from './found';

const SETTING = /^(?<name>[A-Za-z_]\w*)\s*=\s*(?<quote>["']?)(?<value>.*)\k<quote>$/;
const JOB = /^(?<cron>@\S+|(?:\S+\s+){4}\S+)\s+(?<rest>.+)$/;
const MAX_NAME_LENGTH = 40;

export interface CrontabOptions {
  /** The zone of the host that ran it. */
  readonly timezone?: string | undefined;
  /** Each line names a user before its command, as in /etc/crontab. */
  readonly withUsers?: true | undefined;
}

/** Each job's payload is its command. No remark quotes a command or a value, since those may hold secrets. */
export function readCrontab(text: string, options: CrontabOptions): Found {
  const found: Found = { jobs: [], remarks: [] };
  let { timezone } = options;
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const [line, content] = [index + 1, written.trim()];
    if (content === '' || content.startsWith('#')) continue;
    const setting = SETTING.exec(content)?.groups;
    if (setting?.name === 'CRON_TZ') {
      timezone = setting.value === '' ? options.timezone : setting.value;
    } else if (setting) {
      found.remarks.push({ line, text: remarkOn(setting.name ?? '') });
    } else {
      addJob(found, line, content, { ...options, timezone });
    }
  }
  return found;
}

function remarkOn(variable: string): string {
  if (variable === 'MAILTO') return 'MAILTO is not carried over. Use notices to hear of failures.';
  const zone =
    variable === 'TZ'
      ? " Cron gives it only to the command. For the schedules' zone, give --timezone."
      : '';
  return `The variable ${variable} is not carried over. Set it where the command runs.${zone}`;
}

function addJob(
  { jobs, remarks }: Found,
  line: number,
  content: string,
  { timezone, withUsers }: CrontabOptions,
): void {
  const { cron = '', rest = '' } = JOB.exec(content)?.groups ?? {};
  const [, user = '', afterUser = ''] = /^(\S+)\s+(.+)$/.exec(rest) ?? [];
  const written = withUsers ? afterUser : rest;
  const faults = [
    written === '' && `Expected five fields, ${withUsers ? 'a user, ' : ''}and a command.`,
    cron === '@reboot' && '@reboot names no time.',
    !withUsers &&
      user === 'root' &&
      'Its command starts with root. If the lines name users, give --with-users.',
    /^[*?\d][*\d,/-]*\s/.test(rest) &&
      'It seems to have more than five fields, which cron does not take.',
    /(?<!\\)%/.test(written) &&
      'Its command has a %, after which cron takes the rest for standard input. Write \\% if that is not meant.',
  ];
  const fault = faults.find((each) => each !== false);
  if (fault !== undefined) {
    remarks.push({ line, text: fault, isJob: true });
    return;
  }

  const command = written.replaceAll('\\%', '%');
  if (withUsers) remarks.push({ line, text: `The user ${user} is not carried over.` });
  // Cron tries once, and does not make up for time that it was away.
  const policies = { catchUp: 'skip', retry: { maxAttempts: 1 } };
  const fields = { cron: cron.replace(/\s+/g, ' '), timezone, ...policies, payloadText: command };
  jobs.push({ line, name: nameOf(command), fields });
}

/** From the words of a command, without directories, options or redirections. */
function nameOf(command: string): string {
  const [start = ''] = command.split(/\s\d?[>|]/);
  const words = start.split(/\s+/).filter((word) => /^[\w./]+[\w./-]*$/.test(word));
  const name = words.map((word) => word.split('/').findLast(Boolean)).join('-');
  return name.slice(0, MAX_NAME_LENGTH) || 'job';
}
