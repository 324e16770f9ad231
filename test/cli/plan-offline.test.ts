import { aws_glue as glue, aws_s3 as s3, RemovalPolicy, type CfnResource, type Stack } from 'aws-cdk-lib';
import { deploy, FEATURES, plan, sessions } from './apps';
import { eachWorld, OFFLINE, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const dataCatalog = { database: 'ml', tableName: 'visits' };
const withTable =
  (props: object = {}, offlineStore: object = {}) =>
  (stack: Stack) =>
    sessions(stack, { offlineStore: { dataCatalog, ...offlineStore }, ...props });

describe("a new group's Glue table", () => {
  test('passes if Glue does not have it', async () => {
    expect(await plan(world, withTable())).toMatchObject({ code: 0, only: { rules: ['resource-created'] } });
  });

  test('blocks the group if it exists, unless the user manages it', async () => {
    world.account.athena.tables.set('ml.visits', { describe: () => ({}) } as any);
    expect((await plan(world, withTable())).only).toMatchObject({
      verdict: 'blocked',
      said: expect.stringMatching(/Glue table ml.visits already exists.*dataCatalog.tableName/),
    });
    expect((await plan(world, withTable({}, { disableGlueTableCreation: true }))).code).toBe(0);
  });

  test('blocks the group if the app also declares that table', async () => {
    const { only } = await plan(world, (stack) => {
      withTable()(stack);
      new glue.CfnTable(stack, 'Table', {
        catalogId: stack.account,
        databaseName: 'ml',
        tableInput: { name: 'visits' },
      });
    });
    expect(only.said).toMatch(/Shop\/Table also creates the Glue table ml.visits/);
  });

  test('blocks the group if only an older group can have its name', async () => {
    const { only } = await plan(world, (stack) =>
      (withTable()(stack).node.defaultChild as CfnResource).addPropertyOverride(
        'OfflineStoreConfig.DataCatalogConfig.TableName',
        'user-visits',
      ),
    );
    expect(only).toMatchObject({ verdict: 'blocked', rules: ['resource-created', 'glue-name-invalid'] });
  });

  test('without glue:GetTable is reported as not checked, and is compared with the live groups', async () => {
    world.account.denied.add('GetTable');
    expect(await plan(world, withTable())).toMatchObject({
      code: 0,
      only: { rules: ['resource-created', 'glue-table-not-checked'] },
    });
    expect((await world.run(['plan'])).stdout).toMatch(/ml.visits was not checked/);
    expect((await world.run(['plan', '--fail-on', 'glue-table-not-checked'])).code).toBe(2);

    const DataCatalogConfig = { Catalog: 'AwsDataCatalog', Database: 'ml', TableName: 'visits' };
    await world.createGroup('first', {
      ...OFFLINE,
      OfflineStoreConfig: { ...OFFLINE.OfflineStoreConfig, DataCatalogConfig },
    });
    expect((await plan(world, withTable())).only.said).toMatch(/ml.visits belongs to the group first/);
  });
});

describe('a deployed group with a named Glue table', () => {
  beforeEach(async () => {
    await deploy(world, withTable());
    world.account.athena.tables.set('ml.visits', { describe: () => ({}) } as any);
  });

  test('is unchanged', async () => {
    expect((await plan(world, withTable())).only.rules).toEqual([]);
  });

  test('can be renamed only with a new table name', async () => {
    expect((await plan(world, withTable({ featureGroupName: 'second' }))).only.verdict).toBe('blocked');
    const renamed = withTable({ featureGroupName: 'second' }, { dataCatalog: { ...dataCatalog, tableName: 'second' } });
    expect((await plan(world, renamed)).only.verdict).toBe('replace');
  });

  test.each([{ description: 'New' }, { features: FEATURES.slice(0, 2) }])(
    'is advised to get both names for %j',
    async (edit) => {
      expect((await plan(world, withTable(edit))).only.said).toMatch(
        /a new featureGroupName and dataCatalog.tableName/,
      );
    },
  );
});

test('deleting or replacing a group says that its offline history stays', async () => {
  const build = (featureGroupName: string) => (stack: Stack) =>
    sessions(stack, {
      featureGroupName,
      removalPolicy: RemovalPolicy.DESTROY,
      offlineStore: { bucket: s3.Bucket.fromBucketName(stack, 'Bucket', 'history') },
    });
  await deploy(world, build('sessions'));
  for (const next of [() => {}, build('visits')]) {
    expect((await plan(world, next)).only.said).toMatch(
      /DELETED with all of its online records. Its offline history stays in s3:\/\/history/,
    );
  }
});
