import { EnforcementMode } from '../../lib';
import { S } from '../support/fake-table';
import { ErasureScene } from './enforcer-scene';
import { everywhere, id, PERSON } from './shop';

// What changes, or is lost, while a request is open.

const each = (text: string) => ['online', 'offline', 'table'].map((store) => `${store} ${text}`);

function spoil(scene: ErasureScene, prefix: string, how: string): void {
  for (const [key] of scene.objects(prefix)) {
    if (how === 'lost') scene.workBucket.delete(key);
    else scene.workBucket.put(key, '{');
  }
}

test('a request that is withdrawn during a run erases nobody, and the next run goes on with the others', async () => {
  const scene = await ErasureScene.with();
  const key = scene.submit(['bob']);
  scene.submit(['ann'], 'DSAR-2');
  scene.runtime.beforeCall = ({ operation }) => operation === 'DescribeFeatureGroup' && scene.workBucket.delete(key);
  await scene.run();
  expect(await scene.shop.names()).toEqual(everywhere('ann', 'bob'));
  await scene.runDaily(1);
  expect([await scene.shop.names(), scene.status()[0]]).toEqual([everywhere('bob'), 'withdrawn']);
});

describe('an erasure waits after a hold', () => {
  async function expectWait(scene: ErasureScene) {
    await scene.runDaily(3);
    expect([(await scene.shop.names())[0], scene.takeMessages().at(-1)!.body]).toEqual([
      ['ann', 'bob'],
      expect.stringContaining('[erasure-resumes]'),
    ]);
    await scene.runDaily(1);
    expect(await scene.shop.names()).toEqual(everywhere('bob'));
  }

  test.each(['lost', 'damaged'])('if the state that knew of it is %s', async (how) => {
    const scene = await ErasureScene.with();
    await scene.shop.hold();
    scene.submit(['ann']);
    await scene.runDaily(2, 0);
    spoil(scene, 'state/', how);
    await scene.shop.hold(false);
    await expectWait(scene);
  });

  test.each([30, undefined])('that only the runs for the TTL have seen, which then is %s', async (days) => {
    const scene = await ErasureScene.with({ days: 30 });
    await scene.run();
    await scene.declare({ days: 30, groupSubjects: null });
    scene.clock.advance(1_000);
    await scene.shop.hold();
    scene.submit(['ann']);
    await scene.run();
    await scene.declare({ days });
    await scene.shop.hold(false);
    await expectWait(scene);
  });

  test('that was lifted in REPORT_ONLY mode', async () => {
    const scene = await ErasureScene.with({ mode: EnforcementMode.REPORT_ONLY });
    await scene.shop.hold();
    scene.submit(['ann']);
    await scene.run();
    await scene.shop.hold(false);
    await scene.runDaily(5);
    await scene.declare({});
    await expectWait(scene);
  });
});

describe('a request stays open if the people may be where it no longer looks', () => {
  test('in an earlier attribute, until that is the subject again', async () => {
    const scene = await ErasureScene.with({ mode: EnforcementMode.REPORT_ONLY });
    scene.table('carts').put({ gift: { buyer: S(id('zed')) } });
    scene.submit(['ann']);
    await scene.run();
    await scene.declare({ tableSubjects: { user: 'buyer' } });
    await scene.runDaily(9);
    expect([scene.status()[0], scene.status()[3], scene.alarms]).toEqual([
      'open',
      'table present 1/0/1',
      ['erasure-target-changed'],
    ]);
    await scene.declare({});
    await scene.runDaily(2);
    expect(scene.status()).toEqual(['complete', ...each('erased 1/1/0')]);
  });

  test('but not after an attribute was corrected in which nobody was found', async () => {
    const scene = await ErasureScene.with({ tableSubjects: { user: 'userId' } });
    scene.submit(['ann']);
    await scene.run();
    await scene.declare({});
    await scene.runDaily(8);
    expect(scene.status()).toEqual(['complete', ...each('erased 1/1/0')]);
  });

  test('in the folder of a group that was created again, whose records have gone with it', async () => {
    const scene = await ErasureScene.with({ mode: EnforcementMode.REPORT_ONLY });
    scene.submit(['ann']);
    await scene.run();
    await scene.store.call('DeleteFeatureGroup', { FeatureGroupName: 'sessions' });
    scene.clock.advance(3_600_000);
    const { properties } = scene.resources.find(({ type }) => type === 'AWS::SageMaker::FeatureGroup')!;
    await scene.store.call('CreateFeatureGroup', properties);
    await scene.declare({});
    await scene.runDaily(10);
    expect(scene.status().slice(0, 3)).toEqual(['open', 'online erased 1/0/0', 'offline present 1/0/1']);
  });

  test('in a target that was removed before late data had had its time', async () => {
    const scene = await ErasureScene.with();
    scene.submit(['ann']);
    await scene.run();
    await scene.declare({ groupSubjects: null });
    await scene.runDaily(9);
    expect([scene.status().slice(0, 2), scene.alarms]).toEqual([
      ['open', 'table erased 1/1/0'],
      ['erasure-target-removed', 'erasure-target-removed'],
    ]);
  });

  test('in a target that could never be read, and was then removed', async () => {
    const scene = await ErasureScene.with();
    scene.denied.add('DescribeTable');
    scene.submit(['ann']);
    await scene.run();
    await scene.declare({ tableSubjects: null });
    await scene.runDaily(1, 9);
    expect([scene.status(), scene.alarms]).toEqual([
      ['open', 'online erased 1/1/0', 'offline erased 1/1/0', 'table not-checked 0/0/0'],
      ['erasure-target-removed'],
    ]);
  });

  test('but not in one that was removed afterwards', async () => {
    const scene = await ErasureScene.with();
    scene.submit(['ann']);
    await scene.runDaily(2, 0);
    await scene.declare({ tableSubjects: null });
    await scene.runDaily(7);
    expect(scene.status()).toEqual(['complete', ...each('erased 1/1/0')]);
  });
});

test('open requests raise the alarm when no target has subjects any more, until they are deleted', async () => {
  const scene = await ErasureScene.with({ days: 30 });
  const key = scene.submit(['ann']);
  await scene.runDaily(5, 0);
  await scene.declare({ days: 30, groupSubjects: null, tableSubjects: null });
  const findings = () => scene.runtime.metric('Findings').filter(Boolean).length;
  await scene.runDaily(1);
  expect([scene.takeMessages(), findings()]).toMatchObject([
    [{ body: expect.stringContaining('[erasure-no-subjects]') }],
    1,
  ]);
  scene.workBucket.delete(key);
  await scene.runDaily(1);
  expect([findings(), scene.runtime.denied]).toEqual([1, []]);
});

test.each(['lost', 'damaged'])('a request keeps its receipt and its counts if the ledger is %s', async (how) => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.runDaily(2, 0);
  spoil(scene, 'erasure/ledger.json', how);
  await scene.runDaily(7);
  expect([scene.receipts().length, scene.status()]).toEqual([1, ['complete', ...each('erased 1/1/0')]]);
});

test('the same if the ledger is lost during its first run', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  scene.runtime.beforeCall = ({ operation }) =>
    operation === 'DeleteRecord' && spoil(scene, 'erasure/ledger.json', 'lost');
  await scene.run();
  scene.runtime.beforeCall = undefined;
  await scene.runDaily(1, 9);
  expect([scene.receipts().length, scene.status()]).toEqual([1, ['complete', ...each('erased 1/1/0')]]);
});

test('a receipt is written again only when it has news', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.runDaily(2, 0);
  const [quiet] = scene.receipts();
  await scene.runDaily(3);
  expect([scene.receipts(), (await scene.command('report', '--erasure', 'DSAR-1')).code]).toEqual([[quiet], 2]);
  await scene.shop.write('ann', ['offline']);
  await scene.runDaily(1);
  expect(scene.status()[2]).toBe('offline watched 2/2/0');
});

test('a receipt says so if the counts were lost', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.run();
  spoil(scene, 'state/erase/', 'lost');
  await scene.runDaily(12);
  const [{ status, foundNowhere, stores }] = scene.receipts() as [any];
  expect([status, foundNowhere, stores.map((one: any) => one.mayBeMore)]).toEqual([
    'complete',
    undefined,
    [true, true, true],
  ]);
});

test("one request's doubts don't keep another open", async () => {
  const scene = await ErasureScene.with({ tableSubjects: { user: 'user_id', seller: 'seller' } });
  scene.table('carts').put({ shared: { user_id: { SS: [id('cyd'), id('dee')] } }, seven: { user_id: { N: '7' } } });
  scene.submit(['ann']);
  scene.submit(['cyd'], 'IN-SET');
  scene.submit([], 'ZEROS', { identifiers: ['007'] });
  scene.submit(['eve'], 'UNSEEN', { subject: 'seller' });
  await scene.runDaily(9, 0);
  const endOf = (reference: string) =>
    scene
      .receipts(reference)[0]!
      .stores.at(-1)!
      .findings.map(({ rule }) => rule);
  expect([scene.status()[0], ...['IN-SET', 'ZEROS', 'UNSEEN'].map(endOf), scene.table('carts').items.size]).toEqual([
    'complete',
    ['erasure-items-in-doubt'],
    ['erasure-items-in-doubt'],
    ['erasure-attribute-unseen'],
    3,
  ]);
});

test.each([{ ids: [id('ann')] }, { identifiers: `${id('bob')}, ${id('ann')}` }, { identifiers: [{ id: id('ann') }] }])(
  'a reference is not kept if it holds an identifier from %j',
  async (members) => {
    const scene = await ErasureScene.with();
    const request = { formatVersion: 1, reference: `erase ${id('ann')}`, subject: 'user', ...members };
    scene.workBucket.put('erasure/requests/a.json', JSON.stringify(request));
    await scene.run();
    expect([scene.alarms, scene.visibleText.includes(PERSON)]).toEqual([['erasure-request-refused'], false]);
  },
);
