import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { MUTATIONS } from './mutations';
import { MILESTONES } from './report';

const TIME_LIMIT_MS = 240_000;
jest.setTimeout(TIME_LIMIT_MS);

const FAILURE =
  /^ {2}((?:promise \d+|diverged state|exactly once|churn): .*)[^]*?test:simulation -- (.*)/m;
/** These safeguards protect no promise directly. Without one, some process would stop or raise an alarm. */
const FORMAT_FAILURES = {
  'format-check': /^ {2}format: \w+ is the release, and met the record/m,
  'format-from-inbox': /^ {2}alarm: .*This stored format has no payloadType/m,
};
/** Floods take turns. These mutations start at one that needs their safeguard. */
const FIRST_SEEDS = { admission: 120, 'call-budget': 24 };
/** The seed that it prints must also fail alone, in the same way. */
const REPLAYED = 'job-block';

/**
 * In a child process: jest's sandbox is slow, and a mutation must not outlive its run. A second worker
 * would cost as much to start and warm up as most of these runs take.
 */
function simulate(...options: string[]) {
  return spawnSync(
    process.execPath,
    ['-r', '@swc-node/register', join(__dirname, 'main.ts'), '--workers', '1', ...options],
    { cwd: join(__dirname, '../..'), encoding: 'utf8', timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 26 },
  );
}

describe('the simulator', () => {
  it('keeps every promise over 140 seeds, which reach every milestone', () => {
    const { status, stdout, stderr } = simulate('--seeds', '140');

    expect(stderr).toBe('');
    expect(stdout).toMatch(/^140 of 140 seeds run in \d+ s, 0 failed$/m);
    expect(status).toBe(0);
    const missed = MILESTONES.filter((one) => !new RegExp(` [1-9]\\d*  ${one}\n`).test(stdout));
    expect(missed).toEqual([]);
  });

  it.each([
    [548, 'refusal lost its reason'],
    [645, 'slot was used by a namesake'],
    [1463, 'slot was used by a moved run of a namesake'],
    [308, 'stale receipt'],
    [120, 'bystander beside registers'],
  ])('accepts seed %d, which reaches "%s"', (seed, milestone) => {
    const { status, stdout } = simulate('--seed', String(seed));

    expect(stdout).toMatch(new RegExp(`^ +[1-9]\\d*  ${milestone}$`, 'm'));
    expect(status).toBe(0);
  });

  it.each([[501, 'the format is raised while a frame is decided']])(
    'accepts seed %d, in which %s',
    (seed) => {
      expect(simulate('--seed', String(seed)).status).toBe(0);
    },
  );

  it('gives the same trace for the same seed', () => {
    const [first, again] = ['7', '7'].map((seed) => simulate('--seed', seed).stdout);

    expect(first).toContain('TriggerDelivered');
    expect(again).toBe(first);
  });

  it.each(Object.keys(MUTATIONS))('fails without the %s', (mutation) => {
    const first = String(FIRST_SEEDS[mutation] ?? 1);
    const { status, stdout, stderr } = simulate(
      '--first',
      first,
      '--seeds',
      '300',
      '--mutation',
      mutation,
    );

    expect(stderr).toBe('');
    expect(status).toBe(1);
    expect(stdout).toMatch(FORMAT_FAILURES[mutation] ?? FAILURE);
    if (mutation !== REPLAYED) return;
    const [, violation, replay] = FAILURE.exec(stdout);
    expect(simulate(...replay.split(' ')).stdout).toContain(violation);
  });

  it('refuses a number of seeds that would prove nothing', () => {
    const { status, stderr } = simulate('--seeds', '0');

    expect(stderr).toContain('Expected a whole number from 1 after --seeds, found "0"');
    expect(status).toBe(2);
  });
});
