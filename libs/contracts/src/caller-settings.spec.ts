import { callerViewOf, parseCaller } from './caller-settings';
import { orProblem } from './problem';

const parse = (fields) => orProblem(() => parseCaller('shop', Buffer.from(JSON.stringify(fields))));

it('keeps a caller out of Kafka unless it is let in', () => {
  expect(parse({})).toMatchObject({
    allowedTopics: [],
    kafkaIntake: false,
    intakeTopics: [],
    outcomes: false,
  });
});

it('reads back the Kafka settings that it shows', () => {
  const fields = { allowedTopics: ['a.*'], kafkaIntake: true, outcomes: true };
  const settings = parse({ ...fields, intakeTopics: ['in', 'in'] });
  expect(settings).toMatchObject({ ...fields, intakeTopics: ['in'] });
  expect(parse(callerViewOf('shop', settings))).toEqual(settings);
});

it.each([
  [{ allowedTopics: ['*.eu'] }, 'allowedTopics[0]'],
  [{ intakeTopics: ['shop.*'] }, 'intakeTopics[0]'],
  [{ intakeTopics: ['a', '__consumer_offsets'] }, 'intakeTopics[1]'],
  [{ intakeTopics: [...'abcdefghijk'] }, 'intakeTopics'],
  [{ kafkaIntake: 'true' }, 'kafkaIntake'],
])('refuses %j', (fields, field) => {
  expect(parse(fields)).toMatchObject({ code: 'invalid_field', field });
});
