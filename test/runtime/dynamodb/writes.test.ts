import { readAndWrite } from '../../../examples/docs/dynamodb-items';
import { Ttl, TtlAttribute } from '../../../lib/runtime';
import { clock, NOW, useLocalTable } from './local-table';

const tableOf = useLocalTable();
const ttl = new TtlAttribute('ttl', clock);
const ITEMS = [
  { id: 'expired', ttl: NOW - 1, n: 1, note: 'x' },
  { id: 'live', ttl: NOW + 1, n: 1, note: 'x' },
  { id: 'lasting', n: 1, note: 'x' },
];
const REFUSED = { name: 'ConditionalCheckFailedException' };
const INCREMENT = { UpdateExpression: 'ADD n :one', ExpressionAttributeValues: { ':one': 1 } };

describe('ifLive', () => {
  test.each(['live', 'lasting'])('updates the %s item', async (id) => {
    const { db, at, read } = await tableOf(ITEMS);
    await db.update(ttl.ifLive({ ...at(id), ...INCREMENT }));
    expect(await read(id)).toMatchObject({ n: 2 });
  });

  test.each([undefined, 'n = :one OR attribute_not_exists(n)', 'attribute_not_exists(n) OR n = :one'])(
    'touches neither an expired item nor a deleted one, under the condition %p',
    async (ConditionExpression) => {
      const { db, at, read } = await tableOf(ITEMS);
      const update = (id: string) => db.update(ttl.ifLive({ ...at(id), ...INCREMENT, ConditionExpression }));
      await expect(update('expired')).rejects.toMatchObject(REFUSED);
      await expect(update('deleted')).rejects.toMatchObject(REFUSED);
      expect(await read('expired')).toMatchObject({ n: 1 });
      expect(await read('deleted')).toBeUndefined();
    },
  );

  test("still requires the caller's condition", async () => {
    const { db, at } = await tableOf(ITEMS);
    const input = { ...at('live'), ...INCREMENT, ConditionExpression: 'n > :one' };
    await expect(db.update(ttl.ifLive(input))).rejects.toMatchObject(REFUSED);
  });

  test('takes a binary key', () => {
    const { ExpressionAttributeNames } = ttl.ifLive<any>({ Key: { digest: Uint8Array.of(1) } });
    expect(Object.values(ExpressionAttributeNames)).toEqual(['digest', 'ttl']);
  });
});

describe('setExpiry and clearExpiry', () => {
  test('revive an expired item that still exists', async () => {
    const { db, at, read } = await tableOf(ITEMS);
    await db.update(ttl.setExpiry(at('expired'), Ttl.hours(1)));
    expect(await read('expired')).toMatchObject({ ttl: NOW + 3600 });
    await db.update(ttl.setExpiry(at('expired'), new Date((NOW - 5) * 1000)));
    expect(await read('expired')).toMatchObject({ ttl: NOW - 5 });
    await db.update(ttl.clearExpiry(at('expired')));
    expect(await read('expired')).toEqual({ pk: 'p', id: 'expired', n: 1, note: 'x' });
  });

  test('never re-create a deleted item', async () => {
    const { db, at, read } = await tableOf([]);
    await expect(db.update(ttl.setExpiry(at('deleted'), Ttl.hours(1)))).rejects.toMatchObject(REFUSED);
    await expect(db.update(ttl.clearExpiry(at('deleted')))).rejects.toMatchObject(REFUSED);
    expect(await read('deleted')).toBeUndefined();
  });

  test('with ifLive, slide the expiry of a live item only', async () => {
    const { db, at, read } = await tableOf(ITEMS);
    const slide = (id: string) => db.update(ttl.ifLive(ttl.setExpiry(at(id), Ttl.minutes(1))));
    await slide('live');
    expect(await read('live')).toMatchObject({ ttl: NOW + 60 });
    await expect(slide('expired')).rejects.toMatchObject(REFUSED);
  });

  test.each([
    ['SET #set = :set', { n: 5, note: 'x' }],
    ['set\n#set = :set remove note', { n: 5 }],
    ['REMOVE note SET #set = :set', { n: 5 }],
    ['ADD #set :set', { n: 6, note: 'x' }],
    ['ADD #set :set REMOVE note, remove_me', { n: 6 }],
  ])('join the update %j', async (UpdateExpression, changed) => {
    const { db, at, read } = await tableOf(ITEMS);
    const update = {
      UpdateExpression,
      ExpressionAttributeNames: { '#set': 'n' },
      ExpressionAttributeValues: { ':set': 5 },
    };
    await db.update(ttl.setExpiry({ ...at('expired'), ...update }, Ttl.seconds(9)));
    await db.update(ttl.clearExpiry({ ...at('live'), ...update }));
    expect(await read('expired')).toEqual({ pk: 'p', id: 'expired', ttl: NOW + 9, ...changed });
    expect(await read('live')).toEqual({ pk: 'p', id: 'live', ...changed });
  });
});

test("the manual's example runs", async () => {
  const { db, TableName } = await tableOf([], undefined, ['user_id']);
  const item = { user_id: 'u1', expires_at: expect.any(Number) };
  expect(await readAndWrite(db, TableName)).toEqual([item, [item]]);
  expect((await db.scan({ TableName })).Items).toEqual([{ ...item, clicks: 1, updated_at: expect.any(Number) }]);
});
