import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort } from '../kafka';
import { startServer } from './server-process';

export interface Collector {
  readonly url: string;
  /** All that it has written, as lines of OTLP in JSON. */
  readonly written: () => Promise<string>;
  readonly stop: () => Promise<void>;
}

/** A real OpenTelemetry collector on loopback, which writes the spans that it gets to a file. */
export async function startCollector(program: string): Promise<Collector> {
  const endpoint = `127.0.0.1:${await freePort()}`;
  let path = '';
  const { stop } = await startServer('The collector', 'Everything is ready', async (directory) => {
    path = join(directory, 'spans.jsonl');
    const config = {
      receivers: { otlp: { protocols: { http: { endpoint } } } },
      exporters: { file: { path } },
      service: {
        telemetry: { metrics: { level: 'none' } },
        pipelines: { traces: { receivers: ['otlp'], exporters: ['file'] } },
      },
    };
    const file = join(directory, 'config.yaml');
    await writeFile(file, JSON.stringify(config));
    return [program, '--config', `file:${file}`];
  });
  return { url: `http://${endpoint}`, written: () => readFile(path, 'utf8'), stop };
}
