import { Duration } from 'aws-cdk-lib';
import { awsError } from '../support/in-process';
import { ErasureScene } from './enforcer-scene';
import { everywhere } from './shop';

test('a hold makes an erasure wait with no alarm, and its end starts a waiting period', async () => {
  const scene = await ErasureScene.with();
  await scene.shop.hold();
  scene.submit(['ann']);
  await scene.runDaily(10, 0);
  expect(scene.status()).toEqual(['open', 'online held 1/0/1', 'offline held 1/0/1', 'table erased 1/1/0']);
  expect([scene.takeMessages(), scene.runtime.metric('Findings').filter(Boolean)]).toMatchObject([
    [{ subject: expect.stringMatching(/^For information/), body: expect.stringContaining('[legal-hold]') }],
    [],
  ]);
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

test('a hold on a target with no TTL is shown with no request, and the first request after it still waits', async () => {
  const scene = await ErasureScene.with();
  await scene.shop.hold();
  await scene.run();
  expect(await scene.command('report')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /Legal holds[^]*sessions \(online.*LH-42[^]*a legal hold stops erasures[^]*in 2 targets/,
    ),
  });
  await scene.shop.hold(false);
  await scene.runDaily(4);
  scene.submit(['ann']);
  await scene.runDaily(3);
  const rules = scene.takeMessages().map(({ body }) => /\[(.*)]/.exec(body)![1]);
  expect([rules, (await scene.shop.names())[0]]).toEqual([
    ['legal-hold', 'erasure-will-wait', 'erasure-resumes'],
    ['ann', 'bob'],
  ]);
});

describe('the wait after a hold has a whole waiting period from its notice', () => {
  async function lifted(days: number) {
    const scene = await ErasureScene.with({ waitingPeriod: Duration.days(days) });
    await scene.shop.hold();
    scene.submit(['ann']);
    await scene.run();
    await scene.shop.hold(false);
    return scene;
  }

  async function expectNoticeAndWait(scene: ErasureScene) {
    scene.takeMessages();
    await scene.runDaily(2);
    expect([scene.takeMessages(), (await scene.shop.names())[0]]).toMatchObject([
      [{ body: expect.stringContaining('[erasure-resumes]') }],
      ['ann', 'bob'],
    ]);
    await scene.runDaily(1);
    expect(await scene.shop.names()).toEqual(everywhere('bob'));
  }

  test('if the topic refused it at first', async () => {
    const scene = await lifted(2);
    scene.runtime.beforeCall = ({ operation }) =>
      operation === 'Publish' && Promise.reject(awsError('AuthorizationError', 403));
    for (let day = 0; day < 3; day++) await expect(scene.runDaily(1)).rejects.toBeDefined();
    scene.runtime.beforeCall = undefined;
    await expectNoticeAndWait(scene);
  });

  test('if the waiting period is shortened', async () => {
    const scene = await lifted(14);
    await scene.runDaily(3);
    await scene.declare({ waitingPeriod: Duration.days(2) });
    await expectNoticeAndWait(scene);
  });
});
