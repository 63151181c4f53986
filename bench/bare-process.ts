import { PAYLOAD } from './load';
import { CONNECTIONS, Poster } from './poster';

/** Signed POSTs in a loop, with nothing stored and nothing scheduled. */
async function sendAll([url = '', count = '']: string[]): Promise<void> {
  const poster = new Poster(url);
  let sent = 0;
  const keepSending = async (): Promise<void> => {
    while (sent < Number(count)) await poster.deliver(`bare-${sent++}`, Date.now(), PAYLOAD);
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending));
  await poster.close();
}

void sendAll(process.argv.slice(2));
