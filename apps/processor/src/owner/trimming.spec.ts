import { LogUnavailableError } from '@tocsin/log';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { SETTINGS } from '../testing/lone-partition';
import { keepTrimming } from './trimming';

it('tries again when the log is unavailable', async () => {
  const [clock, stopping] = [new ManualClock(), new AbortController()];
  const inbox = { topic: 'inbox', partition: 0 };
  const trim = jest.fn().mockRejectedValueOnce(new LogUnavailableError());
  const context = {
    ...testHost({ clock }),
    inbox,
    log: { trim },
    settings: SETTINGS,
    signal: stopping.signal,
  };
  const trimming = keepTrimming(context, {
    checkpoint: { inbox: { offset: 22 }, restorePoints: [] },
  });

  await clock.advance(5000);
  stopping.abort();
  await trimming;
  expect(trim.mock.calls).toEqual([
    [inbox, 22],
    [inbox, 22],
  ]);
});
