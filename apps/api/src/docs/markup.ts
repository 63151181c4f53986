/** Text that is safe to send as HTML. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | readonly Part[];

/** A template whose values are escaped, unless they are markup themselves. */
export function markup(literals: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(
    literals.map((literal, index) => literal + textOf(parts[index] ?? '')).join(''),
  );
}

function textOf(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (typeof part === 'object') return part.map(textOf).join('');
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Descriptions are Markdown, of which they use only backticks. */
export function prose(text = ''): Markup {
  const runs = text.split('`');
  return markup`${runs.map((run, index) => (index % 2 === 0 ? run : markup`<code>${run}</code>`))}`;
}
