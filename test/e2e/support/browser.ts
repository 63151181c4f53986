import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** A Chromium on the PATH, or the one that Playwright has installed. */
export function findChromium(): string | undefined {
  const onPath = NAMES.map((name) =>
    spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim(),
  );
  return [...onPath, chromium.executablePath()].find((path) => existsSync(path));
}

export const launchChromium = (): Promise<Browser> =>
  chromium.launch({ executablePath: findChromium() });
