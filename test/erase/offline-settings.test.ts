import { erasureFor } from '../../lib/operations/erase/work-for';
import { STORES } from '../operations/offline-scene';
import { awsError } from '../support/in-process';
import { filesScene, icebergFilesScene } from './scene';

// What the settings of a group, its bucket and its table mean for an erasure.

type Scene = ReturnType<typeof filesScene>;

async function inspect({ clients, clock }: Scene) {
  const work = erasureFor(clients as any, { store: 'offline', name: 'g', attributes: ['user_id'] }, {} as any);
  const { findings, obstacles, ...inspection } = await work.inspect({ clock });
  const rulesOf = (all: typeof findings = []) => all.map(({ rule }) => rule);
  return { ...inspection, findings: rulesOf(findings), obstacles: rulesOf(obstacles), text: obstacles?.[0]?.text };
}

const deny = ({ s3 }: Scene, wanted: string) =>
  (s3.beforeCall = (operation) => operation === wanted && Promise.reject(awsError('AccessDenied', 403)));

test('a group with no offline store has nothing to check', async () => {
  const scene = filesScene();
  delete scene.group.OfflineStoreConfig;
  expect(await inspect(scene)).toMatchObject({ isAbsent: true, findings: [], copies: [], lagSeconds: 0 });
});

test.each<[string, (group: any) => unknown]>([
  ['group', (group) => (group.FeatureGroupName = 'other')],
  ['known format', (group) => (group.OfflineStoreConfig.TableFormat = 'Other')],
])('with no %s, it is not a pass', async (_, change) => {
  const scene = filesScene();
  change(scene.group);
  expect(await scene.erase(['ann'])).toMatchObject({ isClean: false, rules: ['offline-store-not-found'] });
});

test("late rows take an hour, and with an online store also the days of AWS's expiry", async () => {
  const scene = filesScene();
  const alone = await inspect(scene);
  scene.group.OnlineStoreConfig = { EnableOnlineStore: true };
  expect([alone.lagSeconds, (await inspect(scene)).lagSeconds]).toEqual([3_600, 3_600 + 7 * 86_400]);
});

test.each<[string, (scene: Scene) => unknown]>([
  ['replication rules that cannot be read', (scene) => deny(scene, 'GetBucketReplication')],
  ['folders beside it that cannot be listed', (scene) => deny(scene, 'ListObjectVersions')],
  ["an earlier group's history", ({ bucket }) => bucket.put(`${STORES}g-1600000000/data/a.parquet`, 'rows')],
])('%s may be a copy, and is no obstacle', async (_, prepare) => {
  const scene = filesScene();
  prepare(scene);
  expect(await inspect(scene)).toMatchObject({ copies: [expect.any(String)], obstacles: [], findings: [] });
});

describe('for Iceberg', () => {
  test("the manifests' bounds are out of reach, and a lifecycle rule is no obstacle", async () => {
    const lifecycle = [{ Status: 'Enabled' as const, Expiration: { Days: 400 } }];
    expect(await inspect(icebergFilesScene({ lifecycle }))).toMatchObject({
      copies: [expect.stringContaining('smallest and largest value')],
      obstacles: [],
    });
  });

  test('a tag or a branch is one', async () => {
    const scene = icebergFilesScene();
    scene.append('2027-03-01', 'ann');
    const key = scene.bucket.keys().findLast((one) => one.endsWith('.metadata.json'))!;
    const metadata = JSON.parse(String(scene.bucket.current(key)!.body));
    scene.bucket.put(key, JSON.stringify({ ...metadata, refs: { main: {}, audit: {} } }));
    expect(await inspect(scene)).toMatchObject({
      obstacles: ['offline-snapshot-references'],
      text: expect.stringMatching(/\b1 /),
    });
  });
});
