import { cp, readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import dockerignore from '@balena/dockerignore';

/** Copies the files that Docker would be sent: all that .dockerignore does not leave out. */
export async function copyContext(checkout: string, into: string): Promise<void> {
  const rules = await readFile(join(checkout, '.dockerignore'), 'utf8');
  const files = (await readdir(checkout, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => relative(checkout, join(parentPath, name)));
  for (const file of dockerignore({ ignorecase: false }).add(rules).filter(files)) {
    await cp(join(checkout, file), join(into, file), { verbatimSymlinks: true });
  }
}
