import type { TableTarget } from '../../lib/stores/table/inspect';
import { tableRetention } from '../../lib/operations/retention/table/work';
import { useDynalite } from './table-dynalite';
import { DAY, daysAgo, inDays, jobOf, LIMIT, N, NOW, S } from '../support/fake-table';
import { runWork } from '../support/steps';

const createTable = useDynalite();
type Table = Awaited<ReturnType<typeof createTable>>;

/** Time passes only by waiting, and each wait ends at once. */
function backfill({ client, TableName }: Table, target: Partial<TableTarget>, job = {}, stepMs?: number) {
  let time = NOW * 1_000;
  const clock = { now: () => time, sleep: async (ms: number) => void (time += ms) };
  return runWork(
    tableRetention(client, { name: TableName, items: 'all', ...target }),
    jobOf({ rate: 1e6, ...job }),
    clock,
    {
      stepMs,
    },
  );
}

const byId = (items: any[]) => Object.fromEntries(items.map(({ id, ...attributes }) => [id.S, attributes]));

test('each kind of item is repaired or left, and no other attribute is read or changed', async () => {
  const common = { 'meta.at': daysAgo(10), meta: { M: { at: daysAgo(99) } }, email: S('private') };
  const expiries = [undefined, { NULL: true }, inDays(90), inDays(1), N(0), N(NOW * 1_000 + 5_000), S(`${NOW + 9}`)];
  const items = expiries.map((TTL, index) => ({ id: S(`${index}`), ...common, ...(TTL && { TTL }) }));
  const table = await createTable({ id: 'S' }, 'TTL', items);
  const scans: any[] = [];
  table.before = (operation, input) => operation === 'Scan' && scans.push(input);
  const withExpiries = (values: object[]) => byId(items.map((item, index) => ({ ...item, TTL: values[index] })));
  const repaired = [inDays(20), inDays(20), inDays(20), inDays(1), N(0)];

  const first = await backfill(table, { fromAttribute: 'meta.at' });
  expect(byId(await table.items())).toEqual(withExpiries([...repaired, expiries[5]!, expiries[6]!]));
  expect(first.rules).toEqual([
    'items-expiry-ignored',
    'items-expiry-in-milliseconds',
    'items-expiry-as-text',
    'items-repaired',
  ]);

  const second = await backfill(table, { fromAttribute: 'meta.at', convert: true });
  expect(byId(await table.items())).toEqual(withExpiries([...repaired, N(NOW + 5), N(NOW + 9)]));
  expect(second.rules).toEqual(['items-expiry-ignored', 'items-repaired']);

  const { Items } = await table.client.scan({ ...scans[0], Segment: 0, TotalSegments: 1 });
  expect(Object.keys(Items![0]).sort()).toEqual(['TTL', 'id', 'meta.at']);
  expect(scans[0].Select).toBe('SPECIFIC_ATTRIBUTES');
});

test('binary keys and keys of 38 digits keep every byte and digit, through stored states', async () => {
  const items = Array.from({ length: 24 }, (_, index) => ({
    hash: { B: Uint8Array.of(0, 255, 128, index % 3) },
    range: N(`${'9'.repeat(36)}${10 + index}`),
  }));
  const table = await createTable({ hash: 'B', range: 'N' }, 'ttl', items);

  const { figures, steps } = await backfill(table, {}, { rate: 2 }, 1_000);

  expect(steps).toBeGreaterThan(12);
  expect(figures).toMatchObject({ counts: { noExpiry: 24 }, repaired: 24, backlog: 0 });
  const stored = await table.items();
  expect(stored.map(({ hash, range }) => `${[...hash.B!]} ${range.N}`).sort()).toEqual(
    items.map(({ hash, range }) => `${[...hash.B]} ${range.N}`).sort(),
  );
});

test('the attribute to count from may be a key', async () => {
  const table = await createTable({ id: 'S', timestamp: 'N' }, 'ttl', [{ id: S('a'), timestamp: daysAgo(10) }]);

  await backfill(table, { fromAttribute: 'timestamp' });

  expect(await table.items()).toMatchObject([{ ttl: inDays(20) }]);
});

test.each([['at'], [undefined]])('a racing writer loses nothing, counting from %s', async (fromAttribute) => {
  const ids = Array.from({ length: 60 }, (_, index) => index);
  const original = (id: number) => ({ at: daysAgo(40), ...(id % 2 && { ttl: inDays(90) }) });
  const table = await createTable(
    { id: 'S' },
    'ttl',
    ids.map((id) => ({ id: S(`${id}`), ...original(id) })),
  );
  const { client, TableName } = table;
  const repaired = { ttl: N(fromAttribute ? NOW - 10 * DAY : NOW + LIMIT) };
  /** What the writer puts between the read and the write of an item, and what must be there at the end. */
  const races = (id: number) =>
    [
      [undefined, undefined],
      Array(2).fill({ at: daysAgo(40), ttl: inDays(2) }),
      [
        { ...original(id), at: daysAgo(0) },
        { ...original(id), at: daysAgo(0), ...(!fromAttribute && repaired) },
      ],
      [
        { ...original(id), cart: S('new') },
        { ...original(id), cart: S('new'), ...repaired },
      ],
      [original(id), { ...original(id), ...repaired }],
    ][id % 5];
  table.before = (operation, { Key }) => {
    if (operation !== 'UpdateItem') return undefined;
    const [put] = races(Number(Key.id.S));
    return put ? client.putItem({ TableName, Item: { ...Key, ...put } }) : client.deleteItem({ TableName, Key });
  };

  const { figures } = await backfill(table, { fromAttribute });

  expect(byId(await table.items())).toEqual(Object.fromEntries(ids.map((id) => [id, races(id)[1]])));
  expect(figures).toMatchObject(fromAttribute ? { repaired: 24, backlog: 24 } : { repaired: 36, backlog: 0 });
});

describe('with a selection', () => {
  const old = { at: daysAgo(40) };
  const expired = { ...old, ttl: daysAgo(10) };

  test('only the selected items are written, whatever the names and the values hold', async () => {
    const others = {
      'USER#1': old,
      'USER#2': { ...old, '種類.#a0': S('other'), _deleted: { BOOL: false }, ttl: inDays(900) },
    };
    const selected = {
      'SESSION#1': {},
      a: { '種類.#a0': S(':a0 OR "x"') },
      b: { _deleted: { BOOL: true } },
      c: { size: N(7) },
    };
    const withEach = (attributes: object) =>
      Object.entries(selected).map(([id, own]) => [id, { ...own, ...attributes }] as const);
    const stored = [...Object.entries(others), ...withEach(old)].map(([id, own]) => ({ id: S(id), ...own }));
    const table = await createTable({ id: 'S' }, 'ttl', stored);
    const items = [
      { attribute: 'id', prefix: 'SESSION#' },
      { attribute: '種類.#a0', value: ':a0 OR "x"' },
      { attribute: '_deleted', value: 'true' },
      { attribute: 'size', value: '7' },
    ];

    const { figures, findings } = await backfill(table, { fromAttribute: 'at', items });

    expect(byId(await table.items())).toEqual({ ...others, ...Object.fromEntries(withEach(expired)) });
    expect(figures).toMatchObject({ counts: { notSelected: 2, noExpiry: 4 }, repaired: 4, backlog: 0 });
    expect(findings.filter(({ level }) => level !== 'note')).toEqual([]);
  });

  test.each([
    ['leaves the selection', { ...old, type: S('user') }],
    ['loses the selecting attribute', old],
    ['is signed', { ...old, type: S('guest'), aws_dbe_foot: { B: Uint8Array.of(1) } }],
  ])('an item that %s between the read and the write is left', async (_, after) => {
    const table = await createTable({ id: 'S' }, 'ttl', [{ id: S('a'), ...old, type: S('guest') }]);
    const { client, TableName } = table;
    table.before = (operation, { Key }) =>
      operation === 'UpdateItem' && client.putItem({ TableName, Item: { ...Key, ...after } });

    const { rules } = await backfill(table, { fromAttribute: 'at', items: [{ attribute: 'type', value: 'guest' }] });

    expect(byId(await table.items())).toEqual({ a: after });
    expect(rules).toContain('items-changed-meanwhile');
  });
});

test('a signed item is written only once it is past its limit', async () => {
  const signed = { '*amzn-ddb-map-sig*': { B: Uint8Array.of(1, 2) } };
  const young = { ...signed, at: daysAgo(29) };
  const old = { ...signed, at: daysAgo(31) };
  const table = await createTable({ id: 'S' }, 'ttl', [
    { id: S('young'), ...young },
    { id: S('old'), ...old },
  ]);

  const { rules } = await backfill(table, { fromAttribute: 'at' });

  expect(byId(await table.items())).toEqual({ young, old: { ...old, ttl: daysAgo(1) } });
  expect(rules).toContain('items-signed');
});
