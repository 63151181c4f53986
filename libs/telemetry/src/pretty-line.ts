interface Entry {
  readonly time: string;
  readonly level: string;
  readonly message: string;
  readonly [field: string]: unknown;
}

/** What could start a new line, drive the terminal or reverse the direction of the text. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const BARE_WORD = /^[^\s"=\\]+$/;

/** Rewrites a JSON log line as `08:07:00.000 INFO  Message name=value`. The time is UTC. */
export function prettyLine(json: string): string {
  const { time, level, message, ...fields } = JSON.parse(json) as Entry;
  // A warning is about something expected, so its stack would only bury the message.
  const replacer = (name: string, value: unknown): unknown =>
    name === 'stack' && level !== 'error' ? undefined : value;
  const pairs = Object.entries(fields).map(([name, value]) => {
    const isBare = typeof value === 'string' && BARE_WORD.test(value);
    return `${name}=${isBare ? value : JSON.stringify(value, replacer)}`;
  });
  const timeOfDay = time.slice(time.indexOf('T') + 1, -1);
  const line = [timeOfDay, level.toUpperCase().padEnd('ERROR'.length), message, ...pairs].join(' ');
  return `${line.replace(UNPRINTABLE, escaped)}\n`;
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
