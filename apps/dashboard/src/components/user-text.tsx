import type { ReactNode } from 'react';

/** Controls that would be unseen, or would reorder the text around them. Not tabs or line ends. */
const UNSEEN = /((?![\t\n\r])[\p{Cc}\p{Bidi_Control}])/u;

function nameOf(character: string): string {
  return `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Text from outside. Each control character stays in it, behind a mark that names it. */
export function UserText({ text }: { readonly text: string }): ReactNode {
  return text.split(UNSEEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <bdi key={index} className="control" data-name={nameOf(part)}>
        <span>{part}</span>
      </bdi>
    ),
  );
}

/** Such text within a line, whose direction it cannot change. */
export function Line({ text }: { readonly text: string }): ReactNode {
  return (
    <bdi>
      <UserText text={text} />
    </bdi>
  );
}

export function Block({ text }: { readonly text: string }): ReactNode {
  return (
    <pre tabIndex={0}>
      <UserText text={text} />
    </pre>
  );
}
