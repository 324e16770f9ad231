import { EnforcementMode } from '../../lib';
import { DAY } from '../enforcer/account';
import { Scene, type Declared } from '../enforcer/scene';

// What format 1 stores for a target whose limit was shortened from 90 to 30 days. Change nothing in it.
const STORED = {
  formatVersion: 1,
  lastRunId: '20270101T000000000Z-10a6a8e2',
  history: {
    identity: '1798761600000',
    enforced: { seconds: 7_776_000, basis: '[null,false]' },
    announced: { limit: { seconds: 2_592_000, basis: '[null,false]' }, at: 1_798_761_600_000 },
    lastScan: { limit: { seconds: 2_592_000, basis: '[null,false]' }, at: 1_798_761_600_000, needsRescan: true },
  },
};

test("an upgrade keeps an enforcer's limit in force and its waiting period", async () => {
  const scene = await Scene.with();
  const { physicalId } = scene.resources.find(({ type }) => type === 'AWS::S3::Bucket')!;
  scene.s3.bucket(physicalId).put('state/online/sessions.json', JSON.stringify(STORED));
  await scene.write('over-90', 100);
  await scene.write('over-30', 40);

  await scene.runAfter(1);
  expect(await scene.ids()).toEqual(['over-30']);
  scene.clock.advance(2 * DAY);
  await scene.run();
  expect(await scene.ids()).toEqual([]);
});

test.each<[string, Declared[], string[]]>([
  ['changes nothing', [{ days: { sessions: 90 } }], []],
  [
    'has REPORT_ONLY, which the next deployment takes back',
    [{ mode: EnforcementMode.REPORT_ONLY }, { days: { sessions: 90 } }],
    ['old'],
  ],
  ['leaves the target out, which the next deployment adds', [{ targets: [] }, { days: { sessions: 90 } }], ['old']],
  ['has a longer limit, which may follow a still longer one', [{ days: { sessions: 95 } }], ['old']],
])('the limit in force is kept, or waits again, after an upgrade that %s', async (_, [upgrade, ...later], left) => {
  const scene = await Scene.with(upgrade);
  const { physicalId } = scene.resources.find(({ type }) => type === 'AWS::S3::Bucket')!;
  const history = { ...STORED.history, announced: undefined };
  scene.s3.bucket(physicalId).put('state/online/sessions.json', JSON.stringify({ ...STORED, history }));
  await scene.write('old', 100);
  for (const declared of later) await scene.declare(declared);

  await scene.runAfter(0.5);
  expect(await scene.ids()).toEqual(left);
  await scene.runAfter(3.1);
  expect(await scene.ids()).toEqual([]);
});
