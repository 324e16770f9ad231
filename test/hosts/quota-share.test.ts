import { quotaShare } from '../../lib/hosts/enforcer/quota-share';
import { CONFIG, target } from '../support/enforcer-config';
import { FakeClock } from '../support/fake-clock';
import { settled } from './scripted-enforcer';

test.each([
  [0, 0.091],
  [1, 0.091],
  [2, 0.0455],
  [7, 0.013],
])('of %i busy groups, each has an equal share', async (busy, share) => {
  expect(await quotaShare(async () => busy, 0, new FakeClock(0))).toBeCloseTo(share, 9);
});

test.each([
  [1, 0.091, 0],
  [2, 0.003, 0],
  [4, 0.003, 0],
  [5, 0.013, 70_000],
])('a new group among %i takes only what the others have left free', async (busy, share, waitMs) => {
  const clock = new FakeClock(1_000);
  const counts = [busy, 7];
  expect(await quotaShare(async () => counts.shift()!, 71_000, clock)).toBeCloseTo(share, 9);
  expect(clock.now() - 1_000).toBe(waitMs);
});

test('groups that start and end at any time never use more than a tenth together', async () => {
  const clock = new FakeClock(0);
  const shares = new Map<number, number>();
  let [most, seed] = [0, 1];
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const lane = async (id: number) => {
    for (let group = 0; group < 100; group++) {
      await clock.sleep(random() * 200_000);
      shares.set(id, 0);
      for (let noticedAt = clock.now() + 70_000, steps = random() * 5; steps > 0; steps--) {
        shares.set(id, await quotaShare(async () => shares.size, noticedAt, clock));
        most = Math.max(
          most,
          [...shares.values()].reduce((a, b) => a + b),
        );
        await clock.sleep(60_000);
      }
      shares.delete(id);
    }
  };
  await Promise.all([0, 1, 2, 3].map(lane));
  expect(most).toBeCloseTo(0.1, 9);
});

describe('a worker', () => {
  const config = { ...CONFIG, sharesQuotas: true };

  test('counts the online stores that have work files, and waits 70 seconds for its full share', async () => {
    const enforcer = Object.assign(await settled(), { config, stepCount: 4, waitMs: 60_000, quotaShares: [] });
    for (const key of ['online/other/1/a', 'online/other/1/b', 'table/t/1/a']) enforcer.bucket.put(`work/${key}`, '{}');
    await enforcer.run(1);
    expect(enforcer.quotaShares).toEqual([0.003, 0.003, 0.003, expect.closeTo(0.0455, 9)]);
  });

  test.each([
    ['with a rate of its own', CONFIG, 'online/g'],
    ['on a table', { ...config, targets: [target(30, { store: 'table' })] }, 'table/g'],
  ])('has no share %s', async (_, changed, key) => {
    const enforcer = Object.assign(await settled(), { config: changed, quotaShares: [] });
    await enforcer.start(1);
    for (const action of ['advance', 'work']) await enforcer.send(action, { target: key });
    expect(enforcer.quotaShares).toEqual([undefined]);
  });
});
