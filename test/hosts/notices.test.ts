import { applyCount, applyWaitingPeriod, isCountDue, waitReport } from '../../lib/hosts/enforcer/waiting-period';
import { CONFIG, days } from '../support/enforcer-config';
import { DAY } from './scripted-enforcer';

const limit = days(30);
const WITH_TOPIC = { ...CONFIG, topics: ['a'] };
const TERMS = { topics: ['a'], waitSeconds: 3 * 86_400 };
const counted = (backlog: number) => ({ backlog, unit: 'record' });
const announced = { limit, at: 0, count: counted(1), ...TERMS };
const quiet = { limit, at: 0, count: counted(0), isQuiet: true };

test.each<[string, object, object, number | undefined, object]>([
  ['is not accepted', {}, {}, undefined, { announced }],
  ['was accepted two days ago', {}, {}, 7 * DAY, { announced: { ...announced, noticedAt: 7 * DAY } }],
  ['was accepted three days ago', {}, {}, 6 * DAY, { enforced: limit }],
  ['was accepted, and its record is lost', { noticedAt: DAY }, {}, undefined, { enforced: limit }],
  ['was not sent to a new topic', { noticedAt: DAY }, { topics: ['a', 'b'] }, DAY, {}],
  ['was only an alarm, and now there is a topic', { topics: undefined }, {}, DAY, {}],
  ['gave the date of a longer wait', { noticedAt: DAY }, { waitingPeriodSeconds: 86_400 }, DAY, {}],
  [
    'gave the date of a shorter wait',
    { noticedAt: DAY },
    { waitingPeriodSeconds: 4 * 86_400 },
    DAY,
    { enforced: limit },
  ],
])('a limit whose notice %s', async (_, ofNotice, config, acceptedAt, expected) => {
  const history = { announced: { ...announced, ...ofNotice } };
  const lookUp = async () => acceptedAt;
  expect(await applyWaitingPeriod(history, limit, { ...WITH_TOPIC, ...config }, 9 * DAY, lookUp)).toEqual(expected);
});

test.each<[string, object | undefined, number, object, number, object]>([
  ['old data', undefined, 1, WITH_TOPIC, 0, { announced }],
  ['nothing', undefined, 0, WITH_TOPIC, 0, { announced: { ...quiet, ...TERMS } }],
  ['nothing, with no waiting period', undefined, 0, { ...WITH_TOPIC, waitingPeriodSeconds: 0 }, 0, { enforced: limit }],
  ['nothing, just before the wait ends', quiet, 0, CONFIG, 3 * DAY - 1, { announced: quiet }],
  ['nothing, as the wait ends', quiet, 0, CONFIG, 3 * DAY, { enforced: limit }],
  ['old data in a quiet wait', quiet, 2, CONFIG, DAY, { announced: { limit, at: DAY, count: counted(2) } }],
])('a count that finds %s', (_, before, backlog, config, now, expected) => {
  const history: any = { identity: 'first', announced: before };
  expect(applyCount(history, limit, counted(backlog) as any, config as any, { countedAt: now, now })).toEqual({
    identity: 'first',
    ...expected,
  });
});

test.each([
  [0, 1.4, false],
  [0, 1.5, true],
  [1.5, 2.9, false],
  [1.5, 3, true],
])('after a count on day %d of a wait, one is due on day %d: %s', (countedDay, day, expected) => {
  expect(isCountDue(quiet, countedDay * DAY, CONFIG, day * DAY)).toBe(expected);
});

test('a limit that has not been announced needs a count', () => {
  expect(isCountDue(undefined, 0, CONFIG, 0)).toBe(true);
});

test.each<[object, boolean, string]>([
  [announced, true, 'deletions-start problem'],
  [announced, false, 'notice-not-sent problem'],
  [quiet, false, 'deletions-start note'],
])('the report on a waiting limit (%#)', (one, isNew, expected) => {
  const { rule, level, text } = waitReport('online', limit, { announced: one as any }, isNew, WITH_TOPIC).finding;
  expect([`${rule} ${level}`, text]).toEqual([expected, expect.stringContaining('30 days')]);
});
