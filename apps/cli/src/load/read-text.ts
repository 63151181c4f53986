import { codeOf, OperatorError } from '@tocsin/system';
import { readBytes } from '../terminal/read-bytes';

const MAX_FILE_BYTES = 256 * 2 ** 20;

const ENCODING_BY_MARK: Partial<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** The whole of it, so that a file which cannot be read loads nothing. */
export async function readText(file: string, encoding = 'UTF-8'): Promise<string> {
  const bytes = await readBytes(file, MAX_FILE_BYTES);
  if (!bytes) throw new OperatorError(`${file} is over ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
  const label = ENCODING_BY_MARK[bytes.toString('hex', 0, 2)] ?? encoding;
  try {
    // Streaming keeps some releases of Node from reading windows-1252 as Latin-1.
    const decoder = new TextDecoder(label, { fatal: true });
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (error) {
    throw new OperatorError(
      codeOf(error) === 'ERR_ENCODING_NOT_SUPPORTED'
        ? `The encoding ${label} is not known. Give one such as windows-1252 or utf-16le.`
        : `${file} is not ${label} text. Save it as plain text in UTF-8, or give its --encoding, such as windows-1252.`,
    );
  }
}
