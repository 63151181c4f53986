import { existsSync } from 'node:fs';
import { codeOf, messageOf, OperatorError } from './errors';

/** The newest versions that the prebuilt binaries ask for, by `readelf --version-info`. */
const NEEDED = 'glibc 2.34 and the libstdc++ of GCC 12';
const SYSTEMS = 'Debian 12, Ubuntu 22.04 or later';

/** Turns the loader's error, which is long and hides its reason, into the cause and the cure. */
export async function loadNativeModule<Module>(
  name: string,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const reason = explainLoadFailure(error, existsSync('/etc/alpine-release'));
    throw new OperatorError(`Cannot load the native module ${name}: ${reason}`, { cause: error });
  }
}

export function explainLoadFailure(error: unknown, isAlpine: boolean): string {
  if (isAlpine) return `it needs glibc, and Alpine has musl. Run Tocsin on ${SYSTEMS}.`;
  const causes = causesOf(error);
  const messages = causes.map(messageOf).join('\n');

  const library = /([^\s/]+): cannot open shared object file/.exec(messages)?.[1];
  if (library !== undefined) {
    const cure = library.startsWith('libatomic.')
      ? '`apt-get install libatomic1` on Debian or Ubuntu, `dnf install libatomic` on Fedora'
      : "use the system's package manager";
    return `the system library ${library} is missing. Install it: ${cure}.`;
  }
  const version = /version `((?:GLIBC|GLIBCXX|CXXABI)_[\d.]+)' not found/.exec(messages)?.[1];
  if (version !== undefined) {
    return `this system is too old to have ${version}. Tocsin needs ${NEEDED}, as in ${SYSTEMS}.`;
  }
  const refusal = causes.find((cause) => codeOf(cause) === 'ERR_DLOPEN_FAILED');
  const [found = ''] = messageOf(refusal ?? error).split('\n');
  const isAbsent = !refusal && /^Cannot find (addon|module|native binding|package)/.test(found);
  const cause = isAbsent ? `it has no binary for ${process.platform}-${process.arch} here` : found;
  return `${cause}. Run \`npm ci\` on this machine, without --omit=optional.`;
}

function causesOf(error: unknown): unknown[] {
  const hasCause = typeof error === 'object' && error !== null && 'cause' in error;
  return hasCause ? [error, ...causesOf(error.cause)] : [error];
}
