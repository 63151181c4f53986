import { parseManifest } from '@tocsin/contracts';
import { ManifestFile } from '../apply/manifest-file';
import { convert, textOf } from './convert';

const PULL = { pull: true, queue: 'cron' };

/** It reads the result as `apply` does. */
function converted(source, options = {}) {
  const { text, remarks } = convert(source, {
    owner: 'moved',
    caller: 'shop',
    target: PULL,
    ...options,
  });
  const request = new ManifestFile('tocsin.yaml', text).request({});
  parseManifest(Buffer.from(request));
  return {
    text,
    schedules: JSON.parse(request).callers.shop.schedules,
    remarks: remarks.map(textOf),
  };
}

describe('a crontab', () => {
  const CRONTAB = `# m h dom mon dow command
MAILTO=ops@shop.example
TOKEN = "hunter2"
*/5 *\t* * *   /usr/local/bin/sweep --all >/dev/null 2>&1
CRON_TZ='Asia/Tokyo'
  @daily cd /srv/app && ./report $(date +\\%F)
0 7 * * 1-5 /usr/local/bin/sweep
`;
  const usual = { catchUp: 'skip', retry: { maxAttempts: 1 }, ...PULL };

  it('becomes schedules with their commands and zones, and lists its variables without their values', () => {
    const { text, schedules, remarks } = converted(CRONTAB, { timezone: 'Europe/Paris' });
    expect(schedules).toEqual({
      sweep: {
        ...usual,
        cron: '*/5 * * * *',
        timezone: 'Europe/Paris',
        payloadText: '/usr/local/bin/sweep --all >/dev/null 2>&1',
      },
      'cd-app-report': {
        ...usual,
        cron: '@daily',
        timezone: 'Asia/Tokyo',
        payloadText: 'cd /srv/app && ./report $(date +%F)',
      },
      'sweep-2': {
        ...usual,
        cron: '0 7 * * 1-5',
        timezone: 'Asia/Tokyo',
        payloadText: '/usr/local/bin/sweep',
      },
    });
    expect(remarks).toEqual([
      expect.stringMatching(/^Line 2: MAILTO/),
      expect.stringMatching(/^Line 3: The variable TOKEN/),
    ]);
    expect(text).toContain(`# ${remarks[1]}`);
    expect(text).not.toContain('hunter2');
  });

  it('gives the same with CRLF, and says once that it now runs in UTC', () => {
    expect(converted(CRONTAB.replaceAll('\n', '\r\n'))).toEqual(converted(CRONTAB));
    expect(converted('@daily a\n@hourly b').remarks).toEqual([
      expect.stringMatching(/^Line 1: .*UTC/),
    ]);
  });

  it.each([
    ['@reboot start', '@reboot'],
    ['0 25 * * * job', 'hour field'],
    ['0 7 * * *', 'Expected five fields'],
    ['0 0 7 * * * job', 'more than five'],
    ['0 7 * * * root job', '--with-users'],
    ['0 7 * * * date +%F', 'has a %'],
  ])('leaves out %j, and keeps the rest', (line, cause) => {
    const { schedules, remarks } = converted(`@daily job\n${line}`, { timezone: 'UTC' });
    expect(Object.keys(schedules)).toEqual(['job']);
    expect(remarks).toEqual([expect.stringMatching(/^Line 2 is left out: /)]);
    expect(remarks[0]).toContain(cause);
  });

  it('can name users', () => {
    const { schedules, remarks } = converted('17 * * * * www-data run-parts /etc/cron.hourly', {
      withUsers: true,
      timezone: 'UTC',
    });
    expect(Object.values(schedules)).toMatchObject([{ payloadText: 'run-parts /etc/cron.hourly' }]);
    expect(remarks).toEqual(['Line 1: The user www-data is not carried over.']);
  });
});

describe('CronJobs', () => {
  const container = { name: 'main', image: 'shop/jobs:7', args: ['digest'] };
  const pod = { containers: [{ ...container, env: [{ name: 'TOKEN', value: 'hunter2' }] }] };
  const cronJob = (name, spec, job) => ({
    ...{ apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name, namespace: 'shop' } },
    spec: {
      schedule: '0 12 */2 * 1',
      timeZone: 'Europe/Paris',
      jobTemplate: { spec: { ...job, template: { spec: pod } } },
      ...spec,
    },
  });
  const documents = (...manifests) => manifests.map((each) => JSON.stringify(each)).join('\n---\n');

  it('become schedules with their zone, pause and policies', () => {
    const target = { callbackUrl: 'https://shop.example/jobs' };
    const source = documents(
      cronJob('digest', { suspend: true, concurrencyPolicy: 'Forbid' }, { backoffLimit: 2 }),
    );
    const { text, schedules } = converted(source, { target });
    expect(schedules).toEqual({
      'shop/digest': {
        ...{
          cron: '0 12 */2 * 1',
          dialect: 'kubernetes',
          timezone: 'Europe/Paris',
          paused: true,
          overlap: 'skip',
        },
        ...{ retry: { maxAttempts: 3 }, payload: { containers: [container] }, ...target },
      },
    });
    expect(text).not.toContain('hunter2');
  });

  it('are read alike from documents and from a list', () => {
    const items = [
      cronJob('a'),
      cronJob('b', { schedule: 'CRON_TZ=Asia/Tokyo @every 5m', timeZone: null }),
    ];
    const { schedules } = converted(`# ours\n---\n${documents(...items)}\n---\n`, {
      timezone: 'UTC',
    });
    expect(Object.keys(schedules)).toEqual(['shop/a', 'shop/b']);
    expect(
      converted(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2)).schedules,
    ).toEqual(schedules);
  });

  it('list what has no counterpart, and what cannot be read', () => {
    const source = documents(
      cronJob(
        'a',
        { concurrencyPolicy: 'Replace', startingDeadlineSeconds: 60 },
        { activeDeadlineSeconds: 600 },
      ),
      { kind: 'Secret', data: 'hunter2' },
      cronJob('b', { schedule: undefined }),
      cronJob('c', { timeZone: 'Mars/Olympus' }),
    );
    const { schedules, remarks } = converted(`${source}\n---\nkind: CronJob\n\tspec: hunter2`);
    expect(Object.keys(schedules)).toEqual(['shop/a']);
    expect(remarks.join('\n')).toMatch(
      /^Line 1: .*Replace.*\nLine 1: .*startingDeadlineSeconds, activeDeadlineSeconds.*\nLine 3: This Secret.*\nLine 5 is left out: spec.schedule.*\n.*\nLine 7 is left out: .*Mars.*\nLine \d+ is left out: /,
    );
    expect(remarks.join()).not.toContain('hunter2');
  });
});
