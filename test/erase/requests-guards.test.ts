import { dueFolderOf } from '../../lib/hosts/enforcer/target-files';
import { setHold } from '../support/holds';
import { ErasureScene } from './enforcer-scene';
import { id } from './shop';

// A look that finds nobody changes nothing, so only the run's first decision keeps it from acting as a last look.

const OBSTACLES: [string, (scene: ErasureScene) => unknown][] = [
  ['a legal hold', (scene) => setHold(scene, 'carts', 'LH-42')],
  ['a stack that is stuck', (scene) => (scene.stackStatus = 'UPDATE_ROLLBACK_FAILED')],
  ['a table whose tags were not read', (scene) => (scene.table('carts').description.TableStatus = 'ARCHIVING')],
];

test.each(OBSTACLES)('with %s, a request that has nothing left to erase stays open', async (_, obstruct) => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.run();
  await obstruct(scene);
  await scene.runDaily(1, 9);
  expect([scene.status()[0], scene.status()[3]]).toEqual([
    'open',
    expect.stringMatching(/(held|watched|not-checked) 1\/1\/0/),
  ]);
});

test.each([...OBSTACLES, ['nothing in the way', () => {}] as (typeof OBSTACLES)[0]])(
  "with %s, a table's due list loses the person only if the run may erase",
  async (name, obstruct) => {
    const scene = await ErasureScene.with({ tableSubjects: { user: 'id' } });
    const key = `${dueFolderOf('table/carts')}chunk-0.json`;
    scene.workBucket.put(key, JSON.stringify([[JSON.stringify([['id', 'S', id('ann')]]), 1]]));
    scene.submit(['ann']);
    await obstruct(scene);
    await scene.run();
    expect(String(scene.workBucket.current(key)!.body).includes(id('ann'))).toBe(name !== 'nothing in the way');
  },
);
