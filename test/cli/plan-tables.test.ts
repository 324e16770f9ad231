import { aws_dynamodb as dynamodb, RemovalPolicy, Stack, type App } from 'aws-cdk-lib';
import { TableWithTtl } from '../../lib';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { ServiceError } from '../../lib/testing';
import { ACCOUNT } from '../support/account';
import { deploy, loseNonAscii, plan } from './apps';
import { eachWorld, type World } from './world';
import { withClockAhead } from './wrong-clock';

let world: World;
eachWorld((next) => (world = next));

const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
const on = (AttributeName: string) => ({ AttributeName, Enabled: true });
const off = (AttributeName?: string) => ({ AttributeName, Enabled: false });

function tableOf(Table: any) {
  return (ttl: object | undefined, props: object = {}) =>
    (stack: Stack) => {
      const table = new Table(stack, 'Carts', { tableName: 'carts', partitionKey, ...props });
      if (ttl) table.node.defaultChild.addPropertyOverride('TimeToLiveSpecification', ttl);
    };
}

describe.each(['Table', 'TableV2'] as const)('a %s', (name) => {
  const carts = tableOf(dynamodb[name]);

  test.each<[object | undefined, object | undefined, string, RegExp]>([
    [on('ttl'), on('ttl'), 'unchanged', /^$/],
    [undefined, on('ttl'), 'in-place', /already in the past are deleted/],
    [on('ttl'), off('ttl'), 'in-place', /turned off/],
    [off('ttl'), on('expires'), 'in-place', /turned on "expires"/],
    [off('ttl'), undefined, 'unchanged', /^$/],
    [
      on('ttl'),
      on('expires'),
      'blocked',
      /"ttl" and timeToLiveEnabled: false, wait an hour, and then deploy the new name/,
    ],
    [on('ttl'), off('expires'), 'blocked', /changes from "ttl" to "expires"/],
    [on('ttl'), off(), 'blocked', /needs its name/],
    [on('ttl'), undefined, 'blocked', /"ttl" is dropped.*timeToLiveEnabled: false/],
  ])('from %j to %j is %s', async (before, after, verdict, said) => {
    await deploy(world, carts(before));
    expect((await plan(world, carts(after))).only).toMatchObject({
      kind: 'table',
      name: 'carts',
      verdict,
      said: expect.stringMatching(said),
    });
  });
});

const carts = tableOf(dynamodb.TableV2);

test("the steps that rename a TableWithTtl's attribute each pass", async () => {
  const build = (timeToLiveAttribute: string, timeToLiveEnabled: boolean) => (stack: Stack) =>
    new TableWithTtl(stack, 'Carts', { partitionKey, timeToLiveAttribute, timeToLiveEnabled });
  await deploy(world, build('ttl', true));
  expect((await plan(world, build('expires', true))).only.verdict).toBe('blocked');
  expect((await plan(world, build('ttl', false))).only.verdict).toBe('in-place');
  await deploy(world, build('ttl', false));
  expect((await plan(world, build('expires', true))).only.verdict).toBe('in-place');
});

test('turning TTL on exits with 2 unless the table is seen to be empty', async () => {
  await deploy(world, carts(undefined));
  expect((await plan(world, carts(on('created_at')))).code).toBe(0);
  world.account.denied.add('Scan');
  expect((await world.run(['plan'])).code).toBe(2);
  world.account.denied.clear();
  // DescribeTable's count is hours old.
  world.account.table('carts').fill(1).description.ItemCount = 0;
  const { code, only } = await plan(world, carts(on('created_at')));
  expect([code, only.rules]).toEqual([2, ['table-ttl-enabled']]);
  expect(only.said).toMatch(/EVERY item.*may be meant to stay.*--where ATTRIBUTE=VALUE/);
  expect((await world.run(['plan', '--allow', 'table-ttl-enabled:Shop/Carts'])).code).toBe(0);
});

test('turning TTL off for a table with items passes', async () => {
  await deploy(world, carts(on('ttl')));
  world.account.table('carts').fill(1);
  expect((await plan(world, carts(off('ttl')))).code).toBe(0);
});

describe('a replica', () => {
  const env = { account: ACCOUNT, region: 'us-east-1' };
  const v2 = (regions: string[]) => (_: Stack, app: App) =>
    new dynamodb.TableV2(new Stack(app, 'Data', { env }), 'Carts', {
      partitionKey,
      replicas: regions.map((region) => ({ region })),
    });
  const classic =
    (replicationRegions: string[], replicaRemovalPolicy = RemovalPolicy.DESTROY) =>
    (_: Stack, app: App) => {
      const stack = new Stack(app, 'Data', { env });
      stack.node.setContext('@aws-cdk/aws-dynamodb:retainTableReplica', true);
      new dynamodb.Table(stack, 'Carts', { partitionKey, replicationRegions, replicaRemovalPolicy });
    };

  test.each([
    ['TableV2', v2],
    ['Table', classic],
  ])('that leaves a %s exits with 2, and one that is added or moved in the list does not', async (_, build) => {
    await deploy(world, build(['eu-west-1', 'us-west-2']));
    expect((await plan(world, build(['us-west-2', 'eu-west-1', 'eu-north-1']))).code).toBe(0);
    expect(await plan(world, build(['us-west-2']))).toMatchObject({
      code: 2,
      only: {
        rules: expect.arrayContaining(['replica-removed']),
        said: expect.stringMatching(/"eu-west-1" is DELETED/),
      },
    });
  });

  test('that is retained is not deleted', async () => {
    await deploy(world, classic(['eu-west-1', 'us-west-2'], RemovalPolicy.RETAIN));
    expect((await plan(world, classic(['us-west-2'], RemovalPolicy.RETAIN))).code).toBe(0);
  });
});

test('a new table is created', async () => {
  const { only } = await plan(world, carts(on('ttl'), { tableName: undefined }));
  expect(only).toMatchObject({ verdict: 'create', declaredTtl: { attribute: 'ttl' } });
});

test('a change within the hour after another is blocked', async () => {
  await deploy(world, carts(off('ttl')));
  world.account.table('carts').ttl = { TimeToLiveStatus: 'DISABLING', AttributeName: 'ttl' };
  expect((await plan(world, carts(on('expires')))).only).toMatchObject({
    verdict: 'blocked',
    said: expect.stringMatching(/hour/),
  });
});

test('TTL that was turned off by hand is drift, and so is a deleted table', async () => {
  await deploy(world, carts(on('ttl')));
  world.account.table('carts').ttl = { TimeToLiveStatus: 'DISABLED' };
  expect((await plan(world, carts(on('ttl')))).only.verdict).toBe('drifted');
  expect((await plan(world, carts(off('ttl')))).only.verdict).toBe('unknown');
  world.account.tables.clear();
  expect((await plan(world, carts(on('ttl')))).only.said).toMatch(/deleted outside the stack/);
});

test('another type of key blocks a named table, and replaces one whose name is generated', async () => {
  const edit = { partitionKey: { name: 'id', type: dynamodb.AttributeType.NUMBER } };
  await deploy(world, carts(on('ttl')));
  expect((await plan(world, carts(on('ttl'), edit))).only.verdict).toBe('blocked');
  await deploy(world, carts(on('ttl'), { tableName: undefined }));
  expect((await plan(world, carts(on('ttl'), { tableName: undefined }))).only.verdict).toBe('unchanged');
  const generated = world.account.stacks.find('Shop').resources[0].PhysicalResourceId;
  expect((await plan(world, carts(on('ttl'), { tableName: generated }))).only.verdict).toBe('blocked');
  const { only } = await plan(
    world,
    carts(on('ttl'), { ...edit, tableName: undefined, removalPolicy: RemovalPolicy.DESTROY }),
  );
  expect(only).toMatchObject({ verdict: 'replace', said: expect.stringMatching(/DELETED with all of its items/) });
});

test('a rename, a removal and other edits are told apart', async () => {
  await deploy(world, carts(on('ttl')));
  expect((await plan(world, carts(on('ttl'), { tableName: 'baskets' }))).only.said).toMatch(/carts is left behind/);
  expect((await plan(world, () => {})).only.verdict).toBe('remove');
  const { only } = await plan(world, carts(on('ttl'), { dynamoStream: dynamodb.StreamViewType.OLD_IMAGE }));
  expect(only).toMatchObject({
    verdict: 'in-place',
    said: expect.stringMatching(/doesn't check.*StreamSpecification/),
  });
});

test('a Table that becomes a TableV2 is blocked', async () => {
  await deploy(world, tableOf(dynamodb.Table)(on('ttl')));
  expect((await plan(world, carts(on('ttl')))).only).toMatchObject({
    verdict: 'blocked',
    said: expect.stringMatching(/type changes/),
  });
});

test('a table outside any stack needs an import, with its own keys', async () => {
  await deploy(world, carts(on('ttl')));
  world.account.stacks.clear();
  expect((await plan(world, carts(on('ttl')))).only).toMatchObject({ verdict: 'unchanged', needsImport: true });
  expect((await plan(world, carts(on('ttl'), { partitionKey: { ...partitionKey, name: 'key' } }))).only.verdict).toBe(
    'blocked',
  );
});

describe('a local index', () => {
  const indexed = (name: string, tableName?: string, type = dynamodb.AttributeType.STRING) =>
    carts(on('ttl'), {
      tableName,
      sortKey: { name: 'at', type: dynamodb.AttributeType.STRING },
      localSecondaryIndexes: [{ indexName: 'local', sortKey: { name, type } }],
    });

  test.each([
    [undefined, 'replace'],
    ['carts', 'blocked'],
  ])('that is edited, in the table named %s, gives %s', async (tableName, verdict) => {
    await deploy(world, indexed('city', tableName));
    expect((await plan(world, indexed('town', tableName))).only).toMatchObject({
      verdict,
      said: expect.stringMatching(/LocalSecondaryIndexes changes/),
    });
  });
});

describe('an index', () => {
  const key = (name: string, type = dynamodb.AttributeType.STRING) => ({ name, type });
  const NUMBER = dynamodb.AttributeType.NUMBER;
  const index = (indexName: string, more: object = {}) => ({ indexName, partitionKey: key('city'), ...more });
  const global = (...globalSecondaryIndexes: object[]) => ({ globalSecondaryIndexes });
  const local = (sortKey: object) => ({ sortKey: key('at'), localSecondaryIndexes: [{ indexName: 'local', sortKey }] });
  const including = (...nonKeyAttributes: string[]) => index('one', { projectionType: 'INCLUDE', nonKeyAttributes });
  const one = global(index('one'));
  const retyped = global(index('one', { partitionKey: key('city', NUMBER) }));

  test.each<[string, object, object, string, string]>([
    ['with a retyped global key', one, retyped, 'blocked', 'create-only-changed'],
    [
      'with a retyped key and no table name',
      { ...one, tableName: undefined },
      { ...retyped, tableName: undefined },
      'replace',
      'resource-replaced',
    ],
    ['with a retyped local key', local(key('city')), local(key('city', NUMBER)), 'blocked', 'create-only-changed'],
    ['with another key', one, global(index('one', { partitionKey: key('town') })), 'blocked', 'index-changed'],
    ['with another projection', one, global(including('a')), 'blocked', 'index-changed'],
    [
      'with its projection reordered',
      global(including('a', 'b')),
      global(including('b', 'a')),
      'in-place',
      'other-properties-changed',
    ],
    ['that is renamed', one, global(index('two')), 'blocked', 'too-many-index-changes'],
    ['that is added with another', {}, global(index('one'), index('two')), 'blocked', 'too-many-index-changes'],
    ['that is added', {}, one, 'in-place', 'other-properties-changed'],
    ['that is deleted', one, {}, 'in-place', 'other-properties-changed'],
  ])('%s', async (_, before, after, verdict, rule) => {
    await deploy(world, carts(on('ttl'), before));
    const { only } = await plan(world, carts(on('ttl'), after));
    expect(only.verdict).toBe(verdict);
    expect(only.rules).toContain(rule);
  });
});

describe('a TTL change', () => {
  test.each<[string, number, object, object, string, string[]]>([
    ['UPDATE_COMPLETE', 59, off('ttl'), on('ttl'), 'unknown', ['table-recently-updated', 'table-ttl-enabled']],
    ['UPDATE_COMPLETE', 61, off('ttl'), on('ttl'), 'in-place', ['table-ttl-enabled']],
    ['UPDATE_COMPLETE', 1, on('ttl'), on('ttl'), 'unchanged', []],
    ['CREATE_COMPLETE', 5, on('ttl'), off('ttl'), 'blocked', ['table-ttl-too-soon', 'ttl-removed']],
    ['CREATE_COMPLETE', 5, off('ttl'), on('ttl'), 'in-place', ['table-ttl-enabled']],
  ])(
    'to a table that was %s %i minutes ago, from %j to %j, is %s',
    async (ResourceStatus, minutes, before, after, verdict, rules) => {
      await deploy(world, carts(before));
      const LastUpdatedTimestamp = new Date(Date.now() - minutes * 60_000).toISOString();
      Object.assign(world.account.stacks.find('Shop').resources[0], { ResourceStatus, LastUpdatedTimestamp });
      expect((await plan(world, carts(after))).only).toMatchObject({ verdict, rules });
    },
  );

  test("is timed by AWS's clock on a machine whose clock is ahead", async () => {
    await deploy(world, carts(on('ttl')));
    const created = { ResourceStatus: 'CREATE_COMPLETE', LastUpdatedTimestamp: new Date().toISOString() };
    Object.assign(world.account.stacks.find('Shop').resources[0], created);
    const { only } = await withClockAhead(1, () => plan(world, carts(off('ttl'))));
    expect(only.rules).toContain('table-ttl-too-soon');
  });

  test('warns about a rollback, and says that existing items need a backfill', async () => {
    await deploy(world, carts(off('ttl')));
    expect((await plan(world, carts(on('ttl')))).only.said).toMatch(/feature-ttl backfill carts --ttl 30d.*a rollback/);
    await deploy(world, carts(on('ttl')));
    expect((await plan(world, carts(off('ttl')))).only.said).toMatch(/a rollback in that hour would fail/);
  });
});

test('a table that is being created is one unknown row', async () => {
  const build = (stack: Stack) => {
    carts(on('ttl'))(stack);
    new dynamodb.TableV2(stack, 'Other', { partitionKey });
  };
  world.account.intercept = ({ operation }) => {
    if (operation === 'DescribeTimeToLive') throw new ServiceError('ValidationException', 'Table is in CREATING state');
  };
  const { code, entries } = await plan(world, build);
  expect([code, ...entries.map(({ rules }: any) => rules)]).toEqual([2, ['resource-busy'], ['resource-created']]);
});

describe('under throttling', () => {
  let now: number;
  beforeEach(() => {
    now = Date.now();
    jest.spyOn(SYSTEM_CLOCK, 'now').mockImplementation(() => now);
    jest.spyOn(SYSTEM_CLOCK, 'sleep').mockImplementation(async (ms) => void (now += ms));
  });
  afterEach(() => jest.restoreAllMocks());

  test('120 tables are read at the rate that DynamoDB allows', async () => {
    const build = (stack: Stack) =>
      Array.from({ length: 120 }, (_, index) => new dynamodb.Table(stack, `T${index}`, { partitionKey }));
    await deploy(world, build);
    const start = now;
    let answered = 0;
    world.account.intercept = ({ operation }) => {
      if (operation !== 'DescribeTimeToLive') return;
      if (answered >= 4 + (now - start) / 2_000) throw new ServiceError('ThrottlingException', 'Rate exceeded');
      answered++;
    };
    const { code, entries } = await plan(world, build);
    expect([code, entries.length]).toEqual([0, 120]);
    expect((now - start) / (116 * 2_000)).toBeCloseTo(1, 1);
  });

  test('a table that can never be read is unknown', async () => {
    world.account.intercept = ({ operation }) => {
      if (operation === 'DescribeTimeToLive') throw new ServiceError('ThrottlingException', 'Rate exceeded');
    };
    expect(await plan(world, carts(on('ttl')))).toMatchObject({ code: 2, only: { rules: ['table-throttled'] } });
  });
});

test('names outside ASCII, which the deployed template loses, are checked against the live table', async () => {
  const build = (keyName: string, attribute: string) =>
    carts(on(attribute), { partitionKey: { ...partitionKey, name: keyName } });
  await deploy(world, build('clé', 'durée'));
  loseNonAscii(world);
  expect((await plan(world, build('clé', 'durée'))).only.rules).toEqual([]);
  expect((await plan(world, build('clè', 'durée'))).only.rules).toEqual(['create-only-changed']);
  expect((await plan(world, build('clé', 'durèe'))).only.rules).toEqual(['table-ttl-attribute-changed']);
});
