import { AttributeType, Table, TableV2 } from 'aws-cdk-lib/aws-dynamodb';
import { EnforcementMode, TableItems, Ttl, TtlEnforcer } from '../../lib';
import { DAY as DAY_SECONDS, daysAgo, inDays, N, NOW, S } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';
import { newStack } from '../support/stacks';
import { DAY, EnforcerAccount, type AccountOptions } from './account';
import { rulesOf } from './scene';

const PROPS = {
  tableName: 'carts',
  partitionKey: { name: 'id', type: AttributeType.STRING },
  timeToLiveAttribute: 'ttl',
};

interface Declared {
  days?: number;
  mode?: EnforcementMode;
  options?: object;
  kind?: 'Table' | 'TableV2' | 'import';
  rate?: number;
}

function stackWith({ days = 30, mode = EnforcementMode.ENFORCE, options, kind = 'Table', rate }: Declared) {
  const stack = newStack();
  const table =
    kind === 'import'
      ? Table.fromTableName(stack, 'Carts', 'carts')
      : new (kind === 'Table' ? Table : TableV2)(stack, 'Carts', PROPS);
  new TtlEnforcer(stack, 'Enforcer', { mode, rate }).addTable(table, {
    ttl: Ttl.days(days),
    fromAttribute: 'at',
    items: TableItems.all(),
    ...options,
  });
  return stack;
}

async function sceneWith(declared: Declared = {}, options: AccountOptions = {}) {
  const account = new EnforcerAccount(options);
  const table = new TaggedTable(account.clock);
  account.tables.set('carts', table);
  const declare = (changes: Declared) => account.deploy(stackWith({ ...declared, ...changes }));
  const runAfter = async (days: number) => {
    account.clock.advance(days * DAY);
    return (await account.run())[0];
  };
  /** Lets the waiting period pass with an empty table. The next run after 7 days scans. */
  const settle = async () => void (await runAfter(0), await runAfter(4));
  await declare({});
  return { account, table, declare, runAfter, settle };
}

test.each(['Table', 'TableV2', 'import'] as const)(
  'the items of a %s are reported first, and repaired after the wait',
  async (kind) => {
    const { account, table, runAfter } = await sceneWith({ kind }, { isBuilt: kind === 'Table' });
    table.fill(40, () => ({ at: daysAgo(40) })).put({ secret1: { at: daysAgo(0), ttl: inDays(10) } });

    const first = await runAfter(0);
    expect(first).toMatchObject({
      store: 'table',
      name: 'carts',
      result: 'finding',
      figures: { backlog: 40, repaired: 0 },
    });
    expect(first.deletionsStartAt).toBeDefined();
    await runAfter(2);
    expect(table.callsOf('UpdateItem')).toEqual([]);

    const last = await runAfter(2);

    expect(last).toMatchObject({ result: 'pass', figures: { backlog: 0, repaired: 40 } });
    expect(['secret10000', 'secret1'].map(table.expiryOf)).toEqual([NOW - 10 * DAY_SECONDS, NOW + 10 * DAY_SECONDS]);
    expect(new Set(table.callsOf('Scan').map(({ input }) => input.Segment)).size).toBe(8);
    expect(account.runtime.denied).toEqual([]);
    const visible = [...account.objects('').flat(), ...account.runtime.log, ...account.runtime.history];
    expect(visible.join()).not.toContain('secret');
  },
);

test('REPORT_ONLY never writes', async () => {
  const { account, table, runAfter } = await sceneWith({ mode: EnforcementMode.REPORT_ONLY });
  table.fill(3, () => ({ at: daysAgo(40) }));
  await runAfter(0);

  expect(rulesOf(await runAfter(10))).toEqual(['items-without-expiry', 'items-repairable']);
  expect([table.callsOf('UpdateItem'), account.runtime.denied]).toEqual([[], []]);
});

test('while a shorter limit waits, the earlier one is written', async () => {
  const { table, declare, runAfter, settle } = await sceneWith({ days: 90 });
  await settle();
  await declare({ days: 30 });
  table.put({ young: { at: daysAgo(0) }, middle: { at: daysAgo(40) }, old: { at: daysAgo(100) }, timeless: {} });
  const expiries = () => ['young', 'middle', 'old'].map((id) => (table.expiryOf(id) - NOW) / DAY_SECONDS);

  const { figures } = await runAfter(0);
  expect([expiries(), figures?.backlog]).toEqual([[NaN, NaN, -10], 1]);

  expect((await runAfter(4)).figures?.repaired).toBe(1);
  expect(expiries()).toEqual([NaN, -10, -10]);
});

test.each([
  ['another fromAttribute', { fromAttribute: 'created' }, 'ttl'],
  ['convert', { convert: true }, 'ttl'],
  ['a TTL attribute that was changed by hand', {}, 'expires'],
])('%s starts a new waiting period', async (_, options, AttributeName) => {
  const { table, declare, runAfter, settle } = await sceneWith({ kind: 'import' });
  await settle();
  await declare({ options });
  table.ttl = { TimeToLiveStatus: 'ENABLED', AttributeName };
  table.put({ a: { at: daysAgo(40), created: daysAgo(400) }, b: { at: daysAgo(0), ttl: N(NOW * 1_000) } });

  await runAfter(1);
  expect(table.callsOf('UpdateItem')).toEqual([]);

  expect((await runAfter(4)).figures?.repaired).toBeGreaterThan(0);
});

test('a table whose writers never set the expiry is kept within its limit, and items in use stay', async () => {
  const { account, table, runAfter, settle } = await sceneWith({ days: 10 });
  await settle();
  const now = () => N(Math.floor(account.clock.now() / 1_000));
  await runAfter(7);
  table.put({ idle: { at: now() }, busy: { at: now() } });
  account.clock.advance(1_000);
  const expiredOn: Record<string, number> = {};

  for (let day = 1; day <= 12; day++) {
    const report = await runAfter(1);
    expect([report.result, report.figures?.backlog ?? 0]).toEqual(['pass', 0]);
    for (const [id, item] of table.items) if (item.ttl) expiredOn[id] ??= day;
    if (day % 3 === 0) table.items.get('busy').at = now();
    if (day === 7) expect(report.findings).toMatchObject([{ rule: 'items-outliving', level: 'note' }]);
  }

  expect(expiredOn).toEqual({ idle: 10 });
});

test('items outside the selection are never written, and the policy allows every call', async () => {
  const items = TableItems.anyOf(TableItems.withPrefix('id', 'S#'), TableItems.withValue('type', 'token'));
  const { account, table, runAfter } = await sceneWith({ options: { items } });
  const old = { at: daysAgo(400) };
  table.put({ 'S#1': old, t: { ...old, type: S('token') }, user: old, setting: { type: S('setting'), ttl: N(0) } });
  table.put({ 'S#signed': { at: daysAgo(0), aws_dbe_foot: { B: 'AA==' } } });

  expect((await runAfter(0)).figures).toMatchObject({ backlog: 2, counts: { notSelected: 2 } });
  const report = await runAfter(4);

  expect(
    table
      .callsOf('UpdateItem')
      .map(({ input }) => input.Key.id.S)
      .sort(),
  ).toEqual(['S#1', 't']);
  expect([report.result, account.runtime.denied]).toEqual(['pass', []]);
  expect(rulesOf(report)).toEqual(['items-not-selected', 'items-signed', 'items-awaiting-deletion', 'items-repaired']);
});

test.each([
  [{}, 0],
  [{ allowGlobalTable: true }, 1],
])('an imported global table with %j gets %d writes', async (options, writes) => {
  const { table, runAfter, settle } = await sceneWith({ kind: 'import', options });
  table.description.Replicas = [{ RegionName: 'eu-west-1' }];
  table.put({ a: { at: daysAgo(40) } });
  await settle();

  expect(rulesOf(await runAfter(1)).includes('global-table-not-allowed')).toBe(writes === 0);
  expect(table.callsOf('UpdateItem')).toHaveLength(writes);
});

test('the warning counts the valid expiries that will be cut', async () => {
  const { table, runAfter } = await sceneWith();
  table.put({
    renewed: { at: daysAgo(40), ttl: inDays(30) },
    old: { at: daysAgo(40) },
    young: { at: daysAgo(1), ttl: inDays(90) },
  });

  const { findings, figures } = await runAfter(0);

  expect(figures?.backlog).toBe(2);
  expect(JSON.stringify(findings)).not.toContain('--write');
  expect(findings).toContainEqual(
    expect.objectContaining({ rule: 'items-expiry-cut', details: { count: 1, expireAtOnce: 1 } }),
  );
});

test('TTL that was turned off by hand is a finding', async () => {
  const { table, runAfter, settle } = await sceneWith();
  await settle();
  table.ttl = { TimeToLiveStatus: 'DISABLED' };

  const report = await runAfter(1);

  expect([report.result, report.liveTtl, rulesOf(report)]).toEqual(['finding', 'off', ['table-ttl-off']]);
});

test('TTL that is turned off during a repair stops the writes within a step', async () => {
  const { table, runAfter, settle } = await sceneWith({ rate: 1 });
  await settle();
  table.fill(300, () => ({ at: daysAgo(40) }));
  table.before = (operation) => operation === 'UpdateItem' && (table.ttl = { TimeToLiveStatus: 'DISABLED' });

  const report = await runAfter(8);

  expect(report.result).toBe('finding');
  expect(rulesOf(report)).toContain('table-repair-incomplete');
  expect(table.callsOf('UpdateItem').length).toBeLessThanOrEqual(61);
  expect(report.figures?.repaired).toBe(table.callsOf('UpdateItem').length);
});

test('a function that crashes during the writes loses no item, and writes none twice', async () => {
  const { account, table, runAfter, settle } = await sceneWith();
  await settle();
  table.fill(100, () => ({ at: daysAgo(40) }));
  let writes = 0;
  account.runtime.beforeCall = ({ operation, crash }) => operation === 'UpdateItem' && ++writes === 30 && crash(true);

  expect(await runAfter(8)).toMatchObject({ result: 'pass', figures: { counts: { noExpiry: 100 }, backlog: 0 } });
  expect(table.callsOf('UpdateItem')).toHaveLength(100);
});
