import { aws_kms as kms, aws_s3 as s3 } from 'aws-cdk-lib';
import { EnforcementMode, TableFormat, Ttl, TtlEnforcer } from '../../lib';
import { glueKey } from '../operations/offline-scene';
import { runCommand } from '../support/command';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { addGroup, newStack } from '../support/stacks';
import { DAY } from './account';
import { rulesOf, Scene, SECRET } from './scene';

function stackWith(tableFormat: TableFormat, days: number, mode: EnforcementMode) {
  const stack = newStack();
  const bucket = new s3.Bucket(stack, 'Lake', { bucketName: 'lake', versioned: tableFormat === TableFormat.GLUE });
  const encryptionKey = kms.Key.fromKeyArn(stack, 'Key', 'arn:aws:kms:us-east-1:123456789012:key/1');
  const offlineStore = { bucket, prefix: 'history', tableFormat, encryptionKey, ttl: Ttl.days(days) };
  new TtlEnforcer(stack, 'Enforcer', { mode }).addFeatureGroup(
    addGroup(stack, { featureGroupName: 'sessions', offlineStore }),
  );
  return stack;
}

/** A group with 90 days of offline TTL, and one row each of 200, 80 and 10 days. */
async function setUp(format: TableFormat, mode = EnforcementMode.ENFORCE, isBuilt = false) {
  const scene = new Scene({ isBuilt });
  const { athena } = scene;
  const deploy = (days: number) => scene.deploy(stackWith(format, days, mode));
  await deploy(90);

  const { OfflineStoreConfig: config }: any = await scene.store.call('DescribeFeatureGroup', {
    FeatureGroupName: 'sessions',
  });
  const uri = config.S3StorageConfig.ResolvedOutputS3Uri.replace(/data$/, '');
  const bucket = scene.s3.bucket('lake');
  const table =
    format === TableFormat.ICEBERG ? new FakeIcebergTable(scene.clock, bucket, uri, 'event_time') : undefined;
  if (table) athena.tables.set(`sagemaker_featurestore.${config.DataCatalogConfig.TableName}`, table);
  const ages = [200, 80, 10];
  for (const age of ages) {
    const [eventTime, value] = [new Date(scene.clock.now() - age * DAY).toISOString(), `${SECRET}${age}.`];
    if (table) table.append({ eventTime, value });
    else bucket.put(glueKey(eventTime.slice(0, 13), value, uri.replace('s3://lake/', '')), value);
  }
  const bodies = () =>
    bucket
      .keys()
      .flatMap((key) => bucket.versionsOf(key).map(({ body }) => body))
      .join();
  return {
    scene,
    athena,
    deploy,
    append: () => table!.append({ eventTime: new Date(scene.clock.now()).toISOString(), value: 'new' }),
    /** The ages, at the start, of the rows whose bytes are in S3. */
    stored: () => ages.filter((age) => bodies().includes(`${SECRET}${age}.`)),
    offlineAfter: async (days: number) => (await scene.runAfter(days)).find(({ store }) => store === 'offline')!,
  };
}

test('the Glue format: a warning, the waiting period, and then the online store before the offline one', async () => {
  const { scene, stored, offlineAfter } = await setUp(TableFormat.GLUE, EnforcementMode.ENFORCE, true);
  await scene.write('old', 45);
  const first = await offlineAfter(0);
  expect(rulesOf(first)).toEqual(['deletions-start', 'offline-past-limit']);
  expect(stored()).toEqual([200, 80, 10]);

  let onlineIds: string[] | undefined;
  scene.s3.beforeCall = async (operation, { Bucket }) => {
    if (operation === 'DeleteObjects' && Bucket === 'lake') onlineIds = await scene.ids();
  };
  expect(await offlineAfter(4)).toMatchObject({ result: 'pass', figures: { deleted: 1, backlog: 0 } });
  expect([stored(), onlineIds]).toEqual([[80, 10], []]);
  expect(scene.runtime.denied).toEqual([]);
  expect(scene.visibleText).not.toContain(SECRET);
});

test('Iceberg: the bytes are gone by the time that the report gave', async () => {
  const { scene, athena, stored, offlineAfter, append } = await setUp(TableFormat.ICEBERG);
  await offlineAfter(0);
  expect(athena.statements).toEqual([]);

  const deleting = await offlineAfter(4);
  expect(rulesOf(deleting)).toEqual(['offline-past-worst-case']);
  expect(deleting.worstCase?.seconds).toBe((100 * DAY) / 1_000 + 7_200);
  append();
  const daysLeft = (Date.parse(deleting.figures!.oldestGoneBy!) - scene.clock.now()) / DAY;
  expect(await offlineAfter(daysLeft)).toMatchObject({ result: 'pass', figures: { backlog: 0 } });
  expect(stored()).toEqual([80, 10]);
  expect(scene.runtime.denied).toEqual([]);
  expect(scene.visibleText).not.toContain(SECRET);
});

test('a shorter limit waits, and the earlier one applies until then', async () => {
  const { deploy, stored, offlineAfter } = await setUp(TableFormat.GLUE);
  await offlineAfter(0);
  await offlineAfter(4);
  await deploy(1);
  expect(await offlineAfter(7)).toMatchObject({
    enforcedLimitSeconds: (90 * DAY) / 1_000,
    figures: { deleted: 1, backlog: 1 },
  });
  expect(stored()).toEqual([10]);
  await offlineAfter(4);
  expect(stored()).toEqual([]);
});

test('a sweep says that the limit is waiting, and no report advises one', async () => {
  const { scene, offlineAfter } = await setUp(TableFormat.GLUE);
  const args = ['sweep', 'sessions', '--offline', '--older-than', '90d', '--delete', '--yes'];
  const sweep = async () => (await runCommand(scene.clock, [scene], args)).stdout;
  expect(JSON.stringify(await offlineAfter(0))).not.toContain('sweep');
  expect(await sweep()).toMatch(/limit of 90 days .* not in force yet.* does not wait/);
  await offlineAfter(4);
  expect(await sweep()).not.toContain('does not wait');
});

test.each([TableFormat.GLUE, TableFormat.ICEBERG])(
  'REPORT_ONLY counts the %s format with read rights',
  async (format) => {
    const { scene, athena, stored, offlineAfter } = await setUp(format, EnforcementMode.REPORT_ONLY);
    await offlineAfter(0);
    const report = await offlineAfter(4);
    expect(rulesOf(report)).toEqual(['offline-past-limit']);
    expect(report).toMatchObject({ result: 'finding', figures: { backlog: 1 }, worstCase: { seconds: null } });
    expect([stored(), athena.statements, scene.runtime.denied]).toEqual([[200, 80, 10], [], []]);
  },
);

test('a statement that is running when a deployment begins is cancelled, and deletes nothing', async () => {
  const { scene, athena, stored, offlineAfter } = await setUp(TableFormat.ICEBERG);
  await offlineAfter(0);
  athena.statementMs = 10 * 60_000;
  scene.runtime.beforeCall = ({ input }) => {
    if (input.QueryString?.startsWith('DELETE')) scene.stackStatus = 'UPDATE_IN_PROGRESS';
  };
  expect(rulesOf(await offlineAfter(4))).toContain('run-stopped');
  expect(athena.queries.at(-1)!.status).toEqual({ State: 'CANCELLED' });
  expect(stored()).toEqual([200, 80, 10]);
});
