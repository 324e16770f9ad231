import { isTemporary } from '../../lib/engine/errors';
import { OnlineRecords } from '../../lib/stores/online/online-records';
import { FakeClock } from '../support/fake-clock';

const GROUP: any = {
  foundAs: 'arn-of-g',
  EventTimeFeatureName: 'at',
  FeatureDefinitions: [
    { FeatureName: 'id', FeatureType: 'String' },
    { FeatureName: 'at', FeatureType: 'Fractional' },
  ],
};

/** Gives the replies in turn, and then the last one again and again. */
function answering(...replies: object[]) {
  const inputs: any[] = [];
  const send = async ({ input }: any) => {
    const reply = replies[Math.min(inputs.push(input), replies.length) - 1];
    return reply;
  };
  const clock = new FakeClock(0);
  const records = new OnlineRecords({ send } as any, GROUP);
  const context = { clock, deadline: Infinity };
  const read = async (...ids: string[]) => Object.fromEntries(await records.read(ids, context));
  const asked = () => inputs.map((input) => input.Identifiers[0].RecordIdentifiersValueAsString);
  return { records, inputs, context, clock, read, asked };
}

const record = (id: string, ValueAsString: string, ExpiresAt?: string | null) => ({
  RecordIdentifierValueAsString: id,
  Record: [
    { FeatureName: 'id', ValueAsString: id },
    { FeatureName: 'at', ValueAsString },
  ],
  ExpiresAt,
});
const error = (id: string, ErrorCode?: string, ErrorMessage?: string) => ({
  RecordIdentifierValueAsString: id,
  ErrorCode,
  ErrorMessage,
});
const unprocessed = (...ids: string[]) => ({ UnprocessedIdentifiers: [{ RecordIdentifiersValueAsString: ids }] });
const FIVE = { eventTime: 5_000, expiry: Infinity };

test('a listing includes soft-deleted identifiers, names each once, and ends at an empty token', async () => {
  const { records, inputs, context } = answering(
    { RecordIdentifiers: ['a', 'a', 'b'], NextToken: 'next' },
    { NextToken: '' },
  );
  expect(await records.list(7, 'token', context)).toEqual({ ids: ['a', 'b'], nextToken: 'next' });
  expect(await records.list(7, 'next', context)).toEqual({ ids: [] });
  const request = { FeatureGroupName: 'arn-of-g', MaxResults: 7, NextToken: 'token', IncludeSoftDeletedRecords: true };
  expect(inputs[0]).toEqual(request);
});

test('a read asks for the event time and the expiry of at most 100 different records', async () => {
  const { read, inputs, asked } = answering({ Records: [] });
  await read('r0', ...Array.from({ length: 101 }, (_, index) => `r${index}`));
  expect(asked().map(({ length }) => length)).toEqual([100, 1]);
  expect(inputs[1]).toEqual({
    Identifiers: [{ FeatureGroupName: 'arn-of-g', RecordIdentifiersValueAsString: ['r100'], FeatureNames: ['at'] }],
    ExpirationTimeResponse: 'Enabled',
  });
});

test('a record that has no age or could not be read is a failure, never young or old', async () => {
  const { read, asked } = answering({
    Records: [
      record('old', '5', '1970-01-01T00:00:09.000Z'),
      record('for ever', '5', null),
      record('odd expiry', '5', 'soon'),
      record('odd', '1700000000000'),
      record('blank', ''),
      { RecordIdentifierValueAsString: 'no time', Record: [{ FeatureName: 'id' }] },
      { RecordIdentifierValueAsString: 'empty', Record: [] },
      { RecordIdentifierValueAsString: 'null', Record: null },
    ],
    Errors: [error('locked', 'AccessForbidden', 'No kms:Decrypt.'), error('bare'), error('other', 'NotThrottled')],
    UnprocessedIdentifiers: [{}],
  });
  const noAge = (text: string) => ({
    errorName: 'InvalidEventTime',
    message: `Its event time is ${text}, so its age is unknown.`,
  });
  const expected = {
    old: { eventTime: 5_000, expiry: 9_000 },
    'for ever': FIVE,
    'odd expiry': FIVE,
    odd: noAge('"1700000000000"'),
    blank: noAge('""'),
    'no time': expect.objectContaining({ errorName: 'InvalidEventTime' }),
    locked: { errorName: 'AccessForbidden', message: 'No kms:Decrypt.' },
    bare: { errorName: 'Error', message: '' },
    other: { errorName: 'NotThrottled', message: '' },
  };
  expect(await read(...Object.keys(expected), 'empty', 'null', 'gone')).toEqual(expected);
  expect(asked()).toHaveLength(1);
});

test('unprocessed records are asked for again, with a wait only after a reply that read nothing', async () => {
  const { read, asked, clock } = answering(
    { Records: [record('a', '5')], ...unprocessed('b', 'c') },
    { Errors: [error('b', 'InternalFailure'), error('c', 'ThrottlingException')] },
    { Records: [record('b', '5')] },
  );
  expect(await read('a', 'b', 'c')).toEqual({ a: FIVE, b: FIVE });
  expect([asked().map(String), clock.now() <= 150]).toEqual([['a,b,c', 'b,c', 'b,c'], true]);
});

test.each([
  ['Unprocessed', unprocessed('b')],
  ['ServiceUnavailable', { Errors: [error('b', 'ServiceUnavailable')] }],
  ['ValidationError', { Errors: [error('b', 'ValidationError', 'Resource Not Found: no such group')] }],
])('a record that stays %s is an outage, and not unreadable', async (name, reply) => {
  const { read, asked } = answering({ Records: [record('a', '5')], ...reply }, reply);
  const thrown = await read('a', 'b').catch((one) => one);
  expect([isTemporary(thrown), thrown.message, asked().length]).toEqual([true, expect.stringContaining(name), 51]);
});

test('an internal failure is an outage only if it hits the whole batch', async () => {
  const reply = { Errors: [error('b', 'InternalFailure')] };
  const { read, asked } = answering(reply);
  expect(await read('a', 'b')).toMatchObject({ b: { errorName: 'InternalFailure' } });
  expect(asked()).toHaveLength(8);
  await expect(answering(reply).read('b')).rejects.toThrow('kept returning records unread');
});

test('reading ends once 100 batches in a row have failed completely', async () => {
  const { read } = answering({ Errors: [error('a', 'AccessForbidden', 'Not a.'), error('b', 'Other')] });
  for (let batch = 1; batch < 100; batch++) await read('a', 'b');
  await read('a', 'b', 'fine');
  for (let batch = 1; batch < 100; batch++) await read('a', 'b');
  await expect(read('a', 'b')).rejects.toThrow(/^100 batches .* \(AccessForbidden, Other\)/);
});

test.each([{ Records: [record('b', '5')] }, { Errors: [{}] }, unprocessed('b')])(
  'a reply about a record that was not asked for is an error: %j',
  (reply) => expect(answering(reply).read('a')).rejects.toThrow('not in the request'),
);

test('an event time with no definition is text', async () => {
  const send = jest.fn().mockResolvedValue({});
  for (const FeatureDefinitions of [undefined, []]) {
    await new OnlineRecords({ send } as any, { ...GROUP, FeatureDefinitions }).hardDelete('a', 1, {} as any);
    expect(send.mock.lastCall![0].input.EventTime).toBe('1970-01-01T00:00:00.001Z');
  }
});
