import { EnforcementMode } from '../../lib';
import { DAY } from '../enforcer/account';
import { ErasureScene, type Declared } from './enforcer-scene';
import { id } from './shop';

async function withDueList(declared: Declared = {}) {
  const scene = await ErasureScene.with({ days: 30, ...declared });
  for (const name of ['ann', 'bob']) {
    const Record = [
      { FeatureName: 'user_id', ValueAsString: id(`old-${name}`) },
      { FeatureName: 'event_time', ValueAsString: new Date(scene.clock.now() - 21 * DAY).toISOString() },
    ];
    await scene.store.call('PutRecord', {
      FeatureGroupName: 'sessions',
      Record,
      TtlDuration: { Unit: 'Days', Value: 999 },
    });
  }
  await scene.runDaily(5, 0);
  expect(JSON.stringify(scene.objects('work/'))).toContain(id('old-ann'));
  return scene;
}

test('work files lose the person, and the others in a due list are still deleted on time', async () => {
  const scene = await withDueList();
  scene.submit(['old-ann']);
  await scene.runDaily(1);
  expect(JSON.stringify(scene.objects('work/'))).not.toContain(id('old-ann'));
  await scene.runDaily(5);
  expect([(await scene.shop.names())[0], scene.reports.at(-1)!.targets[0]!.result]).toEqual([['ann', 'bob'], 'pass']);
});

test('work files keep a request open while they are from before the erasure', async () => {
  const scene = await withDueList();
  scene.workBucket.put('work/online/sessions/20270101T000000000Z-00000000/store/chunk-0.json', '[]');
  scene.submit(['old-ann']);
  await scene.runDaily(9);
  expect([scene.status()[0], scene.alarms]).toEqual(['open', ['erasure-work-files']]);
});

test.each<[string, Declared, boolean]>([
  ['REPORT_ONLY', { mode: EnforcementMode.REPORT_ONLY }, false],
  ['a legal hold', {}, true],
])('%s leaves the due lists as they are', async (_, declared, isHeld) => {
  const scene = await withDueList();
  await scene.declare({ days: 30, ...declared });
  await scene.shop.hold(isHeld);
  const before = scene.objects('work/due/');
  let afterErasure: unknown;
  // The TTL's own run comes next, and may write a new list.
  scene.runtime.beforeCall = ({ input }) => {
    if (input.Key === 'state/online/sessions.json')
      afterErasure ??= scene.status().length && scene.objects('work/due/');
  };
  scene.submit(['old-ann']);
  await scene.runDaily(1);
  expect([afterErasure, scene.status()[1]]).toEqual([before, `online ${isHeld ? 'held' : 'present'} 1/0/1`]);
});
