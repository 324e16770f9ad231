import { CALLS_PER_SEGMENT } from '../../lib/operations/retention/table/pages';
import type { FakeClock } from '../support/fake-clock';
import { awsError } from '../support/in-process';
import { backfill, DAY, daysAgo, inDays, LIMIT, N, NOW, S, stepOf, throughJson } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';

const FROM = { fromAttribute: 'at' };
const ONE_WORKER = { workers: 1 };
const secondsOf = (table: TaggedTable) => table.clock.now() / 1_000 - NOW;

describe('phases', () => {
  test('a clean table is scanned once, in parallel segments, with cheap reads', async () => {
    const table = new TaggedTable().fill(100, () => ({ ttl: inDays(1) }));

    const { progress, figures } = await backfill(table);

    expect(progress.phases).toMatchObject([
      { name: 'count', makesChanges: false, parts: Array(4).fill({ waitMs: 0 }) },
    ]);
    expect(figures?.counts.inTime).toBe(100);
    expect(table.callsOf('Scan').map(({ input }) => input.ConsistentRead)).toEqual(Array(8).fill(false));
    expect(JSON.stringify(progress)).not.toContain('secret');
  });

  test('only segments that need it are repaired, and those are then read consistently', async () => {
    const table = new TaggedTable().put({ a: { ttl: inDays(1) }, b: {}, c: { ttl: S('x') } });

    const { progress, figures } = await backfill(table);

    expect(progress.phases.slice(1)).toMatchObject([
      { name: 'repair', makesChanges: true, parts: [{ index: 2, total: 4, scanned: 1 }] },
      { name: 'verify', makesChanges: false, parts: [{ index: 2, total: 4, scanned: 1 }] },
    ]);
    expect(table.callsOf('Scan').map(({ input }) => input.ConsistentRead)).toEqual([...Array(5).fill(false), true]);
    expect(figures).toMatchObject({ repaired: 1, backlog: 1 });
  });

  test('no phase follows one that has not ended', async () => {
    const table = new TaggedTable().fill(8);
    const { progress } = await backfill(table);
    const [count, repair] = progress.phases;
    const parts = [...repair.parts.slice(1), { ...repair.parts[0], isDone: false }];

    expect(table.store().nextPhase({ ...progress, phases: [count, { ...repair, parts }] })).toBeUndefined();
  });

  test('a page with no items does not end the scan', async () => {
    const table = new TaggedTable().fill(3);
    const step = await stepOf(table, 'count');
    jest.spyOn(table, 'call').mockResolvedValueOnce({ LastEvaluatedKey: { id: S('a') } });

    expect(await step()).toMatchObject({ isDone: true, scanned: 3 });
    expect(table.calls[0].input).toMatchObject({ ExclusiveStartKey: { id: S('a') }, Limit: 10 });
  });
});

describe('the limit in force', () => {
  const items = () => ({ a: { at: daysAgo(40) }, b: { at: daysAgo(40), ttl: inDays(10) }, c: { at: daysAgo(100) } });

  test('with none, nothing is written', async () => {
    const table = new TaggedTable().put(items());

    const { progress, findings } = await backfill(table, FROM, { enforcedSeconds: undefined });

    expect(progress.phases).toHaveLength(1);
    expect(findings).toContainEqual({
      rule: 'items-repairable',
      level: 'note',
      details: { count: 3, expireAtOnce: 3 },
    });
  });

  test('with none, even a repair step writes nothing', async () => {
    const table = new TaggedTable().put(items());
    const { progress } = await backfill(table, FROM, ONE_WORKER, { stopAt: 'repair' });
    const job = { ...progress.job, enforcedSeconds: undefined };

    await table
      .store()
      .step(progress.phases[1].parts[0], { ...progress, job }, { clock: table.clock, deadline: Infinity });

    expect(table.callsOf('UpdateItem')).toEqual([]);
  });

  test('an earlier, longer limit decides what is written, and the new one what is reported', async () => {
    const table = new TaggedTable().put(items());

    const { figures, progress } = await backfill(table, FROM, { enforcedSeconds: 90 * DAY });

    expect(['a', 'b', 'c'].map(table.expiryOf)).toEqual([NOW + 50 * DAY, NOW + 10 * DAY, NOW - 10 * DAY]);
    expect(figures).toMatchObject({ repaired: 2, backlog: 2 });
    expect(progress.phases[1].parts).toHaveLength(2);
  });
});

describe('never early', () => {
  test('an item that is written during a long run gets the whole limit', async () => {
    const table = new TaggedTable().put({ a: {} });
    const step = await stepOf(table, 'repair');
    await table.clock.sleep(DAY * 1_000);
    table.put({ b: {}, c: { ttl: inDays(31) } });

    await step();

    expect(['a', 'b', 'c'].map(table.expiryOf)).toEqual(Array(3).fill(NOW + 31 * DAY));
    expect(table.callsOf('UpdateItem')).toHaveLength(2);
  });

  test('the expiry counts from the write, not from the wait for capacity before it', async () => {
    const table = new TaggedTable().fill(3);

    await backfill(table, {}, { rate: 0.1 });

    for (const { input, at } of table.callsOf('UpdateItem')) {
      expect(table.expiryOf(input.Key.id.S)).toBe(Math.floor(at / 1_000) + LIMIT);
    }
    expect(table.callsOf('UpdateItem')).toHaveLength(3);
  });

  test('an item that is fine by the end of that wait is not written', async () => {
    const table = new TaggedTable().put({ a: {}, b: { ttl: N(NOW + LIMIT + 315) } });
    const step = await stepOf(table, 'repair', { rate: 0.05 });

    expect((await step()).writes).toEqual({ repaired: 1, changed: 0, rejected: 0 });
    expect(table.expiryOf('b')).toBe(NOW + LIMIT + 315);
  });

  test('a later run does not move an expiry', async () => {
    const table = new TaggedTable().put({ a: {}, b: { ttl: inDays(90) }, c: { ttl: daysAgo(3_000) } });
    await backfill(table);
    await table.clock.sleep(DAY * 1_000);

    expect(await backfill(table)).toMatchObject({ rules: ['items-awaiting-deletion'] });
    expect(table.callsOf('UpdateItem')).toHaveLength(3);
  });

  test('steps that all run twice write each item once, and count none twice', async () => {
    const table = new TaggedTable().fill(200);

    const { figures } = await backfill(table, {}, { rate: 50 }, { stepMs: 500, repeatsSteps: true });

    expect(table.callsOf('UpdateItem')).toHaveLength(200);
    expect(figures).toMatchObject({ counts: { noExpiry: 200 }, backlog: 0 });
    expect(figures?.repaired).toBeLessThanOrEqual(200);
  });

  test.each([
    ['is deleted', {}, undefined],
    ['gets an expiry', { at: daysAgo(40) }, { at: daysAgo(40), ttl: inDays(1) }],
    ['gets another expiry', { at: daysAgo(40), ttl: inDays(1) }, { at: daysAgo(40), ttl: inDays(2) }],
    ['gets a newer time', { at: daysAgo(40) }, { at: daysAgo(0) }],
  ])('an item that %s between the read and the write is left as it is', async (_, before, after) => {
    const table = new TaggedTable().put({ a: before });
    table.before = (operation) => operation === 'UpdateItem' && (after ? table.put({ a: after }) : table.items.clear());

    const { findings, figures } = await backfill(table, after ? FROM : {});

    expect(table.items.get('a')).toEqual(after && { id: S('a'), ...after });
    expect(findings).toContainEqual({ rule: 'items-changed-meanwhile', level: 'note', details: { count: 1 } });
    expect(figures).toMatchObject({ repaired: 0, backlog: after ? 1 : 0 });
  });

  test('a write that succeeds and changes nothing is found by the last scan', async () => {
    const table = new TaggedTable().put({ a: {} });
    table.before = (_, input) => input.ConsistentRead && table.put({ a: {} });

    expect((await backfill(table)).rules).toContain('items-without-expiry');
  });
});

describe('pacing', () => {
  const unitsOf = (table: TaggedTable, operation: string) =>
    table.callsOf(operation).reduce((sum, { units }) => sum + units, 0);

  test.each([
    ['an on-demand table keeps to the rate', 0, 0, 100, 100, 4],
    ['a provisioned table keeps half of its capacity', 120, 20, 60, 10, 3],
    ['a table with the least capacity keeps half of it', 1, 1, 0.5, 0.5, 1],
  ])('%s', async (_, ReadCapacityUnits, WriteCapacityUnits, readRate, writeRate, segments) => {
    const table = Object.assign(new TaggedTable(), { itemKilobytes: 3 }).fill(600);
    table.description.ProvisionedThroughput = { ReadCapacityUnits, WriteCapacityUnits };

    const { progress, figures } = await backfill(table, {}, { rate: 100 }, { stepMs: 5_000 });

    const paidSeconds = unitsOf(table, 'Scan') / readRate + unitsOf(table, 'UpdateItem') / writeRate;
    expect(secondsOf(table) / paidSeconds).toBeGreaterThan(0.94);
    // The largest segment has a fifth more items than the average.
    expect(secondsOf(table) / paidSeconds).toBeLessThan(1.25);
    expect(progress.phases[0].parts).toHaveLength(segments);
    expect(figures).toMatchObject({ repaired: 600, backlog: 0 });
  });

  test.each([
    [40, 0.25, [10, 800, 1_000]],
    [40, 40, [10, 8, 8]],
    [0.5, 1, [10, 7, 7]],
  ])('at %d units a second, items of %d KB are read about a second at a time', async (rate, itemKilobytes, limits) => {
    const table = Object.assign(new TaggedTable(), { itemKilobytes }).fill(900);

    await (
      await stepOf(table, 'count', { rate })
    )(10_000);

    expect(table.calls.slice(0, 3).map(({ input }) => input.Limit)).toEqual(limits);
  });

  test('a repair makes progress when one page costs more than a step lasts', async () => {
    const table = Object.assign(new TaggedTable(), { itemKilobytes: 400 }).fill(12);

    expect((await backfill(table, {}, { rate: 0.5 })).figures?.repaired).toBe(12);
  });

  test('a step ends at its deadline, in the middle of a page, and the next goes on from there', async () => {
    const table = new TaggedTable().fill(9, (index) => (index === 3 ? { ttl: inDays(1) } : {}));
    const step = await stepOf(table, 'repair', { rate: 1 });

    const part = await step(3_000);

    expect(part).toMatchObject({ isDone: false, scanned: 4, waitMs: 1_500, after: [['id', 'S', 'secret10003']] });
    expect(await step(1_000, part)).toMatchObject({ scanned: 4, after: part.after });
    expect(table.callsOf('Scan')).toHaveLength(1);
    expect(await step(60_000, throughJson(part))).toMatchObject({ isDone: true, scanned: 9, writes: { repaired: 8 } });
  });

  test('a step does not wait for capacity that comes only at its deadline', async () => {
    const table = new TaggedTable().fill(9);
    const step = await stepOf(table, 'repair', { rate: 1 });
    const start = secondsOf(table);

    expect(await step(3_000)).toMatchObject({ writes: { repaired: 3 } });
    expect(secondsOf(table) - start).toBe(2);
  });

  test('a step that is stopped before its first write keeps its place', async () => {
    const table = new TaggedTable().fill(15);
    const step = await stepOf(table, 'repair', { rate: 1 });
    const part = await step(2_000);
    const stop = new AbortController();
    table.before = () => stop.abort();

    const stopped = await step(60_000, part, { signal: stop.signal });
    expect(stopped).toMatchObject({ isDone: false, scanned: 2, after: part.after, writes: { repaired: 2 } });
  });

  test('a step whose read takes all of its time still makes one write', async () => {
    const table = new TaggedTable().fill(15);
    const step = await stepOf(table, 'repair', { rate: 1 });
    const part = await step(2_000);
    table.before = () => (table.clock as FakeClock).advance(60_000);

    expect(await step(60_000, part)).toMatchObject({ isDone: false, scanned: 3, writes: { repaired: 3 } });
  });

  test('a signal ends a step during its wait, with no further write', async () => {
    const table = new TaggedTable().fill(9);
    const step = await stepOf(table, 'repair', { rate: 1 });
    const stop = new AbortController();
    void table.clock.sleep(1_500).then(() => stop.abort());

    expect(await step(60_000, undefined, { signal: stop.signal })).toMatchObject({
      scanned: 2,
      writes: { repaired: 2 },
    });
  });

  test('writes overlap, up to a bound', async () => {
    const table = new TaggedTable().fill(60);
    let [active, most] = [0, 0];
    table.before = async () => {
      most = Math.max(most, ++active);
      await table.clock.sleep(100);
      active--;
    };

    await backfill(table, {}, ONE_WORKER);

    expect(most).toBe(CALLS_PER_SEGMENT);
  });
});

describe('errors', () => {
  test.each([
    ['ValidationException', 'items-write-rejected', 'problem'],
    ['ItemCollectionSizeLimitExceededException', 'items-write-rejected', 'problem'],
    ['TransactionConflictException', 'items-changed-meanwhile', 'note'],
  ])('%s fails one item and not the others', async (name, rule, level) => {
    const table = new TaggedTable().fill(20);
    table.failWrites((id) => id === 'secret10004' && awsError(name, 400, id));

    const result = await backfill(table);

    expect(result.findings).toContainEqual({ rule, level, details: { count: 1 } });
    expect(result.figures).toMatchObject({ repaired: 19, backlog: 1 });
    expect(JSON.stringify(result)).not.toContain('secret');
  });

  test('an outage loses no item, and counts none twice', async () => {
    const table = new TaggedTable().fill(50);
    table.failWrites((id) => {
      if (id === 'secret10001') return awsError('ValidationException');
      return id >= 'secret10005' && secondsOf(table) < 70 && awsError('ProvisionedThroughputExceededException');
    });

    const { progress } = await backfill(table, {}, ONE_WORKER);

    expect(progress.phases[1].parts).toMatchObject([{ scanned: 50, writes: { repaired: 49, rejected: 1 } }]);
  });

  test('a denied write stops the writes, and the repairs before it are returned first', async () => {
    const table = new TaggedTable().fill(9);
    const step = await stepOf(table, 'repair', { rate: 1 });
    table.failWrites((id) => id >= 'secret10002' && awsError('AccessDeniedException'));

    const state = { isDone: false, scanned: 0, writes: { repaired: 2 } };
    await expect(step()).rejects.toMatchObject({ name: 'AccessDeniedException', state });
    expect(table.callsOf('UpdateItem')).toHaveLength(3);
  });

  test('the pages before a rejected Scan are kept, and its error quotes no key', async () => {
    const table = new TaggedTable().fill(15);
    const step = await stepOf(table, 'count');
    table.before = (_, { ExclusiveStartKey: key }) =>
      key && Promise.reject(awsError('ValidationException', 400, key.id.S));

    const { name, message, state } = await step().catch((thrown) => thrown);

    expect([name, state.scanned]).toEqual(['ValidationException', 10]);
    expect(message).not.toContain('secret');
  });
});
