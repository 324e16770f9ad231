import { App, Aws, CfnParameter, Duration, Stack, type CfnResource } from 'aws-cdk-lib';
import { AttributeType, Table, TableEncryptionV2, TableV2 } from 'aws-cdk-lib/aws-dynamodb';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { enforcedTable } from '../../examples/docs/backfill-stacks';
import { EnforcementMode, TableItems, Ttl, TtlEnforcer } from '../../lib';
import { enforcementOf } from '../../lib/cdk/enforcement';
import { configIn } from '../../lib/core/enforcer-config';
import { Iam } from '../rehearsal/iam';
import { ACCOUNT, REGION } from '../rehearsal/types';
import { newStack, resourcesOf, templateOf } from '../support/stacks';
import { resolveResources } from './account';

const LIMIT = { ttl: Ttl.days(30), fromAttribute: 'at', items: TableItems.all() };
const PROPS = { partitionKey: { name: 'id', type: AttributeType.STRING }, timeToLiveAttribute: 'ttl' };
const arnOf = (name: string, region = REGION) => `arn:aws:dynamodb:${region}:${ACCOUNT}:table/${name}`;
const ENV = { account: ACCOUNT, region: REGION };

const enforcerIn = (stack: Stack, mode = EnforcementMode.ENFORCE) => new TtlEnforcer(stack, 'Enforcer', { mode });
const tableIn = (stack: Stack, props: object = {}, id = 'Carts') => new TableV2(stack, id, { ...PROPS, ...props });

/** The deployed targets, and what the role of the function for tables may do. */
async function deployed(stack: Stack, parameters = {}) {
  const resources = resolveResources(templateOf(stack), parameters);
  const iam = new Iam(false);
  await Promise.all(resources.map((one) => iam.types[one.type]?.create?.(one)));
  const role = resources.find(
    ({ type, logicalId }) => type === 'AWS::IAM::Role' && logicalId.startsWith('EnforcerTables'),
  )!;
  const definitions = resources.flatMap(({ properties }) => properties.DefinitionString ?? []);
  return {
    resources,
    targets: definitions.flatMap((text) => configIn(JSON.parse(text))?.targets ?? []),
    may: (action: string, arn = arnOf('carts'), context = {}) => iam.isAllowed(role.physicalId, action, arn, context),
  };
}

describe('permissions', () => {
  const naming = (...names: string[]) => ({ 'dynamodb:Attributes': names });

  test.each([Table, TableV2])('on a %p cover only its keys and the two attributes', async (type) => {
    const stack = newStack();
    const sortKey = { name: 'line', type: AttributeType.NUMBER };
    const table = new type(stack, 'Carts', { ...PROPS, tableName: 'carts', sortKey });
    enforcerIn(stack).addTable(table, LIMIT);

    const { may } = await deployed(stack);

    for (const action of ['dynamodb:Scan', 'dynamodb:GetItem', 'dynamodb:UpdateItem']) {
      expect(may(action, arnOf('carts'), naming('id', 'line', 'ttl', 'at'))).toBe(true);
      expect(may(action, arnOf('carts'), naming('id', 'email'))).toBe(false);
      expect(may(action, arnOf('carts'), { 'dynamodb:Select': 'ALL_ATTRIBUTES' })).toBe(false);
      expect(may(action, arnOf('carts'), { 'dynamodb:ReturnValues': 'ALL_NEW' })).toBe(false);
      expect([arnOf('other'), arnOf('carts/index/a')].some((arn) => may(action, arn))).toBe(false);
    }
    const others = ['PutItem', 'DeleteItem', 'Query', 'BatchWriteItem', 'UpdateTimeToLive', 'UpdateTable'];
    expect(others.filter((action) => may(`dynamodb:${action}`))).toEqual([]);
    expect(enforcementOf(table.node.defaultChild!, 'table')?.mode).toBe('ENFORCE');
  });

  test('in REPORT_ONLY mode allow no write', async () => {
    const stack = newStack();
    enforcerIn(stack, EnforcementMode.REPORT_ONLY).addTable(tableIn(stack, { tableName: 'carts' }), LIMIT);

    expect(
      JSON.stringify(templateOf(stack))
        .match(/dynamodb:(?!Attributes|Select|ReturnValues)\w+/g)!
        .sort(),
    ).toEqual(
      ['DescribeContinuousBackups', 'DescribeTable', 'DescribeTimeToLive', 'ListTagsOfResource', 'Scan'].map(
        (name) => `dynamodb:${name}`,
      ),
    );
  });

  test("keep an attribute's name as text", async () => {
    const stack = newStack();
    enforcerIn(stack).addTable(tableIn(stack), { ...LIMIT, fromAttribute: '${aws:userid}"' });

    expect(JSON.stringify(resourcesOf(templateOf(stack), 'AWS::IAM::Policy'))).toContain('"${$}{aws:userid}\\""');
    expect((await deployed(stack)).targets[0].fromAttribute).toBe('${aws:userid}"');
  });

  test("cover the selection's attributes and the signatures, which the Scan names", async () => {
    const stack = newStack();
    const items = TableItems.anyOf(TableItems.withValue('type', 'a'), TableItems.withPrefix('sk', 'b'));
    enforcerIn(stack).addTable(tableIn(stack, { tableName: 'carts' }), { ...LIMIT, items });

    const { may } = await deployed(stack);

    const names = [['type', 'sk', '*amzn-ddb-map-sig*', 'aws_dbe_foot'], ['email'], ['x-amzn-ddb-map-sig-x']];
    expect(names.map((one) => may('dynamodb:Scan', arnOf('carts'), naming(...one)))).toEqual([true, false, false]);
  });

  test.each([
    [{}, { fromAttribute: '更新日時' }],
    [{}, { items: TableItems.withValue('тип', 'сессия') }],
    [{ timeToLiveAttribute: '有効期限' }, {}],
    [{ partitionKey: { name: '🔑', type: AttributeType.STRING } }, {}],
  ])('hold only characters that IAM accepts (%#)', async (props, options) => {
    const stack = newStack();
    enforcerIn(stack).addTable(tableIn(stack, { tableName: 'carts', ...props }), { ...LIMIT, ...options });

    const { may } = await deployed(stack);

    expect(JSON.stringify(resourcesOf(templateOf(stack), 'AWS::IAM::Policy'))).toMatch(/^[ -\u00ff]*$/);
    expect(may('dynamodb:UpdateItem', arnOf('carts'), naming('更新日時', 'тип', '有効期限', '🔑'))).toBe(true);
    expect(may('dynamodb:Scan', arnOf('carts'), { 'dynamodb:Select': 'ALL_ATTRIBUTES' })).toBe(false);
  });

  test('for 100 tables, each with its own attributes and key, fit in IAM and in 40 resources', async () => {
    const stack = newStack({ env: ENV });
    const enforcer = enforcerIn(stack);
    const keyArn = (index: number) => `arn:aws:kms:${REGION}:${ACCOUNT}:key/${String(index).padStart(36, '0')}`;
    for (let index = 0; index < 100; index++) {
      const encryption = TableEncryptionV2.customerManagedKey(Key.fromKeyArn(stack, `Key${index}`, keyArn(index)));
      const props = { encryption, tableName: `${'t'.repeat(50)}${index}`, timeToLiveAttribute: `expires_at_${index}` };
      enforcer.addTable(tableIn(stack, props, `Table${index}`), { ...LIMIT, fromAttribute: `updated_at_${index}` });
    }

    const { may, resources } = await deployed(stack);

    expect(resources.length - 100).toBeLessThanOrEqual(40);
    expect(may('dynamodb:UpdateItem', arnOf(`${'t'.repeat(50)}99`))).toBe(true);
    expect(may('kms:Decrypt', keyArn(99), { 'kms:ViaService': `dynamodb.${REGION}.amazonaws.com` })).toBe(true);
    expect(may('kms:Decrypt', keyArn(99))).toBe(false);
  });
});

test('the limit and the attribute may be parameters', async () => {
  const stack = newStack();
  const ttl = Ttl.days(new CfnParameter(stack, 'Days', { type: 'Number' }).valueAsNumber);
  const fromAttribute = new CfnParameter(stack, 'From').valueAsString;
  enforcerIn(stack).addTable(tableIn(stack, { tableName: 'carts' }), { ...LIMIT, ttl, fromAttribute, convert: true });

  const { targets, may } = await deployed(stack, { Days: '7', From: 'at' });

  expect(targets).toMatchObject([
    { name: 'carts', ttl: { Unit: 'Days', Value: '7' }, fromAttribute: 'at', convert: true },
  ]);
  expect(may('dynamodb:Scan', arnOf('carts'), { 'dynamodb:Attributes': ['at'] })).toBe(true);
});

describe('the selection', () => {
  const [carts, tokens] = [TableItems.withPrefix('id', 'CART#'), TableItems.withValue('type', '"${a}"')];

  async function deployedItems(items: TableItems | undefined, mode?: EnforcementMode) {
    const stack = newStack();
    enforcerIn(stack, mode).addTable(tableIn(stack), { ...LIMIT, items });
    return (await deployed(stack)).targets[0].items;
  }

  test('is deployed flat, sorted and without repeats', async () => {
    const expected = [
      { attribute: 'id', prefix: 'CART#' },
      { attribute: 'type', value: '"${a}"' },
    ];

    expect(await deployedItems(TableItems.anyOf(tokens, TableItems.anyOf(carts, tokens)))).toEqual(expected);
    expect(await deployedItems(TableItems.anyOf(carts, TableItems.all()))).toBe('all');
    expect([carts.isAll, TableItems.anyOf(carts, TableItems.all()).isAll]).toEqual([false, true]);
  });

  test('may come from another copy of the package', async () => {
    let other: typeof TableItems;
    jest.isolateModules(() => (other = jest.requireActual('../../lib/enforcer/table-items').TableItems));

    expect(other!).not.toBe(TableItems);
    expect(await deployedItems(TableItems.anyOf(other!.withPrefix('id', 'CART#'), carts))).toHaveLength(1);
  });

  test('is needed only in ENFORCE mode', async () => {
    expect(await deployedItems(undefined, EnforcementMode.REPORT_ONLY)).toBeUndefined();
    await expect(deployedItems(undefined)).rejects.toThrow(/meant to stay. Add items: TableItems.withPrefix/);
  });

  test.each<[() => unknown, RegExp]>([
    [() => TableItems.withPrefix('id', ''), /prefix is empty/],
    [() => TableItems.withValue(' ', 'a'), /attribute is empty/],
    [() => TableItems.withValue('deleted', true as any), /value is true, but must be text/],
    [() => TableItems.withPrefix('id', `${Aws.STACK_NAME}#`), /known only at deployment/],
    [() => TableItems.anyOf(), /one or more TableItems/],
    [() => TableItems.anyOf(carts, undefined as any), /one or more TableItems/],
  ])('refuses what could select too much or nothing (%#)', (make, message) => expect(make).toThrow(message));
});

test('a table may be in another stack of the same account and region', () => {
  const stack = newStack();
  const data = new Stack(stack.node.root, 'Data');
  enforcerIn(stack).addTable(tableIn(data), LIMIT);

  expect(JSON.stringify(templateOf(stack))).toContain('"Fn::ImportValue":"Data:');
});

test("the manual's example synthesizes", async () => {
  const stack = newStack();
  enforcedTable(stack);

  expect((await deployed(stack)).targets).toMatchObject([{ store: 'table', fromAttribute: 'updated_at' }]);
});

describe('a global table', () => {
  const ALLOWED = { ...LIMIT, allowGlobalTable: true };

  function twoRegions(props: object = { tableName: 'carts' }) {
    const app = new App();
    const [home, away] = ['eu-west-1', REGION].map((region) => new Stack(app, region, { env: { ...ENV, region } }));
    return { home, away, table: tableIn(home, { replicas: [{ region: REGION }], ...props }) };
  }

  test("can be looked after in a replica's region", async () => {
    const { away, table } = twoRegions();
    enforcerIn(away).addTable(table.replica(REGION), ALLOWED);

    const { targets, may } = await deployed(away);

    expect(targets).toMatchObject([{ name: 'carts', allowGlobalTable: true }]);
    expect([may('dynamodb:UpdateItem'), may('dynamodb:UpdateItem', arnOf('carts', 'eu-west-1'))]).toEqual([
      true,
      false,
    ]);
  });

  test.each(['replica', 'import'])('is refused in two regions, the second time as a %s', (kind) => {
    const { home, away, table } = twoRegions();
    enforcerIn(away).addTable(
      kind === 'import' ? Table.fromTableName(away, 'T', 'carts') : table.replica(REGION),
      ALLOWED,
    );
    enforcerIn(home).addTable(table, ALLOWED);

    expect(() => templateOf(home)).toThrow(/is a global table, and us-east-1\/Enforcer also looks after it/);
  });

  test('is not confused with a separate table of the same name', () => {
    const { home, away, table } = twoRegions({ tableName: 'carts', replicas: [] });
    enforcerIn(home).addTable(table, ALLOWED);
    enforcerIn(away).addTable(tableIn(away, { tableName: 'carts' }), ALLOWED);

    expect(() => templateOf(home)).not.toThrow();
  });

  test.each([
    ['TableV2', (stack: Stack) => tableIn(stack, { replicas: [{ region: 'eu-west-1' }] })],
    ['Table', (stack: Stack) => new Table(stack, 'Carts', { ...PROPS, replicationRegions: ['eu-west-1'] })],
  ])('that is a %s is written only if the risk is accepted', (_, tableOf) => {
    const [enforcing, reporting] = [newStack({ env: ENV }), newStack({ env: ENV })];
    enforcerIn(enforcing).addTable(tableOf(enforcing), LIMIT);
    enforcerIn(reporting, EnforcementMode.REPORT_ONLY).addTable(tableOf(reporting), LIMIT);

    expect(() => templateOf(enforcing)).toThrow(/can undo a write.*add allowGlobalTable: true/);
    expect(() => templateOf(reporting)).not.toThrow();
  });

  test('needs a fixed name to be reached from another region', () => {
    const { away, table } = twoRegions({});

    expect(() => enforcerIn(away).addTable(table.replica(REGION), ALLOWED)).toThrow(/no fixed tableName/);
  });
});

describe('refused', () => {
  test.each([
    [undefined, /ttl is missing, but a table needs a limit/],
    [Ttl.days(30), /Pass \{ ttl: Ttl.days\(30\) \}/],
    [{ ttl: Ttl.none() }, /ttl is Ttl.none\(\), but a table needs a limit/],
    [{ ttl: Duration.days(30) }, /Wrap it: Ttl.of/],
    [{ ...LIMIT, fromAttribute: ' ' }, /fromAttribute is empty/],
    [{ ...LIMIT, fromAttribute: 5 }, /must be text/],
    [{ ...LIMIT, convert: 'false' }, /Pass true or false/],
    [{ ...LIMIT, allowGlobalTable: 'false' }, /Pass true or false/],
    [{ ...LIMIT, items: 'all' }, /must be a TableItems/],
    [{ ttl: LIMIT.ttl, from: 'at' }, /Did you mean fromAttribute/],
    [{ ttl: LIMIT.ttl, fromAtribute: 'at' }, /Did you mean fromAttribute/],
    [{ ...LIMIT, fromAttribute: 'ttl' }, /is the TTL attribute/],
  ])('the options %j', (options, message) => {
    const stack = newStack();

    expect(() => (enforcerIn(stack).addTable(tableIn(stack), options as any), templateOf(stack))).toThrow(message);
  });

  const overridden = (stack: Stack) => {
    const table = tableIn(stack);
    (table.node.defaultChild as CfnResource).addPropertyOverride('TimeToLiveSpecification.AttributeName', 'other');
    return table;
  };
  const withAlias = (stack: Stack) =>
    Table.fromTableAttributes(stack, 'T', {
      tableName: 'carts',
      encryptionKey: Alias.fromAliasName(stack, 'K', 'alias/k'),
    });

  test.each<[(stack: Stack) => any, RegExp]>([
    [() => 'carts', /must be a table/],
    [(stack) => tableIn(stack, { timeToLiveAttribute: undefined }), /has TTL off/],
    [(stack) => tableIn(stack, { sortKey: { name: 'ttl', type: AttributeType.NUMBER } }), /is a key/],
    [
      (stack) => new Table(stack, 'T', { ...PROPS, timeToLiveAttribute: 'created_at' }),
      /sounds like a time in the past/,
    ],
    [
      (stack) => new Table(stack, 'T', { ...PROPS, timeToLiveAttribute: 'last_login' }),
      /sounds like a time in the past/,
    ],
    [(stack) => new Table(stack, 'T', { ...PROPS, timeToLiveAttribute: 'expires_at ' }), /ends with a space/],
    [overridden, /were overridden/],
    [withAlias, /is an alias/],
    [(stack) => Table.fromTableName(stack, 'T', arnOf('carts')), /use fromTableArn/],
    [(stack) => Table.fromTableArn(stack, 'T', arnOf('carts', 'eu-west-1')), /is in region eu-west-1/],
    [
      (stack) => TableV2.fromTableArn(stack, 'T', arnOf('carts').replace(ACCOUNT, '1'.repeat(12))),
      /is in account 1111/,
    ],
    [
      (stack) => Table.fromTableName(new Stack(stack.node.root, 'B', { env: ENV }), 'T', Aws.STACK_NAME),
      /AWS::StackName/,
    ],
  ])('a table that it cannot look after (%#)', (tableOf, message) => {
    const stack = newStack({ env: ENV });

    expect(() => (enforcerIn(stack).addTable(tableOf(stack), LIMIT), templateOf(stack))).toThrow(message);
  });

  test.each<[object, (table: TableV2) => any]>([
    [{}, (table) => table],
    [{}, (table) => Table.fromTableName(table.stack, 'Again', table.tableName)],
    [{}, (table) => Table.fromTableArn(table.stack, 'Again', table.tableArn)],
    [{ tableName: 'carts' }, (table) => Table.fromTableName(table.stack, 'Again', table.tableName)],
    [{ tableName: 'carts' }, (table) => Table.fromTableName(table.stack, 'Again', 'carts')],
  ])('a table twice (%#)', (props, again) => {
    const stack = newStack();
    const [enforcer, table] = [enforcerIn(stack), tableIn(stack, props)];
    enforcer.addTable(table, LIMIT);

    expect(() => enforcer.addTable(again(table), LIMIT)).toThrow(/already added/);
  });

  test.each([Table, TableV2])('one name in two regions, in an enforcer with no env (%p)', (type) => {
    const stack = newStack();
    const enforcer = enforcerIn(stack);
    const add = (region: string) => enforcer.addTable(type.fromTableArn(stack, region, arnOf('carts', region)), LIMIT);
    add('eu-west-1');

    expect(() => add('eu-west-2')).toThrow(/already added/);
  });
});
