import { useDynalite } from '../operations/table-dynalite';
import { SYSTEM_CLOCK } from '../support/fake-clock';
import { N, S } from '../support/fake-table';
import { awsError } from '../support/in-process';
import { TaggedTable } from '../support/tagged-table';
import { lookupOf } from '../../lib/stores/table/subject-items';
import { runErasure, type ErasureOptions } from './scene';
import { tableScene } from './table-scene';

const createTable = useDynalite();

async function onDynalite(keys: Parameters<typeof createTable>[0], items: object[]) {
  const table = await createTable(keys, 'ttl', items);
  const operations = new Set<string>();
  table.before = (operation) => operations.add(operation);
  const erase = (identifiers: string[], attributes: string[], options?: ErasureOptions) =>
    runErasure(
      { dynamoDb: table.client },
      { store: 'table', name: table.TableName, attributes },
      SYSTEM_CLOCK,
      [identifiers],
      options,
    );
  return Object.assign(table, { erase, operations });
}

describe('on dynalite', () => {
  const orders = (user: object, count: number) =>
    Array.from({ length: count }, (_, index) => ({ user, order: N(index) }));

  test('by the partition key it queries, over several pages, and never scans', async () => {
    const table = await onDynalite({ user: 'S', order: 'N' }, [
      ...orders(S('ann'), 25),
      ...orders(S('anna'), 2),
      ...orders(S('bob'), 1),
    ]);
    expect(await table.erase(['ann', 'bob', 'eve'], ['user'])).toMatchObject({
      found: 26,
      erased: 26,
      isClean: true,
      seen: ['ann', 'bob'],
    });
    expect([table.operations.has('Scan'), await table.items()]).toEqual([false, orders(S('anna'), 2)]);
  });

  test('a Number key takes only plain numbers, so 007 does not erase 7', async () => {
    const table = await onDynalite({ user: 'N' }, [{ user: N(7) }, { user: N('12345678901234567890123') }]);
    const result = await table.erase(['007', '7.0', 'ann', '12345678901234567890123', '9'.repeat(40)], ['user']);
    expect([result.erased, result.rules, await table.items()]).toEqual([
      1,
      ['erasure-number-spelling'],
      [{ user: N(7) }],
    ]);
  });

  test('a Binary key is in Base64', async () => {
    const [ann, bob] = ['ann', 'bob'].map((name) => ({ user: { B: new Uint8Array(Buffer.from(name)) } }));
    const table = await onDynalite({ user: 'B' }, [ann!, bob!]);
    expect([(await table.erase(['YW5u', 'Ym9i!'], ['user'])).erased, await table.items()]).toEqual([1, [bob]]);
  });

  test('by any other attribute it scans, whatever its name and type', async () => {
    const name = 'user.id #x';
    const kept = [{ id: S('d'), [name]: S('042') }, { id: S('42') }];
    const table = await onDynalite({ id: 'S' }, [
      { id: S('a'), [name]: S('42') },
      { id: S('b'), [name]: N(42) },
      ...kept,
    ]);
    expect((await table.erase(['42'], [name])).erased).toBe(2);
    expect(await table.items()).toEqual(expect.arrayContaining(kept));
  });

  test("an item that becomes someone else's just before its deletion stays", async () => {
    const table = await onDynalite({ id: 'S' }, [{ id: S('a'), user: S('ann') }]);
    const Item = { id: S('a'), user: S('bob') };
    table.before = (operation) =>
      operation === 'DeleteItem' && table.client.putItem({ TableName: table.TableName, Item });
    expect([(await table.erase(['ann'], ['user'])).isClean, await table.items()]).toEqual([true, [Item]]);
  });

  test('an index is queried, over several pages', async () => {
    const table = await onDynalite({ id: 'S' }, []);
    const [client, TableName] = [table.client, 'indexed'];
    await client.createTable({
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['id', 'user'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
      GlobalSecondaryIndexes: [
        {
          IndexName: 'by-user',
          KeySchema: [{ AttributeName: 'user', KeyType: 'HASH' }],
          Projection: { ProjectionType: 'KEYS_ONLY' },
        },
      ],
    });
    while ((await client.describeTable({ TableName })).Table?.TableStatus !== 'ACTIVE');
    for (let id = 0; id < 14; id++)
      await client.putItem({ TableName, Item: { id: S(`${id}`), user: S(id ? 'ann' : 'bob') } });
    Object.assign(table, { TableName });
    expect([(await table.erase(['ann'], ['user'])).erased, table.operations.has('Scan')]).toEqual([13, false]);
    expect((await client.scan({ TableName })).Items).toEqual([{ id: S('0'), user: S('bob') }]);
  });
});

test.each([
  ['no sort key', [], 'ACTIVE', true],
  ["the table's key as its sort key", ['id'], 'ACTIVE', true],
  ['a sort key that items may lack', ['shipped_at'], 'ACTIVE', false],
  ['a backfill in progress', [], 'CREATING', false],
])('an index with %s', (_, sortKeys, IndexStatus, isUsed) => {
  const KeySchema = [
    { AttributeName: 'user', KeyType: 'HASH' },
    ...sortKeys.map((AttributeName) => ({ AttributeName, KeyType: 'RANGE' })),
  ];
  const { description } = new TaggedTable();
  description.AttributeDefinitions.push({ AttributeName: 'user', AttributeType: 'S' });
  const lookup = lookupOf(
    { ...description, GlobalSecondaryIndexes: [{ IndexName: 'i', KeySchema, IndexStatus }] },
    'user',
  );
  expect(lookup).toEqual(isUsed ? { index: 'i', type: 'S' } : undefined);
});

describe('in process', () => {
  test('TTL need not be on, and a count deletes nothing', async () => {
    const { table, erase } = tableScene({ a: { user: S('ann') }, b: { user: S('bob') } });
    expect([(await erase({ erases: false })).left, table.items.size]).toEqual([1, 2]);
    expect([(await erase()).erased, [...table.items.keys()]]).toEqual([1, ['b']]);
  });

  test('an attribute that no item has is not a pass, unless an earlier look saw it', async () => {
    const { erase } = tableScene({ a: { User: S('ann') } });
    expect(await erase()).toMatchObject({ isClean: false, rules: ['erasure-attribute-unseen'] });
    expect(await erase({ knownAttributes: ['user'] })).toMatchObject({ isClean: true });
    expect(await erase({}, ['User'])).toMatchObject({ erased: 1, knownAttributes: ['User'] });
  });

  test.each([{ SS: ['ann', 'bob'] }, { L: [{ M: { id: S('ann') } }] }])(
    'an item with the person in %j stays, and is reported',
    async (user) => {
      const { table, erase } = tableScene({ a: { user }, b: { user: { SS: ['bob'] } } });
      expect([await erase(), table.items.size]).toMatchObject([
        { isClean: false, text: expect.stringContaining('In 1 item,') },
        2,
      ]);
    },
  );

  test('an item that is written again each time is left', async () => {
    const { table, erase } = tableScene({ a: { user: S('ann') } });
    table.before = (operation) => operation === 'GetItem' && table.put({ a: { user: S('ann') } });
    expect(await erase()).toMatchObject({ erased: 0, left: 1, text: expect.stringContaining('(it was written again') });
    expect(table.callsOf('DeleteItem')).toHaveLength(3);
  });

  test.each(['TransactionConflictException', 'ReplicatedWriteConflictException'])(
    'after a %s the item is read and deleted again',
    async (name) => {
      const { table, erase } = tableScene({ a: { user: S('ann') } });
      table.before = () =>
        table.callsOf('DeleteItem').length === 1 && ((table.before = () => {}), Promise.reject(awsError(name)));
      expect([(await erase()).erased, table.items.size]).toEqual([1, 0]);
    },
  );

  test('with two attributes it scans, so that an item is found by either and counted once', async () => {
    const { table, erase, addIndex } = tableScene({
      a: { user: S('ann'), payer: S('ann') },
      b: { user: S('bob'), payer: S('ann') },
      c: { user: S('bob'), payer: S('bob') },
    });
    addIndex('user');
    expect([(await erase({}, ['user', 'payer'])).erased, [...table.items.keys()]]).toEqual([2, ['c']]);
  });
});
