import {
  DockerfileParser,
  type Instruction,
  ModifiableInstruction,
  PropertyInstruction,
} from 'dockerfile-ast';

/** A name without a value is an ARG that has no default. */
export type Assignment = readonly [name: string, value: string | undefined];

type Action =
  | { readonly keyword: 'FROM'; readonly image: string; readonly stage: string | undefined }
  | { readonly keyword: 'ARG' | 'ENV'; readonly assignments: readonly Assignment[] }
  | { readonly keyword: 'WORKDIR' | 'USER' | 'EXPOSE'; readonly value: string }
  | { readonly keyword: 'COPY'; readonly paths: string[]; readonly from: string | undefined }
  | { readonly keyword: 'RUN' | 'ENTRYPOINT' | 'CMD' | 'HEALTHCHECK'; readonly command: string[] };

export type Step = Action & { readonly text: string };

const KNOWN_FLAGS: Readonly<Record<string, readonly string[]>> = {
  COPY: ['from'],
  HEALTHCHECK: ['interval', 'timeout', 'start-period', 'retries'],
};

/** Refuses whatever it does not know, so that no line of the file is passed over. */
export function parseDockerfile(content: string): Step[] {
  return DockerfileParser.parse(content)
    .getInstructions()
    .map((instruction) => ({ ...actionOf(instruction), text: textOf(instruction) }));
}

/** Replaces `$NAME` and `${NAME}`. */
export function expand(text: string, variables: Readonly<Record<string, string>>): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (match, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? '';
    if (!/^\w+$/.test(name)) throw new Error(`The image check does not know the form ${match}`);
    return variables[name] ?? '';
  });
}

function actionOf(instruction: Instruction): Action {
  const keyword = instruction.getKeyword();
  const unknown = (what: string): Error =>
    new Error(`The image check does not know ${what}, in: ${textOf(instruction)}`);
  const flags = instruction instanceof ModifiableInstruction ? instruction.getFlags() : [];
  const strange = flags.find((flag) => !KNOWN_FLAGS[keyword]?.includes(flag.getName()));
  if (strange) throw unknown(`the flag --${strange.getName()}`);
  const words = instruction.getArguments().map((argument) => argument.getValue());
  const content = instruction.getArgumentsContent() ?? '';
  if (words.some((word) => word.startsWith('<<'))) throw unknown('here-documents');

  switch (keyword) {
    case 'FROM':
      return { keyword, image: words[0] ?? '', stage: words[2] };
    case 'ARG':
    case 'ENV':
      return { keyword, assignments: assignmentsOf(instruction) };
    case 'WORKDIR':
    case 'USER':
    case 'EXPOSE':
      return { keyword, value: content };
    case 'COPY':
      if (words.some((word) => /[*?["]/.test(word))) throw unknown('wildcards or quotes');
      return { keyword, paths: words, from: flags[0]?.getValue() ?? undefined };
    case 'RUN':
    case 'ENTRYPOINT':
    case 'CMD':
      return { keyword, command: commandOf(content) };
    case 'HEALTHCHECK':
      if (words[0] !== 'CMD') throw unknown('a health check without CMD');
      return { keyword, command: commandOf(content.replace(/^.*?\bCMD\s+/s, '')) };
    default:
      throw unknown(`the instruction ${keyword}`);
  }
}

function assignmentsOf(instruction: Instruction): Assignment[] {
  const properties = instruction instanceof PropertyInstruction ? instruction.getProperties() : [];
  return properties.map((property) => [property.getName(), property.getValue() ?? undefined]);
}

/** As in Docker, what is not a JSON array goes to the shell. */
function commandOf(content: string): string[] {
  const byShell = ['/bin/sh', '-c', content];
  try {
    const parsed: unknown = JSON.parse(content);
    return Array.isArray(parsed) ? parsed.map(String) : byShell;
  } catch {
    return byShell;
  }
}

function textOf(instruction: Instruction): string {
  return instruction.getTextContent().replace(/(\\\n|\s)+/g, ' ');
}
