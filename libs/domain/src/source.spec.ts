import { byKey, eventsForSource, sourceAfter } from '.';
import {
  aRegistration,
  cancelOf,
  cancelTag,
  deleteOf,
  delivered,
  fired,
  given,
  registered,
  triggerId,
  updateOf,
} from './testing';

const place = { topic: 'requests', partition: 2 };

/** Each record is an offset and an append time. */
function taken(records) {
  let source;
  return records
    .map(([offset, appendedAt]) => {
      const next = sourceAfter(source, { ...place, offset, appendedAt });
      source = next ?? source;
      return Number(next !== undefined);
    })
    .join('');
}

it.each([
  ['a redelivery', '5@10 6@10 5@10 6@10 7@10', '11001'],
  ['times that run backwards', '5@20 6@10 5@20 6@10 7@15', '11001'],
  ['a topic that was made again', '5@10 0@20 1@20 0@20 2@20', '11101'],
  ['a late frame from the old topic', '5@10 0@20 5@10 1@20', '1101'],
])('takes each record once through %s', (_, records, expected) => {
  expect(taken(records.split(' ').map((record) => record.split('@').map(Number)))).toBe(expected);
});

describe('an input from a source', () => {
  const origin = { ...place, offset: 9, appendedAt: 0 };
  const keyed = (type) => ({ type, triggerId: 'trg_b', registration: aRegistration({ key: 'k' }) });
  const eventsOf = (history, input) =>
    eventsForSource(input, origin, given(registered({ key: 'k' }), ...history).when(input));
  const refused = { type: 'RequestRefused', ...place, offset: 9, caller: 'shop', name: null };

  it.each([
    ['key_in_use', [], keyed('RegisterTrigger'), triggerId, 'k'],
    ['trigger_not_found', [], { ...cancelOf(), ref: byKey('other') }, null, 'other'],
    ['trigger_not_found', [], cancelOf('trg_other'), 'trg_other', null],
    ['not_updatable', [fired()], updateOf({ priority: 1 }), triggerId, null],
    ['already_delivered', [fired(), delivered], cancelOf(), triggerId, null],
  ])('is refused in the journal: %s', (reason, history, input, id, key) => {
    expect(eventsOf(history, input).at(-1)).toEqual({ ...refused, reason, triggerId: id, key });
  });

  it('names the schedule that it did not find', () => {
    expect(eventsOf([], deleteOf())).toEqual([
      { ...refused, reason: 'schedule_not_found', triggerId: null, key: null, name: 'digest' },
    ]);
  });

  it.each([
    [[], keyed('UpsertTrigger'), ['TriggerUpdated']],
    [[], cancelTag('sale'), ['JobStarted']],
    [[fired()], cancelOf(), ['TriggerCancelRequested']],
    [[fired(), delivered], cancelOf(triggerId, true), ['TriggerPurged', 'RowForgotten']],
  ])('that takes effect leaves neither a refusal nor an alias (%#)', (history, input, types) => {
    expect(eventsOf(history, input).map(({ type }) => type)).toEqual(types);
  });
});
