import { ClusterFormat, NEWEST_FORMAT } from '@tocsin/formats';
import { ClockCheck, Topics } from '@tocsin/runtime';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { ClusterGateway } from './cluster-gateway';
import { OwnerDirectory } from './owner-directory';
import { ANSWER_WITHIN_MS } from './owner-questions';

afterEach(() => jest.restoreAllMocks());

it('says why a job was refused, even if its owner was behind for longer than a verdict waits', async () => {
  const clock = new ManualClock();
  const host = testHost({ clock });
  const context = {
    ...host,
    log: { append: async () => ({ offset: 0, appendedAt: clock.now() }) },
    topics: new Topics('t.', 1),
    format: new ClusterFormat(NEWEST_FORMAT),
    clockCheck: new ClockCheck(1000, host),
  };
  jest.spyOn(OwnerDirectory.prototype, 'addressOf').mockResolvedValue('owner');
  const caughtUpAt = clock.now() + 2 * ANSWER_WITHIN_MS;
  const ask = async (_address, { sequences, jobs, lookUps }) => {
    if (clock.now() < caughtUpAt) return undefined;
    return {
      type: 'Findings',
      verdicts: sequences.map(() => ({ type: 'TooManyJobs' })),
      jobs: jobs.map(() => null),
      found: lookUps.map(() => ({ type: 'Schedule' })),
    };
  };
  const outcome = new ClusterGateway(context, ask).deleteSchedule('shop', 'digest');
  await clock.advance(4 * ANSWER_WITHIN_MS);
  expect(await outcome).toEqual({ type: 'TooManyJobs' });
});
