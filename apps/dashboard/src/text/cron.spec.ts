import { cronText } from './cron';

it.each([
  ['0 9 * * *', 'At 09:00'],
  ['@daily', 'At 00:00'],
  ['@weekly', 'At 00:00, only on Sunday'],
  ['*/15 * * * *', 'Every 15 minutes'],
  ['30 07 ? * MONDAY-fri', 'At 07:30, Monday through Friday'],
  ['0 9 * * 7', 'At 09:00, only on Sunday'],
  ['0 9 L * *', 'At 09:00, on the last day of the month'],
  ['0 9 * * MON#2', 'At 09:00, on the second Monday of the month'],
  ['0 9 * * 5L', 'At 09:00, on the last Friday of the month'],
  ['0 9 1 JANUARY *', 'At 09:00, on day 1 of the month, only in January'],
  ['30 0 9 * * *', 'At 09:00:30'],
  ['*/10 * * * * *', 'Every 10 seconds'],
])('reads %s as "%s"', (cron, text) => {
  expect(cronText(cron)).toBe(text);
});

it.each([
  ['0 12 13 * FRI', 'either day field may match'],
  ['0 12 */2 * 1', 'both day fields must match'],
  ['*/7 * * * *', 'the step starts again each hour'],
  ['0 */5 * * *', 'the step starts again each day'],
  ['0 0 */2 * *', 'the step starts again each month'],
  ['0 0 1 */3 *', 'the words would not say which months'],
  ['0 9 * * 0-7', 'it would read as Sunday alone'],
  ['* 0 * * * *', 'the words would drop the minute'],
  ['*/5 9,17 * * *', 'the words would call whole hours 09:00 and 17:00'],
  ['15,45 9 * * *', 'the words would name 09:00'],
  ['0 9 * * * 2027', 'Tocsin has no field for the year'],
  ['61 * * * *', 'it is not valid'],
  ['@reboot', 'it is not valid'],
  ['', 'it is empty'],
])('gives no reading of "%s", since %s', (cron) => {
  expect(cronText(cron)).toBeNull();
});
