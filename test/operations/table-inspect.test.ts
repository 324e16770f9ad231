import { awsError } from '../support/in-process';
import { backfill, TABLE_ARN } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';

function tableWith(description: object, ttl?: object): TaggedTable {
  const table = new TaggedTable().fill(1);
  Object.assign(table.description, description);
  table.ttl = ttl ?? table.ttl;
  return table;
}
const inspect = (table: TaggedTable, target = {}) => table.store(target).inspect({ clock: table.clock });
const indexKey = (AttributeType: string) => ({
  AttributeDefinitions: [
    { AttributeName: 'id', AttributeType: 'S' },
    { AttributeName: 'ttl', AttributeType },
  ],
});

test('a table with TTL on is described with the name of its TTL attribute', async () => {
  const Replicas = [{ RegionName: 'us-east-1' }, { RegionName: 'eu-west-1' }];
  const table = tableWith({ ItemCount: 7, Replicas });

  expect(await inspect(table, { name: TABLE_ARN, fromAttribute: 'at' })).toEqual({
    identity: expect.any(String),
    liveTtl: 'on "ttl"',
    mustScan: false,
    table: {
      ...{ name: 'carts', arn: TABLE_ARN, keyNames: ['id'], replicaRegions: ['eu-west-1'] },
      ...{ ttlAttribute: 'ttl', fromAttribute: 'at', convert: false, items: 'all', recoveryDays: 0 },
    },
  });
  expect(table.calls.map(({ input }) => input)).toEqual(Array(3).fill({ TableName: TABLE_ARN }));
});

test('a recheck gives the same identity, without asking for point-in-time recovery', async () => {
  const table = tableWith({});
  const { identity } = await table.store().recheck!({ clock: table.clock });
  expect(table.calls.map(({ operation }) => operation)).toEqual(['DescribeTable', 'DescribeTimeToLive']);
  expect(identity).toBe((await inspect(table)).identity);
});

test.each([
  ['is updating', tableWith({ TableStatus: 'UPDATING' })],
  ['is turning TTL on', tableWith({}, { TimeToLiveStatus: 'ENABLING', AttributeName: 'ttl' })],
  ['has the TTL attribute as a Number key of an index', tableWith(indexKey('N'))],
])('a table that %s is repaired', async (_, table) => expect((await backfill(table)).figures?.repaired).toBe(1));

test.each([
  ['table-missing', Object.assign(new TaggedTable(), { description: undefined }), {}, undefined],
  ['table-not-active', tableWith({ TableStatus: 'CREATING' }), { status: 'CREATING' }, undefined],
  ['table-ttl-off', tableWith({}, { TimeToLiveStatus: 'DISABLED' }), {}, 'off'],
  ['table-ttl-off', tableWith({}, { TimeToLiveStatus: 'ENABLED' }), {}, 'off'],
  ['table-ttl-off', tableWith({}, { TimeToLiveStatus: 'DISABLING', AttributeName: 'ttl' }), {}, 'off'],
  ['ttl-attribute-is-key', tableWith(indexKey('S')), { attribute: 'ttl' }, 'on "ttl"'],
  [
    'ttl-attribute-is-key',
    tableWith({ ...indexKey('N'), KeySchema: [{ AttributeName: 'id' }, { AttributeName: 'ttl' }] }),
    { attribute: 'ttl' },
    'on "ttl"',
  ],
  [
    'from-is-ttl-attribute',
    tableWith({}, { TimeToLiveStatus: 'ENABLED', AttributeName: 'at' }),
    { attribute: 'at' },
    'on "at"',
  ],
])('%s is a finding, and no item is read (%#)', async (rule, table, details, liveTtl) => {
  const { findings, isScanned, progress } = await backfill(table, { fromAttribute: 'at' });

  expect(findings).toEqual([{ rule, details, level: rule === 'table-not-active' ? 'not-checked' : 'problem' }]);
  expect(isScanned).toBe(false);
  expect(progress.inspection).toEqual({ obstacle: { rule, details }, liveTtl, mustScan: false });
  expect(table.callsOf('Scan')).toEqual([]);
});

test('the identity changes with the table, its TTL attribute and the rules, and with nothing else', async () => {
  const { identity } = await inspect(tableWith({}));
  const others = [
    await inspect(tableWith({ TableId: 'second' })),
    await inspect(tableWith({}, { TimeToLiveStatus: 'ENABLED', AttributeName: 'expires' })),
    await inspect(tableWith({}), { fromAttribute: 'at' }),
    await inspect(tableWith({}), { convert: true }),
  ];

  expect(others.map((other) => other.identity)).not.toContain(identity);
  expect((await inspect(tableWith({ ItemCount: 9, TableStatus: 'UPDATING' }), { convert: false })).identity).toBe(
    identity,
  );
});

describe('capacity', () => {
  const provisioned = (WriteCapacityUnits: number) => ({
    ProvisionedThroughput: { ReadCapacityUnits: 100, WriteCapacityUnits },
  });
  const withIndex = (index: object) => ({
    ...provisioned(50),
    GlobalSecondaryIndexes: [{ ...provisioned(8), ...index }],
  });

  test.each([
    ['on demand', { OnDemandThroughput: { MaxReadRequestUnits: -1 } }, [undefined, undefined]],
    ['with maximums', { OnDemandThroughput: { MaxReadRequestUnits: 9, MaxWriteRequestUnits: 6 } }, [9, 6]],
    ['provisioned', provisioned(50), [100, 50]],
    ['an index of all attributes', withIndex({ Projection: { ProjectionType: 'ALL' } }), [100, 8]],
    ['an index that includes the TTL', withIndex({ Projection: { NonKeyAttributes: ['ttl'] } }), [100, 8]],
    ['an index by the TTL', withIndex({ KeySchema: [{ AttributeName: 'ttl' }] }), [100, 8]],
    ['an index without the TTL', withIndex({ Projection: { ProjectionType: 'KEYS_ONLY' } }), [100, 50]],
  ])('%s', async (_, description, expected) => {
    const { table } = await inspect(tableWith(description));
    expect([table?.readCapacity, table?.writeCapacity]).toEqual(expected);
  });
});

describe('DescribeTimeToLive', () => {
  test('is answered for 8 workers at once, when it allows one call in 2 seconds', async () => {
    const table = new TaggedTable();
    let freeAt = 0;
    table.before = (operation) => {
      if (operation !== 'DescribeTimeToLive') return;
      if (table.clock.now() < freeAt) throw awsError('ThrottlingException');
      freeAt = table.clock.now() + 2_000;
    };

    const inspections = await Promise.all(Array.from({ length: 8 }, () => inspect(table)));

    expect(new Set(inspections.map(({ liveTtl }) => liveTtl))).toEqual(new Set(['on "ttl"']));
  });
});

test.each([
  [{ PointInTimeRecoveryStatus: 'ENABLED', RecoveryPeriodInDays: 7 }, 'point-in-time-recovery', { days: 7 }],
  [{ PointInTimeRecoveryStatus: 'ENABLED' }, 'point-in-time-recovery', { days: 35 }],
  ['denied', 'point-in-time-recovery-unknown', {}],
])('point-in-time recovery is a note: %j', async (recovery, rule, details) => {
  const table = Object.assign(new TaggedTable(), { recovery });
  table.before = (operation) =>
    recovery === 'denied' && operation.endsWith('Backups') && Promise.reject(awsError('AccessDeniedException'));

  expect((await backfill(table)).findings).toEqual([{ rule, level: 'note', details }]);
  expect(await backfill(table, {}, { scans: false })).toMatchObject({
    rules: [rule],
    isScanned: false,
  });
});
