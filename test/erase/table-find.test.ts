import { People } from '../../lib/operations/erase/people';
import { queryPages, scanPages } from '../../lib/operations/erase/table-find';
import { Pipeline } from '../../lib/engine/pipeline';
import { lookupOf, SubjectItems, textsWithin } from '../../lib/stores/table/subject-items';
import { FakeClock } from '../support/fake-clock';
import { N, S } from '../support/fake-table';

// The calls with which a table is searched, and where each page says that the search goes on.

const key = (id: string) => ({ id: S(id) });
const stored = (id: string) => [['id', 'S', id]];
const item = (id: string, user: object) => ({ ...key(id), user });
const units = (CapacityUnits: number) => ({ ConsumedCapacity: { CapacityUnits } });

/** One step of a minute, at 100 units a second. `answer` gets the input of each call. */
async function find(identifiers: string[], answer: (input: any) => object, { lookup, cursor }: any = {}) {
  const clock = new FakeClock();
  const start = clock.now();
  const [inputs, pages]: any[][] = [[], []];
  const client: any = { send: async ({ input }: any) => (inputs.push(input), answer(input)) };
  const items = new SubjectItems(client, 'carts', ['id'], ['user']);
  const part: any = { index: 0, total: 1, freeAt: 0, cursor };
  const people = new People([{ attributes: ['user'], identifiers }]);
  const states = Pipeline.run(part, 100, { clock, deadline: start + 60_000 }, (pipeline) => {
    const step: any = { part, people, pipeline, rate: 100 };
    return (lookup ? queryPages(items, lookup, step) : scanPages(items, step)) as any;
  });
  for await (const page of states) pages.push(page);
  const found = pages.flatMap(({ hits }) => hits.map(({ at }: any) => JSON.parse(at)[0][2]));
  const paidUnits = Math.round((pages.at(-1).freeAt - start) / 10);
  return { inputs, pages, found, paidUnits, cursors: pages.map((page) => page.cursor) };
}

describe('a scan', () => {
  test('reads consistently, and fits its pages to the rate', async () => {
    const answers = [
      { Items: [item('a', S('ann')), item('b', S('bob'))], LastEvaluatedKey: key('b'), ...units(8) },
      { LastEvaluatedKey: key('c') },
      { Items: [item('d', S('ann'))] },
    ];
    const { inputs, found, cursors, paidUnits } = await find(['ann'], () => answers.shift()!);
    expect(
      inputs.map(({ Limit, ExclusiveStartKey, ConsistentRead }) => [Limit, ExclusiveStartKey, ConsistentRead]),
    ).toEqual([
      [10, undefined, true],
      [25, key('b'), true],
      [25, key('c'), true],
    ]);
    expect([found, cursors.at(-1), paidUnits]).toEqual([['a', 'd'], undefined, 10]);
  });

  test('is in doubt about a Number that a request spells otherwise, unless the item is a hit anyway', async () => {
    const Items = [item('a', N(7)), item('b', N(8)), item('c', S('9')), item('d', N('0.5'))];
    const { pages, found } = await find(['007', '8', '08', '09', '.5'], () => ({ Items }));
    expect([found, pages[0].doubts.length]).toEqual([['b'], 2]);
  });
});

describe('a query', () => {
  const lookup = { type: 'S' };
  const wanted = (input: any) => Object.values(input.ExpressionAttributeValues[':subject'])[0];
  /** Ann has a second page. */
  const answer = (input: any) =>
    wanted(input) === 'ann' && !input.ExclusiveStartKey
      ? { Items: [item('a1', S('ann'))], LastEvaluatedKey: key('a1'), ...units(5) }
      : { Items: [item(`${wanted(input)}2`, S(`${wanted(input)}`))] };

  test('goes through each page of each identifier, and pays for them', async () => {
    const { inputs, found, cursors, paidUnits } = await find(['ann', 'bob'], answer, { lookup });
    expect([found, paidUnits]).toEqual([['a1', 'ann2', 'bob2'], 7]);
    expect(cursors).toEqual([{ position: 0, after: stored('a1') }, { position: 1 }, undefined]);
    expect(inputs.find(({ ExclusiveStartKey }) => ExclusiveStartKey)).toMatchObject({
      Limit: 20,
      ConsistentRead: true,
    });
  });

  test('goes on inside one identifier, and starts the next at its beginning', async () => {
    const cursor = { position: 1, after: stored('a1') };
    const { inputs } = await find(['eve', 'ann', 'bob'], answer, { lookup, cursor });
    expect(inputs.map((input) => [wanted(input), input.ExclusiveStartKey])).toEqual([
      ['ann', key('a1')],
      ['bob', undefined],
    ]);
  });

  test('stops between two pages when the step has used its capacity', async () => {
    const { cursors } = await find(['ann'], (input) => ({ ...answer(input), ...units(10_000) }), { lookup });
    expect(cursors).toEqual([{ position: 0, after: stored('a1') }]);
  });

  test("of an index reads each item from the table, where it may be gone or someone else's", async () => {
    const inTable: any = { a: item('a', S('ann')), b: item('b', S('bob')) };
    const Items = ['a', 'b', 'c'].map((id) => item(id, S('ann')));
    const reply = ({ Key }: any) => (Key ? { Item: inTable[Key.id.S], ...(Key.id.S === 'a' && units(4)) } : { Items });
    const { inputs, found, pages, paidUnits } = await find(['ann'], reply, { lookup: { type: 'S', index: 'i' } });
    expect([found, pages[0].read, paidUnits]).toEqual([['a'], 2, 7]);
    expect(inputs.map(({ ConsistentRead }) => ConsistentRead)).toEqual([false, true, true, true]);
  });

  test.each([
    ['N', [`-${'9'.repeat(38)}`, '-0.5', '1.005'], ['9'.repeat(39), '-0', '1.50', 'ann']],
    ['B', ['YW5u'], ['YW5u!', 'YW5']],
  ])('for a key of the type %s is made only with what DynamoDB takes as it is', async (type, sent, others) => {
    const { inputs } = await find([...sent, ...others], () => ({}), { lookup: { type } });
    const textOf = (value: any) => (type === 'B' ? Buffer.from(value).toString('base64') : value);
    expect(inputs.map(wanted).map(textOf)).toEqual(sent);
  });
});

test.each([
  ['another partition key', ['other']],
  ['a partition key of two attributes', ['user', 'id']],
])('an index with %s is not queried', (_, names) => {
  const hash = (AttributeName: string) => ({ AttributeName, KeyType: 'HASH' });
  const table: any = {
    KeySchema: [hash('id')],
    AttributeDefinitions: [{ AttributeName: 'user', AttributeType: 'S' }],
    GlobalSecondaryIndexes: [{ IndexName: 'i', IndexStatus: 'ACTIVE', KeySchema: names.map(hash) }],
  };
  expect(lookupOf(table, 'user')).toBeUndefined();
});

test('every kind of set has texts, and a single value has none', () => {
  const value = { L: [{ NS: ['7'] }, { BS: [Buffer.from('ann')] }, { M: { name: S('bob') } }] };
  expect([textsWithin(value), textsWithin(S('ann'))]).toEqual([['7', 'YW5u', 'bob'], []]);
});
