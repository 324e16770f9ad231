import { resultOf } from '../../lib/core/report';
import type { Journal, JournalEntry } from '../../lib/operations/retention/journal';
import { TABLE_RULES } from '../../lib/operations/retention/table/rules';
import { tableRetention } from '../../lib/operations/retention/table/work';
import { awsError } from '../support/in-process';
import { backfill, DAY, daysAgo, inDays, jobOf, LIMIT, N, NOW, S } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';
import { lastOf, runWork } from '../support/steps';

const FROM = { fromAttribute: 'at' };
const REPORT_ONLY = { enforcedSeconds: undefined };
const schedule = (isEnforcing: boolean) => ({
  schedule: { isEnforcing, intervalSeconds: DAY, fullScanIntervalSeconds: 7 * DAY },
});

const oneOfEach = () =>
  new TaggedTable().put({
    a: { at: daysAgo(1), ttl: inDays(29) },
    b: { at: daysAgo(31), ttl: daysAgo(1) },
    c: { at: daysAgo(30) },
    d: { at: daysAgo(10), ttl: inDays(90) },
    e: { at: daysAgo(200), ttl: N(0) },
    f: { at: daysAgo(20), ttl: N((NOW + DAY) * 1_000) },
    g: { at: daysAgo(20), ttl: S('2027-01-02T00:00:00Z') },
    h: { at: daysAgo(70), ttl: { BOOL: true } },
    i: { at: S('yesterday') },
    j: { at: inDays(10), ttl: inDays(40) },
    k: { at: daysAgo(1), aws_dbe_foot: { B: 'AA==' } },
  });

test('a count reports each state, with its fix', async () => {
  const table = oneOfEach();
  table.description.Replicas = [{ RegionName: 'eu-west-1' }, { RegionName: 'eu-west-2' }];

  const { findings, messages, figures, isScanned } = await backfill(table, FROM, REPORT_ONLY);

  expect(findings.map((one, at) => ({ ...messages[at], rule: `${one.level} ${one.rule}` }))).toMatchSnapshot();
  const { notSelected, outliving, ...others } = figures!.counts;
  expect([notSelected, outliving, Object.values(others)]).toEqual([0, 0, Array(11).fill(1)]);
  expect(figures).toMatchObject({ unit: 'item', backlog: 9, deleted: 0, repaired: 0, oldestGoneBy: undefined });
  expect(figures?.ages?.map(({ count }) => count)).toEqual([3, 1, 2, 1, 1, 1, 1]);
  expect(figures?.ages?.at(0)).toMatchObject({ overSeconds: null, upToSeconds: LIMIT / 4 });
  expect(figures?.ages?.at(-1)).toMatchObject({ overSeconds: 4 * LIMIT, upToSeconds: null });
  expect(isScanned).toBe(true);
});

test('items that a repair has to leave are still a finding', async () => {
  const { rules, figures } = await backfill(oneOfEach(), FROM);

  expect(rules).toEqual([
    ...['items-expiry-ignored', 'items-expiry-in-milliseconds', 'items-expiry-as-text', 'items-expiry-of-other-type'],
    ...[
      'items-without-from-time',
      'items-dated-in-future',
      'items-signed',
      'items-awaiting-deletion',
      'items-repaired',
    ],
  ]);
  expect(figures).toMatchObject({ counts: { noExpiry: 1 }, backlog: 7, repaired: 2 });
  expect(figures).toMatchObject({ oldestEventTime: '2026-06-15T00:00:00Z', oldestGoneBy: undefined });
});

test('a complete repair is a pass', async () => {
  const { findings, hasFailures, figures } = await backfill(new TaggedTable().fill(2));

  expect(findings).toEqual([{ rule: 'items-repaired', level: 'note', details: { count: 2 } }]);
  expect(hasFailures).toBe(false);
  expect(figures?.ages).toBeUndefined();
});

test('a clean global table has no findings', async () => {
  const table = new TaggedTable().put({ a: { ttl: inDays(1) } });
  table.description.Replicas = [{ RegionName: 'eu-west-1' }];

  expect(await backfill(table)).toMatchObject({ findings: [] });
});

test.each([
  ['count', ['table-scan-incomplete'], false],
  ['repair', ['items-without-expiry', 'table-repair-incomplete'], true],
  ['verify', ['items-without-expiry', 'table-repair-incomplete', 'items-repaired'], true],
])('a run that ends before its %s is not a pass', async (stopAt, rules, isScanned) => {
  const result = await backfill(new TaggedTable().fill(8), {}, {}, { stopAt });

  expect(result).toMatchObject({ rules, isScanned });
  expect(result.findings.filter(({ level }) => level === 'not-checked')).toHaveLength(1);
});

test('a run with no phase, or with one segment left to count, is not checked', async () => {
  const table = new TaggedTable();
  const { progress } = await backfill(table);
  const [count] = progress.phases;
  const parts = [...count.parts.slice(1), { ...count.parts[0], isDone: false }];

  for (const phases of [[], [{ ...count, parts }]]) {
    expect(resultOf(table.store().summarize({ ...progress, phases }).findings)).toBe('not-checked');
  }
});

describe('a selection', () => {
  const [session, token] = [
    { attribute: 'id', prefix: 'S#' },
    { attribute: 'meta.type', value: 'token' },
  ];
  const table = () => new TaggedTable().put({ 'S#1': { at: daysAgo(1), ttl: inDays(1) }, user: { at: daysAgo(400) } });

  test('leaves the other items out of the findings and the ages', async () => {
    const { findings, figures } = await backfill(table(), { ...FROM, items: [session] });

    expect(findings).toEqual([
      { rule: 'items-not-selected', level: 'note', details: { count: 1, selection: '"id" starts with "S#"' } },
    ]);
    expect(figures).toMatchObject({ counts: { notSelected: 1 }, backlog: 0, oldestEventTime: '2026-12-31T00:00:00Z' });
  });

  test.each([
    ['matches nothing', [token], {}, 'not-checked'],
    ['matches nothing for an enforcer', [token], schedule(true), 'not-checked'],
    ['has a part that matches nothing', [session, token], {}, 'not-checked'],
    ['has a part that matches nothing for an enforcer', [session, token], schedule(true), 'note'],
  ])('that %s is reported', async (_, items, job, level) => {
    const { findings, messages } = await backfill(table(), { items }, job);

    expect(findings[0]).toMatchObject({ rule: 'selection-unmatched', level });
    expect(messages[0]).toEqual({
      text: 'The table has items, but none in which "meta.type" is "token".',
      fix: expect.stringContaining('a nested attribute'),
    });
  });

  test('is not blamed for an empty table', async () => {
    expect((await backfill(new TaggedTable(), { items: [token] })).findings).toEqual([]);
  });
});

test.each([
  ['items-selection-missing', { items: undefined }, []],
  ['global-table-not-allowed', {}, [{ RegionName: 'eu-west-1' }]],
])('with %s an enforcer writes nothing, even in a repair that has begun', async (rule, target, Replicas) => {
  const table = new TaggedTable().put({ a: { at: daysAgo(40) } });
  const { progress: begun } = await backfill(table, FROM, { workers: 1 }, { stopAt: 'repair' });
  table.description.Replicas = Replicas;

  const { findings, progress } = await backfill(table, { ...FROM, ...target }, schedule(true));
  const context = { clock: table.clock, deadline: Infinity };
  await lastOf(
    table.store().step(begun.phases[1].parts[0], { ...begun, inspection: progress.inspection }, context),
    undefined,
  );

  expect(findings).toContainEqual({ rule, level: 'problem', details: {} });
  expect([progress.phases.length, table.callsOf('UpdateItem')]).toEqual([1, []]);
});

test('the counts of a run that began before an upgrade still add up', async () => {
  const table = new TaggedTable().fill(2);
  const { progress } = await backfill(table, {}, { ...REPORT_ONLY, workers: 1 });
  const { tally } = progress.phases[0].parts[0] as any;
  for (const name of ['cut', 'cutAtOnce', 'usedMatches', 'newestMs', 'uncertaintyMs']) delete tally[name];
  for (const name of ['notSelected', 'outliving', 'signed']) delete tally.states[name];

  expect(table.store().summarize(progress).figures).toMatchObject({ backlog: 2, counts: { notSelected: 0 } });
});

describe('failures, which a new scan would try again,', () => {
  /** Each write is refused with this error, after `meanwhile` has changed the table. */
  function refusing(error: string, meanwhile: Record<string, object> = {}) {
    const table = new TaggedTable().put({ a: {} });
    table.failWrites(() => {
      table.put(meanwhile);
      return awsError(error);
    });
    return table;
  }
  const CHANGED = 'ConditionalCheckFailedException';

  test.each([
    ['include a rejected write', refusing('ValidationException'), true],
    ['include an item that a writer changed, and left with no expiry', refusing(CHANGED), true],
    ['leave out an item to which a writer gave an expiry', refusing(CHANGED, { a: { ttl: inDays(1) } }), false],
  ])('%s', async (_, table, hasFailures) => {
    expect(await backfill(table)).toMatchObject({ hasFailures });
  });

  test('leave out an item that was written during the repair', async () => {
    const table = new TaggedTable().put({ b: {} });
    table.before = (operation) => operation === 'UpdateItem' && table.put({ a: {} });

    const { figures, hasFailures } = await backfill(table, {}, { workers: 1 });

    expect([figures?.repaired, figures?.backlog, hasFailures]).toEqual([1, 1, false]);
  });
});

test('a run that cannot tell whether a write took effect says that its count is incomplete', async () => {
  const table = new TaggedTable().fill(1);
  const { progress } = await backfill(table, {}, { workers: 1 }, { stopAt: 'repair' });
  const [count, repair] = progress.phases;
  const phases = [count, { ...repair, parts: [{ ...repair.parts[0], unsettled: ['fingerprint'] }] }];

  const { findings } = table.store().summarize({ ...progress, phases });

  expect(findings.map(({ rule }) => rule)).toEqual([
    'items-without-expiry',
    'table-repair-incomplete',
    'count-incomplete',
  ]);
});

describe('an item with no expiry that is within its limit', () => {
  const young = () => new TaggedTable().put({ a: { at: daysAgo(10) } });

  test('is only a note for an enforcer, which will come back when it is due', async () => {
    expect(await backfill(young(), FROM, schedule(true))).toMatchObject({
      findings: [{ rule: 'items-outliving', level: 'note' }],
      figures: { backlog: 0 },
    });
  });

  test.each([
    ['a note if its age is known', FROM, 'note', 0],
    ['a problem if not, because it never becomes due', {}, 'problem', 1],
  ])('and signed is %s', async (_, target, level, backlog) => {
    const table = new TaggedTable().put({ a: { at: daysAgo(10), aws_dbe_foot: { B: 'AA==' } } });

    expect(await backfill(table, target, schedule(true))).toMatchObject({
      findings: [{ rule: 'items-signed', level }],
      figures: { backlog },
    });
  });
});

test.each([
  ['an enforcer with a selection', {}, schedule(false), { hasSelection: true, isEnforcer: true }],
  ['a command with none', { items: undefined }, {}, { hasSelection: false, isEnforcer: false }],
])('a finding of %s says so, because its fix depends on it', async (_, target, job, details) => {
  const { findings } = await backfill(new TaggedTable().fill(1), target, { ...job, ...REPORT_ONLY });

  expect(findings[0]).toMatchObject({ rule: 'items-without-expiry', details });
});

test.each([
  ['in a waiting period is what the new limit would expire', { ...schedule(true), ...REPORT_ONLY }, 1],
  ['of an enforcer that only reports has both items', { ...schedule(false), ...REPORT_ONLY }, 2],
  ['after a repair is the item that had to be left', schedule(true), 1],
])('the backlog %s', async (_, job, backlog) => {
  const table = new TaggedTable().put({ old: { at: daysAgo(40) }, unreadable: { at: S('yesterday') } });

  expect((await backfill(table, FROM, job)).figures?.backlog).toBe(backlog);
});

describe('the oldest item', () => {
  const TEN_DAYS = { PointInTimeRecoveryStatus: 'ENABLED', RecoveryPeriodInDays: 10 };

  test.each([
    ['7 days after its expiry', inDays(20), {}, '2027-01-28T00:00:00Z'],
    ['7 days after the run, if it has expired already', daysAgo(9), {}, '2027-01-08T00:00:00Z'],
    ['10 days later with that much point-in-time recovery', inDays(20), TEN_DAYS, '2027-02-07T00:00:00Z'],
  ])('is gone %s', async (_, ttl, recovery, oldestGoneBy) => {
    const table = new TaggedTable().put({ a: { at: daysAgo(10), ttl }, b: { at: daysAgo(1), ttl: inDays(29) } });
    Object.assign(table.recovery, recovery);

    expect((await backfill(table, FROM)).figures).toMatchObject({
      oldestEventTime: '2026-12-22T00:00:00Z',
      oldestGoneBy,
    });
  });

  test('that was found is reported, even if it has gone by the end of the run', async () => {
    const table = new TaggedTable().put({ a: { at: daysAgo(61) }, b: { at: daysAgo(1), ttl: inDays(29) } });
    const afterStep = (_: unknown, phase: string) => void (phase === 'repair' && table.items.delete('a'));

    expect((await backfill(table, FROM, { workers: 1 }, { afterStep })).figures).toMatchObject({
      oldestFoundTime: '2026-11-01T00:00:00Z',
      oldestEventTime: '2026-12-31T00:00:00Z',
    });
  });
});

describe('the data that DynamoDB deletes after the run', () => {
  const expiringOf = async (items: Record<string, object>, target: object, job = {}) =>
    (await backfill(new TaggedTable().put(items), target, { ...schedule(true), ...job })).expiring;

  test.each([
    ['the oldest item that gets an expiry', { a: { at: daysAgo(100) }, b: { at: daysAgo(40) } }, 100],
    ['an expired item, less the 7 days that it may have waited', { a: { at: daysAgo(50), ttl: daysAgo(20) } }, 43],
    ['nothing in an empty table', {}, 0],
  ])('is as old as %s', async (_, items, days) => {
    expect(await expiringOf(items, FROM)).toEqual({ ageSeconds: days * DAY, staysSeconds: 7 * DAY });
  });

  test('has no age without a fromAttribute, and first stays for the whole enforced limit', async () => {
    expect(await expiringOf({ a: {} }, {}, { enforcedSeconds: 60 * DAY })).toEqual({ staysSeconds: 67 * DAY });
  });

  test('is absent if no item needs an expiry, or if the run may not write', async () => {
    expect(await expiringOf({ a: { ttl: inDays(1) } }, {})).toBeUndefined();
    expect(await expiringOf({ a: { at: daysAgo(100) } }, FROM, REPORT_ONLY)).toBeUndefined();
  });
});

describe('a due list', () => {
  function newJournal(): Journal {
    const chunks: (readonly JournalEntry[])[] = [];
    return {
      chunkSize: 1_000,
      append: (position, records) => {
        chunks[position] = records;
        return position + 1;
      },
      read: (position) => ({ records: chunks[position], next: position + 1 }),
    };
  }

  /** An enforcer's scan, which lists the items that are due within 7 days. "a" and "c" are in its second segment. */
  async function scanned(items: Record<string, object>) {
    const table = new TaggedTable().put(items);
    const spec = { name: 'carts', items: 'all', ...FROM } as const;
    const work = tableRetention(table.client, spec, { journal: newJournal(), dueList: newJournal() });
    const run = (job: object) => runWork(work, jobOf({ ...schedule(true), workers: 2, ...job }), table.clock);
    const { dueChunks } = await run({ listsDueUntil: (NOW + 7 * DAY) * 1_000 });
    const runDueAfter = async (days: number) => {
      await table.clock.sleep(days * DAY * 1_000);
      return run({ startedAt: table.clock.now(), scans: false, due: { chunks: dueChunks, doneUntil: NOW * 1_000 } });
    };
    return { table, dueChunks, runDueAfter };
  }

  test.each([
    ['has a number of chunks for each segment', { at: daysAgo(28) }, [0, 1]],
    ['is empty if an item is due only after the next scan', { at: daysAgo(1) }, [0, 0]],
    ['is absent if every item expires by itself', { at: daysAgo(28), ttl: inDays(2) }, undefined],
  ])('%s', async (_, a, dueChunks) => {
    expect((await scanned({ a })).dueChunks).toEqual(dueChunks);
  });

  test('gives a run that reports its repairs, and nothing about the whole table', async () => {
    const { runDueAfter } = await scanned({ a: { at: daysAgo(28) }, c: { at: daysAgo(24) } });

    const { rules, isScanned, figures } = await runDueAfter(3);

    expect([rules, isScanned]).toEqual([['items-repaired'], false]);
    expect(figures).toEqual({
      unit: 'item',
      counts: expect.objectContaining({ noExpiry: 1, outliving: 0 }),
      backlog: 0,
      deleted: 0,
      repaired: 1,
      oldestFoundTime: '2026-12-04T00:00:00Z',
    });
  });

  test('gives a run that still reports a problem with a due item', async () => {
    const { table, runDueAfter } = await scanned({ a: { at: daysAgo(28) } });
    table.put({ a: { at: S('yesterday') } });

    expect(await runDueAfter(3)).toMatchObject({ rules: ['items-without-from-time'], figures: { backlog: 1 } });
  });
});

describe('the worst case', () => {
  const clean = () => new TaggedTable().put({ a: { at: daysAgo(1), ttl: inDays(1) } });
  const repairable = () => new TaggedTable().put({ a: { at: daysAgo(31) } });
  const withRecovery = () => Object.assign(clean(), { recovery: { PointInTimeRecoveryStatus: 'ENABLED' } });
  const unknownRecovery = () =>
    Object.assign(clean(), {
      before: (call: string) => call === 'DescribeContinuousBackups' && Promise.reject(awsError('AccessDenied', 403)),
    });
  const rejecting = () =>
    Object.assign(repairable(), {
      before: (call: string) => call === 'UpdateItem' && Promise.reject(awsError('ValidationException')),
    });

  test.each([
    ['of an audit', clean(), FROM, {}, 9],
    ['of an enforcer that only reports', clean(), {}, schedule(false), 8],
    ['with point-in-time recovery', withRecovery(), FROM, schedule(true), 73],
    [
      'with a limit shorter than the time between scans',
      clean(),
      FROM,
      { ...schedule(true), limitSeconds: 2 * DAY },
      15,
    ],
    [
      'with a time that has no zone',
      new TaggedTable().put({ a: { at: S('2026-12-30') } }),
      FROM,
      schedule(true),
      38 + 50 / 24,
    ],
    ['when the recovery setting is refused', unknownRecovery(), FROM, schedule(true), undefined],
    ['with a selection', clean(), { items: [{ attribute: 'id', value: 'a' }] }, {}, 8],
    ['with no selection', repairable(), { ...FROM, items: undefined }, schedule(true), null],
    ['when ages are not known', clean(), {}, schedule(true), 45],
    ['during a waiting period', repairable(), FROM, { ...schedule(true), ...REPORT_ONLY }, 38],
    ['when nothing repairs the items', repairable(), FROM, { ...schedule(false), ...REPORT_ONLY }, null],
    ['when items have to be left', oneOfEach(), FROM, schedule(true), null],
    ['when writes are rejected', rejecting(), FROM, schedule(true), null],
  ])('%s', async (_, table, target, job, days) => {
    const { worstCase } = await backfill(table, target, job);

    expect(worstCase?.seconds).toBe(days && Math.round(days * DAY));
    expect(worstCase?.text).toMatchSnapshot();
  });
});

test('every rule has a message in whole sentences', () => {
  const details = { count: 1_200, limitSeconds: LIMIT, regions: ['a'], days: 1, expireAtOnce: 0 };
  const names = {
    ttlAttribute: 'ttl',
    fromAttribute: 'at',
    attribute: 'id',
    status: 'CREATING',
    selection: 'a',
    attributes: ['a'],
  };

  for (const { message } of Object.values<any>(TABLE_RULES)) {
    const { text, fix = 'None.' } = message({ ...details, ...names });
    for (const words of [text, fix]) expect(words).toMatch(/^[A-Z\d"](?!.*undefined).*\.$/);
  }
});
