import { HOUR_MS } from '../../lib/core/time';
import { CONFIG, target } from '../support/enforcer-config';
import { Enforcer, settled, STATE } from './scripted-enforcer';

test("lists each group's online store before its offline store, and a table of that name apart", async () => {
  const targets = ['offline', 'table', 'online'].map((store) => target(30, { store }));
  const functions = { online: 'a', offline: 'b', table: 'c' };
  const enforcer = Object.assign(await settled(), { config: { ...CONFIG, targets, functions } });
  enforcer.clock.advance(5);
  expect(await enforcer.send('start-run')).toEqual({
    mustWait: false,
    run: { ...enforcer.current, startedAt: new Date(enforcer.clock.now()).toISOString() },
    lists: [
      [{ target: 'table/g', functionArn: 'c' }],
      [
        { target: 'online/g', functionArn: 'a' },
        { target: 'offline/g', functionArn: 'b' },
      ],
    ],
  });
});

test.each<[string, (enforcer: Enforcer) => unknown, object[], boolean]>([
  ['is still a target', () => {}, CONFIG.targets, false],
  ['was removed', () => {}, [], true],
  ['was removed, and has a damaged state', (one) => one.bucket.put(STATE, ''), [], true],
  ['was removed during a run that has ended', (one) => one.start(1).then(() => (one.execution = Object)), [], true],
  ['was removed during a run that goes on', (one) => one.start(1), [], false],
])('forgets the history only of a group that is gone for good: it %s', async (_, change, targets, forgets) => {
  const enforcer = await settled();
  await change(enforcer);
  await Object.assign(enforcer, { config: { ...CONFIG, targets } }).send('start-run');
  expect(enforcer.read(STATE).history.enforced === undefined).toBe(forgets);
});

test("a group's erasures come before its limits, and in their own function", async () => {
  const erasure = { functionArn: 'e', targets: ['offline', 'online'].map((store) => ({ store, name: 'g' })) };
  const config = { ...CONFIG, targets: [target(30)], functions: { online: 'a' }, erasure };
  const enforcer = Object.assign(await settled(), { config });
  expect((await enforcer.send('start-run')).lists).toEqual([
    [
      { target: 'erase/online/g', functionArn: 'e' },
      { target: 'erase/offline/g', functionArn: 'e' },
      { target: 'online/g', functionArn: 'a' },
    ],
  ]);
});

test('a removed target loses its due lists and keeps the time of its last hold, and no erasure loses its state', async () => {
  const enforcer = Object.assign(await settled(), {
    inspect: () => ({ identity: 'first', hold: { references: ['A'] } }),
  });
  await enforcer.run(1);
  const { heldAt } = enforcer.read(STATE).history;
  const others = ['state/erase/online/g.json', 'state/messages.json'];
  for (const key of [...others, 'work/due/online/g/5/chunk-0.json']) enforcer.bucket.put(key, '[]');
  await Object.assign(enforcer, { config: { ...CONFIG, targets: [] } }).send('start-run');
  expect([enforcer.read(STATE).history, enforcer.keys('work/')]).toEqual([{ heldAt }, []]);
  expect([heldAt, others.map((key) => enforcer.read(key))]).toEqual([expect.any(Number), [[], []]]);
});

describe('while its stack is being deployed', () => {
  /** Whether a run goes on waiting that began `waitedMs` ago. */
  async function waits(enforcer: Enforcer, waitedMs: number, config = {}, StackStatus = 'UPDATE_IN_PROGRESS') {
    Object.assign(enforcer, { config: { ...CONFIG, ...config }, stacks: [{ StackStatus }] });
    const since = new Date(enforcer.clock.now() - waitedMs).toISOString();
    return (await enforcer.send('start-run', { since })).mustWait;
  }

  test.each([
    [24, 3 * HOUR_MS],
    [2, HOUR_MS],
  ])('a run every %i hours waits for less than %i ms', async (hours, longestMs) => {
    const [enforcer, config] = [await settled(), { intervalSeconds: hours * 3_600 }];
    expect([await waits(enforcer, longestMs - 1, config), await waits(enforcer, longestMs, config)]).toEqual([
      true,
      false,
    ]);
  });

  test.each([
    ['REPORT_ONLY', 'UPDATE_IN_PROGRESS'],
    ['ENFORCE', 'UPDATE_COMPLETE'],
    ['ENFORCE', 'UPDATE_ROLLBACK_FAILED'],
  ])('a run in %s mode does not wait for %s', async (mode, status) => {
    expect(await waits(await settled(), 0, { mode }, status)).toBe(false);
  });

  test('a waiting run forgets no target, because a rollback may bring it back', async () => {
    const enforcer = await settled();
    expect([await waits(enforcer, 0, { targets: [] }), enforcer.read(STATE).history.enforced]).toEqual([
      true,
      expect.any(Object),
    ]);
  });
});
