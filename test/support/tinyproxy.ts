import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LOOPBACK } from '../kafka/ports';
import { type RunningServer, startServer } from './server-process';

/** Starts Debian's Tinyproxy on loopback. It reaches only loopback, and tunnels only to one port. */
export function startTinyproxy(
  port: number,
  { login, tunnelPort }: { login: readonly [user: string, password: string]; tunnelPort: number },
): Promise<RunningServer> {
  return startServer('Tinyproxy', 'Accepting connections', async (directory) => {
    const [settings, filter] = [join(directory, 'settings'), join(directory, 'filter')];
    await writeFile(filter, '^127\\.0\\.0\\.1$\n');
    const lines = [
      ...[`Port ${port}`, `Listen ${LOOPBACK}`, 'LogLevel Info', `BasicAuth ${login.join(' ')}`],
      ...[`ConnectPort ${tunnelPort}`, `Filter "${filter}"`, 'FilterDefaultDeny Yes'],
    ];
    await writeFile(settings, `${lines.join('\n')}\n`);
    return ['tinyproxy', '-d', '-c', settings];
  });
}
