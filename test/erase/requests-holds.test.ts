import { ErasureScene } from './enforcer-scene';
import { everywhere } from './shop';

test('a hold makes an erasure wait with no alarm, and its end starts a waiting period', async () => {
  const scene = await ErasureScene.with();
  await scene.shop.hold();
  scene.submit(['ann']);
  await scene.runDaily(10, 0);
  expect(scene.status()).toEqual(['open', 'online held 1/0/1', 'offline held 1/0/1', 'table erased 1/1/0']);
  expect([scene.takeMessages(), scene.runtime.metric('Findings').filter(Boolean)]).toEqual([[], []]);
  expect(scene.receipts()[0]!.stores[0]!.findings[0]!.text).toMatch(/LH-42.*AWS's own TTL goes on/);

  await scene.shop.hold(false);
  await scene.runDaily(3);
  expect([(await scene.shop.names())[0], scene.takeMessages()]).toMatchObject([
    ['ann', 'bob'],
    [{ body: expect.stringContaining('[erasure-resumes]') }],
  ]);
  await scene.runDaily(1);
  expect(await scene.shop.names()).toEqual(everywhere('bob'));
});

test('a hold keeps even a request open that has nothing left to erase', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.run();
  await scene.shop.hold();
  await scene.runDaily(9);
  expect(scene.status().slice(0, 2)).toEqual(['open', 'online held 1/1/0']);
});

test('a hold that is placed during a run stops it, and is waited for even if it is lifted before the next', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  scene.runtime.beforeCall = ({ operation }) => operation === 'ListRecords' && scene.shop.hold();
  await scene.run();
  scene.runtime.beforeCall = undefined;
  await scene.shop.hold(false);
  await scene.runDaily(1);
  expect([(await scene.shop.names()).slice(0, 2), scene.alarms]).toEqual([
    [
      ['ann', 'bob'],
      ['ann', 'bob'],
    ],
    ['erasure-resumes', 'erasure-resumes'],
  ]);
});
