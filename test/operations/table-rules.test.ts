import { judgeItem, type ItemRules } from '../../lib/operations/retention/table/item-rules';
import { readItemTime } from '../../lib/stores/table/item-time';
import { DAY, daysAgo, inDays, LIMIT, N, NOW, S } from '../support/fake-table';

const FIVE_YEARS = (NOW - Date.parse('2022-01-01T00:00:00Z') / 1_000) / DAY;
const iso = (seconds: number) => S(new Date(seconds * 1_000).toISOString());

function judge(item: any, rules: Partial<ItemRules> = {}, nowMs = NOW * 1_000) {
  const { state, newExpiry } = judgeItem(item, { ttlAttribute: 'ttl', convert: false, ...rules }, LIMIT, nowMs);
  return newExpiry === undefined ? [state] : [state, newExpiry - NOW];
}

describe('reading a time', () => {
  test.each([
    [N(NOW), NOW * 1_000],
    [N(`${NOW}.25`), NOW * 1_000 + 250],
    [N(NOW * 1_000 + 7), NOW * 1_000 + 7],
    [S(` ${NOW} `), NOW * 1_000],
    [S(String(NOW * 1_000)), NOW * 1_000],
    [S('2027-01-01T00:00:00Z'), NOW * 1_000],
    [S('2027-01-01 02:00:00.500+02:00'), NOW * 1_000 + 500],
    [N(1_009_843_200), Date.UTC(2002, 0)],
    [N(`${NOW}007000`), NOW * 1_000 + 7],
    [S(`${NOW}007000000`), NOW * 1_000 + 7],
    [S('2027-01-01T00:00:00.000000+0000'), NOW * 1_000],
    [S('2027-01-01T01:00+01:00[Europe/Paris]'), NOW * 1_000],
    [S('2027-01-01T00:00:00Z[UTC]'), NOW * 1_000],
    [S('2027-01-01 01:00:00.5 +0100 CET m=+0.001'), NOW * 1_000 + 500],
    [N(9_999_999_999), 9_999_999_999_000],
    [S(` ${NOW}.25 `), NOW * 1_000 + 250],
    [S('2002-01-01T00:00:00Z'), Date.UTC(2002, 0)],
  ])('%j is a time', (value, epochMs) =>
    expect(readItemTime(value)).toEqual({ earliestMs: epochMs, latestMs: epochMs }),
  );

  test.each([
    ['2027-01-01T00:00:00', -14, 12],
    ['2027-01-01 00:00:00.000000', -14, 12],
    ['2027-01-01', -14, 36],
    ['2027-01-01Z', -14, 36],
    ['2027-01-01-05', -14, 36],
  ])('%s could be any time from %d to %d hours after midnight in UTC', (text, ...hours) => {
    const [earliestMs, latestMs] = hours.map((hour) => (NOW + hour * 3_600) * 1_000);
    expect(readItemTime(S(text))).toEqual({ earliestMs, latestMs });
  });

  test.each([
    ...[0, -1, -NOW, 3_600, 2026, 20_260_102, 1_009_843_199, 1e10, 202_601_020_304, 1e13].map(N),
    ...['2026122804', '20261228040506', '2026122804050607', '639000000000000000'].map(N),
    ...['1980-01-01T00:00:00Z', '2000-01-01T00:00:00Z', '2001-01-01', '2027-01-01T00:00:00 CET'].map(S),
    ...['', 'soon', '01/02/2027', '2027-02-30T00:00:00Z', '123456789'].map(S),
    ...['0001-01-01T00:00:00Z', '1970-01-01T00:00:00Z', '2286-11-20T17:46:40Z', '9999-12-31T23:59:59Z'].map(S),
    ...[`+${NOW}`, `${NOW}e0`, `${NOW}.`].map(S),
    { NULL: true },
    { BOOL: true },
    { NS: [String(NOW)] },
    undefined,
  ])('%j is not read as a time', (value) => expect(readItemTime(value)).toBeUndefined());
});

describe('with no attribute to count from', () => {
  test.each([
    ['no expiry', undefined, ['noExpiry', LIMIT]],
    ['a NULL', { NULL: true }, ['noExpiry', LIMIT]],
    ['a sooner expiry', inDays(1), ['inTime']],
    ['an expiry from a clock that is 5 minutes ahead', N(NOW + LIMIT + 300), ['inTime']],
    ['a later expiry', N(NOW + LIMIT + 301), ['expiresLate', LIMIT]],
    ['a past expiry', daysAgo(1), ['expired']],
    ['an expiry of exactly five years ago', daysAgo(FIVE_YEARS), ['expired']],
    ['an expiry of six years ago', daysAgo(6 * 365), ['ignoredExpiry', -DAY]],
    ['0, which often means never', N(0), ['ignoredExpiry']],
    ['a duration', N(3_600), ['ignoredExpiry']],
    ['14 days in milliseconds', N(1_209_600_000), ['ignoredExpiry']],
    ['milliseconds', N((NOW + DAY) * 1_000), ['milliseconds']],
    ['text', S(String(NOW + DAY)), ['text']],
    ['a map', { M: {} }, ['otherType']],
  ])('%s', (_, ttl, expected) => expect(judge(ttl ? { ttl } : {})).toEqual(expected));

  test.each([
    ['sooner, in milliseconds', N((NOW + DAY) * 1_000 + 999), ['milliseconds', DAY]],
    ['later, in milliseconds', N((NOW + 90 * DAY) * 1_000), ['milliseconds', LIMIT]],
    ['past, in milliseconds', N((NOW - DAY) * 1_000), ['milliseconds', -DAY]],
    ['six years past, in milliseconds', N((NOW - 2_200 * DAY) * 1_000), ['milliseconds', -DAY]],
    ['in microseconds', N((NOW - 10 * DAY) * 1e6), ['milliseconds', -10 * DAY]],
    ['in nanoseconds', N(`${NOW + DAY}000000000`), ['milliseconds', DAY]],
    ['too large for any unit', N('9'.repeat(38)), ['milliseconds']],
    ['past in every zone', S('2026-12-22T14:00:00'), ['text', -10 * DAY]],
    ['a date that is past in every zone', S('2026-12-22'), ['text', -10 * DAY - 14 * 3_600]],
    ['past in only some zones', S('2026-12-31T20:00:00'), ['text']],
    ['within the limit, with no zone', S('2027-01-10T00:00:00'), ['text']],
    ['after the limit in only some zones', S('2027-01-31T00:00:00'), ['text']],
    ['after the limit in every zone', S('2027-03-01'), ['text', LIMIT]],
    ['a date and an hour as digits', S('2026122804'), ['text']],
    ['as digits', S(String(NOW + DAY)), ['text', DAY]],
    ['as ISO 8601', iso(NOW + DAY), ['text', DAY]],
    ['as text that is not a time', S('revoked'), ['text']],
    ['as a Boolean', { BOOL: false }, ['otherType']],
  ])('converting an expiry that is %s', (_, ttl, expected) => {
    expect(judge({ ttl }, { convert: true })).toEqual(expected);
  });
});

describe('counting from an attribute', () => {
  test.each([
    ['no expiry', { at: daysAgo(10) }, ['noExpiry', 20 * DAY]],
    ['a time in milliseconds', { at: N(NOW * 1_000 + 999) }, ['noExpiry', LIMIT]],
    ['an age over the limit', { at: iso(NOW - 40 * DAY) }, ['noExpiry', -10 * DAY]],
    ['a result over five years past', { at: daysAgo(3_000) }, ['noExpiry', -DAY]],
    ['a result that will soon be five years past', { at: daysAgo(FIVE_YEARS + 1) }, ['noExpiry', -DAY]],
    ['a result 30 days short of that', { at: daysAgo(FIVE_YEARS) }, ['noExpiry', LIMIT - FIVE_YEARS * DAY]],
    ['a later expiry', { at: daysAgo(10), ttl: inDays(21) }, ['expiresLate', 20 * DAY]],
    ['a later expiry on a very old item', { at: daysAgo(3_000), ttl: inDays(1) }, ['expiresLate', -DAY]],
    ['a sooner expiry', { at: daysAgo(10), ttl: inDays(19) }, ['inTime']],
    ['an expiry that has passed, though late', { at: daysAgo(90), ttl: daysAgo(1) }, ['expired']],
    ['a very old expiry on an item that is in use', { at: daysAgo(1), ttl: daysAgo(3_000) }, ['ignoredExpiry']],
    ['a very old expiry on an old item', { at: daysAgo(31), ttl: daysAgo(3_000) }, ['ignoredExpiry', -DAY]],
    ['a time with no zone', { at: S('2026-12-22T00:00:00') }, ['noExpiry', 20.5 * DAY]],
    [
      'the present time with no zone, in the first zone',
      { at: S('2027-01-01T14:00:00') },
      ['noExpiry', LIMIT + 26 * 3_600],
    ],
    ['a date alone', { at: S('2026-12-22') }, ['noExpiry', 21.5 * DAY]],
    ['a date and an hour as digits', { at: N(2026122804) }, ['noFromTime']],
    ['a placeholder', { at: S('1980-01-01T00:00:00Z') }, ['noFromTime']],
    ['a past expiry as text', { at: daysAgo(1), ttl: iso(NOW - DAY) }, ['text', -DAY]],
    [
      'an expiry of exactly five years ago as text',
      { at: daysAgo(1), ttl: iso(NOW - FIVE_YEARS * DAY) },
      ['text', -DAY],
    ],
    ['a future time', { at: inDays(100) }, ['futureDated']],
    ['a future time with its expiry', { at: inDays(100), ttl: inDays(130) }, ['futureDated']],
    ['a future time with a sooner expiry', { at: inDays(100), ttl: inDays(30) }, ['inTime']],
    ['no time', {}, ['noFromTime']],
    ['an unreadable time, and a late expiry', { at: N(0), ttl: inDays(90) }, ['noFromTime']],
    ['no time, and a past expiry', { ttl: daysAgo(1) }, ['expired']],
  ])('%s', (_, item, expected) => expect(judge(item, { fromAttribute: 'at', convert: true })).toEqual(expected));

  test.each([0, 1, -1])('an expiry of %d is left, however old the item is', (ttl) => {
    for (const at of [daysAgo(1), daysAgo(400)]) {
      expect(judge({ at, ttl: N(ttl) }, { fromAttribute: 'at', convert: true })).toEqual(['ignoredExpiry']);
    }
  });

  test('attributes may have the names of inherited members', () => {
    expect(judge({}, { ttlAttribute: 'constructor' })).toEqual(['noExpiry', LIMIT]);
    expect(judge({ undefined: daysAgo(90) })).toEqual(['noExpiry', LIMIT]);
  });
});

describe('an enforcer', () => {
  test.each([
    ['no expiry, within the limit', { at: N(NOW - LIMIT + 1) }, ['outliving']],
    ['no expiry, at the limit', { at: daysAgo(30) }, ['noExpiry', 0]],
    ['no expiry, a fraction of a second within the limit', { at: N(`${NOW - LIMIT}.5`) }, ['outliving']],
    ['a late expiry, within the limit', { at: daysAgo(29), ttl: inDays(60) }, ['outliving']],
    ['a late expiry, past the limit', { at: daysAgo(31), ttl: inDays(60) }, ['expiresLate', -DAY]],
    ['a time that is past the limit in only some zones', { at: S('2026-12-01T20:00:00') }, ['outliving']],
    ['its own sooner expiry as text', { at: daysAgo(1), ttl: iso(NOW + DAY) }, ['text', DAY]],
    ['a late expiry as text', { at: daysAgo(1), ttl: iso(NOW + 90 * DAY) }, ['outliving']],
    ['an expiry with no zone', { at: daysAgo(1), ttl: S('2027-01-10') }, ['outliving']],
    ['a very old expiry on an item that is in use', { at: daysAgo(1), ttl: daysAgo(3_000) }, ['outliving']],
    ['an expiry of 0', { at: daysAgo(1), ttl: N(0) }, ['ignoredExpiry']],
  ])('%s', (_, item, expected) => {
    expect(judge(item, { fromAttribute: 'at', convert: true, waitsForLimit: true })).toEqual(expected);
  });

  test('with no attribute to count from has no limit to wait for', () => {
    expect(judge({}, { waitsForLimit: true })).toEqual(['noExpiry', LIMIT]);
  });
});

test.each(['*amzn-ddb-map-sig*', 'aws_dbe_foot'])(
  'an item that is signed in %s is left while within its limit',
  (name) => {
    const signed = { [name]: { B: Uint8Array.of(1) } };
    const rules = { fromAttribute: 'at', convert: true };

    expect(judge(signed)).toEqual(['signed']);
    expect(judge({ ...signed, ttl: inDays(1) })).toEqual(['inTime']);
    expect(judge({ ...signed, at: daysAgo(29) }, rules)).toEqual(['signed']);
    expect(judge({ ...signed, at: daysAgo(29), ttl: iso(NOW - DAY) }, rules)).toEqual(['signed']);
    expect(judge({ ...signed, at: daysAgo(31) }, rules)).toEqual(['noExpiry', -DAY]);
  },
);

test.each([
  [{ prefix: 'SESSION#' }, S('SESSION#1'), true],
  [{ prefix: 'SESSION#' }, S('session#1'), false],
  [{ prefix: 'SESSION#' }, S('USER#SESSION#'), false],
  [{ prefix: '.*' }, S('a'), false],
  [{ prefix: '1' }, N(12), false],
  [{ value: 'session' }, S('session'), true],
  [{ value: 'session' }, S('sessions'), false],
  [{ value: 'session' }, { SS: ['session'] }, false],
  [{ value: '1' }, N(1), true],
  [{ value: 'true' }, { BOOL: true }, true],
  [{ value: 'false' }, { BOOL: false }, true],
  [{ value: 'true' }, { NULL: true }, false],
  [{ value: 'undefined' }, undefined, false],
])('the match %j selects %j: %s', (match, kind, isSelected) => {
  const items = [
    { attribute: 'other', value: 'x' },
    { attribute: 'kind', ...match },
  ];

  expect(judge(kind ? { kind } : {}, { items })).toEqual(isSelected ? ['noExpiry', LIMIT] : ['notSelected']);
});
