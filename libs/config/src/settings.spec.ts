import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { addSettings } from './options';
import { defaultOf, flagOf } from './setting';
import { SETTINGS } from './settings';

const page = readFileSync(join(__dirname, '../../../docs/configuration.md'), 'utf8');
const rows = page.split('\n').filter((line) => line.startsWith('|'));
const entries = Object.entries(SETTINGS);

describe('the table of settings', () => {
  it.each(entries)('has %s in the docs, with its flag and defaults', (_name, setting) => {
    const row = rows.find((line) => line.includes(`\`${setting.variable}\``));
    const facts = [flagOf(setting), defaultOf(setting, 'dev'), defaultOf(setting, 'serve')];
    expect(row).toBeDefined();
    for (const fact of facts.filter(Boolean)) expect(row).toContain(`\`${fact}\``);
  });

  it('has every variable that the docs list', () => {
    const listed = new Set(rows.join().match(/TOCSIN_\w+/g));
    expect(listed).toEqual(new Set(entries.map(([, { variable }]) => variable)));
  });

  it('names each flag as commander does', () => {
    for (const [name, { flag }] of entries.filter(([, setting]) => 'flag' in setting)) {
      expect(new Option(flag).attributeName()).toBe(name);
    }
  });

  it("shows a mode's own settings and defaults in its help", () => {
    const helpOf = (mode) =>
      addSettings(new Command(), mode).helpInformation().replace(/\s+/g, ' ');
    expect(helpOf('dev')).toContain('(TOCSIN_HOST, default: 127.0.0.1)');
    expect(helpOf('serve')).toContain('(TOCSIN_HOST, default: 0.0.0.0)');
    expect(helpOf('dev')).not.toContain('--caller');
    expect(helpOf('tool')).not.toContain('--port');
  });
});
