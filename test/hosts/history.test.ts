import { applyDeployments, limitOf } from '../../lib/hosts/enforcer/history';
import { applyWaitingPeriod } from '../../lib/hosts/enforcer/waiting-period';
import { CONFIG, days, target } from '../support/enforcer-config';

const DAY = 86_400_000;

describe('the waiting period', () => {
  const [short, limit, long] = [7, 30, 90].map(days);
  const other = limitOf(target(30, { fromAttribute: 'created_at' }));
  const announced = { limit, at: 0 };

  test.each([
    ['a new limit', {}, 9 * DAY, {}],
    ['the limit in force', { enforced: limit }, 0, { enforced: limit }],
    ['a longer limit', { enforced: short, announced }, 0, { enforced: limit }],
    ['a shorter limit before its time', { enforced: long, announced }, 3 * DAY - 1, { enforced: long, announced }],
    ['a shorter limit at its time', { enforced: long, announced }, 3 * DAY, { enforced: limit }],
    [
      'a limit that would have deleted nothing',
      { announced: { ...announced, isQuiet: true } },
      9 * DAY,
      { announced: { ...announced, isQuiet: true } },
    ],
    ['a notice that no topic is left to take', { announced: { ...announced, topics: ['a'] } }, 9 * DAY, {}],
    ['the announcement of another limit', { announced: { limit: short, at: 0 } }, 9 * DAY, {}],
    [
      'a limit that counted from another attribute',
      { enforced: other, announced: { limit: other, at: 0 } },
      9 * DAY,
      {},
    ],
    ['a limit that did not convert', { enforced: limitOf(target(30, { convert: true })) }, 0, {}],
  ])('with %s', async (_, history, now, expected) => {
    expect(await applyWaitingPeriod({ identity: 'x', ...history }, limit, CONFIG, now, jest.fn())).toEqual({
      identity: 'x',
      ...expected,
    });
  });
});

describe('with a limit of 30 days in force', () => {
  // Each deployment's id is its position, and 0 days stands for the removal of the target.
  test.each<[string, string | undefined, number[], number | undefined]>([
    ['no new deployment', '0', [30], 30],
    ['a shorter limit', '0', [30, 7], 30],
    ['a longer limit', '0', [30, 90], 90],
    ['a longer limit, and the first again', '0', [30, 90, 30], 90],
    ['a removal, and the first limit again', '0', [30, 0, 30], undefined],
    ['changes that a run has seen', '2', [365, 90, 30], 30],
    ['a last seen deployment that is no longer kept', 'earlier', [30], undefined],
    ['a record that is gone', '0', [], undefined],
    ['no record yet', undefined, [], 30],
    ['a first record of the same limit', undefined, [30], 30],
    ['a first record of a shorter limit', undefined, [7], 30],
    ['a first record of a longer limit', undefined, [90], undefined],
    ['a first record of no limit', undefined, [0, 30], undefined],
  ])('what is in force after %s', (_, deploymentId, limits, enforced) => {
    const deployed = limits.map((count, id) => ({ deploymentId: String(id), limit: count ? days(count) : undefined }));
    expect(applyDeployments({ identity: 'x', enforced: days(30), deploymentId }, deployed)).toEqual({
      identity: 'x',
      enforced: enforced && days(enforced),
      deploymentId: deployed.at(-1)?.deploymentId,
    });
  });
});

test('the basis of a limit keeps its stored form, and differs for each selection', () => {
  const selections = [undefined, 'all', [{ attribute: 'type', value: 'session' }]];
  expect(selections.map((items) => limitOf(target(30, { items })).basis)).toEqual([
    '[null,false]',
    '[null,false]',
    '[null,false,[{"attribute":"type","value":"session"}]]',
  ]);
});
