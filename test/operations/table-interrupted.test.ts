import { Allowance } from '../../lib/engine/allowance';
import { countAgain } from '../../lib/operations/retention/table/phases';
import { backfill, inDays, S, stepOf, throughJson } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';
import { awsError } from '../support/in-process';

const RESUMED = { isResumed: true };
const TOO_MANY = new Error('Too many changes.');
const outage = () => awsError('InternalServerError', 500);
const shapeOf = ({ phases }: any) => phases.map(({ name, parts }: any) => [name, parts.length]);

describe('a resumed run', () => {
  test.each([
    ['found nothing to repair', { ttl: inDays(1) }, [['verify', 4]]],
    [
      'repaired one segment',
      {},
      [
        ['repair', 1],
        ['verify', 4],
      ],
    ],
  ])('that %s reads every segment again before it passes', async (_, item, later) => {
    const table = new TaggedTable().put({ a: { ttl: inDays(1) }, b: item });

    const { progress } = await backfill(table, {}, RESUMED);

    expect(shapeOf(progress)).toEqual([['count', 4], ...later]);
  });

  test('finds an item that arrived behind its count', async () => {
    const table = new TaggedTable().put({ a: { ttl: inDays(1) } });
    table.before = (_, { ConsistentRead }) => ConsistentRead && table.put({ b: {} });

    expect(await backfill(table, {}, RESUMED)).toMatchObject({ result: 'finding', figures: { backlog: 1 } });
  });

  test('that cannot pass does not read again', async () => {
    const table = new TaggedTable().put({ a: { ttl: inDays(1) }, b: { ttl: S('x') } });

    const { progress, result } = await backfill(table, {}, RESUMED);

    expect([shapeOf(progress), result]).toEqual([[['count', 4]], 'finding']);
  });

  test('that counts again keeps only its number of repairs', async () => {
    const table = new TaggedTable().fill(5);
    table.failWrites((id) => id === 'secret10001' && awsError('ValidationException'));
    const { progress } = await backfill(table, {}, { workers: 1 });
    const writes = { repaired: 4, changed: 0, rejected: 0 };

    expect(countAgain(progress)).toMatchObject([{ name: 'count', parts: [{ isDone: false, scanned: 0, writes }] }]);
  });
});

describe('a crash during the writes of a page', () => {
  /** The state that was stored before the writes, of which only those to the first `written` items took effect. */
  async function crashed(written: number) {
    const table = new TaggedTable().fill(5);
    const saved: any[] = [];
    const step = await stepOf(table, 'repair', {}, (state) => state.savesFirst && saved.push(throughJson(state)));
    await step();
    for (const item of [...table.items.values()].slice(written)) delete item.ttl;
    table.calls.length = 0;
    return { table, step, saved };
  }

  test('follows a stored state that names those items, but not by their keys', async () => {
    const { saved } = await crashed(5);

    expect(saved).toMatchObject([{ writes: { repaired: 0 }, unsettled: Array(5).fill(expect.any(String)) }]);
    expect(JSON.stringify(saved)).not.toContain('secret');
  });

  test.each([0, 2, 5])('after %i of 5 writes counts each item once, by a consistent read', async (written) => {
    const { table, step, saved } = await crashed(written);
    const allowance = new Allowance(0, TOO_MANY);

    const part = await step(60_000, saved[0], { allowance });

    expect(part).toMatchObject({ isDone: true, writes: { repaired: 5 }, unsettled: undefined });
    expect(table.callsOf('Scan')).toMatchObject([{ input: { ConsistentRead: true } }]);
    expect(table.callsOf('UpdateItem')).toHaveLength(5 - written);
    expect(() => allowance.take(1)).toThrow(TOO_MANY);
  });

  test('that wrote nothing leaves the later pages their cheap reads', async () => {
    const { table, step, saved } = await crashed(0);
    table.fill(15);

    await step(60_000, { ...saved[0], pageSize: 10 });

    expect(table.callsOf('Scan').map(({ input }) => input.ConsistentRead)).toEqual([true, false]);
  });
});

describe('a write that gets no answer', () => {
  test('counts as a repair if the next attempt finds the item changed', async () => {
    const table = new TaggedTable().fill(3);
    table.failWrites((id) => id === 'secret10001' && outage(), true);

    const { progress } = await backfill(table, {}, { workers: 1 });

    expect(progress.phases[1].parts).toMatchObject([{ writes: { repaired: 3, changed: 0 } }]);
  });

  test('is no repair if the next attempt is rejected', async () => {
    const table = new TaggedTable().fill(1);
    const errors = [outage(), awsError('ValidationException')];
    table.before = (operation) => operation === 'UpdateItem' && Promise.reject(errors.shift());

    const { progress } = await backfill(table, {}, { workers: 1 });

    expect(progress.phases[1].parts).toMatchObject([{ writes: { repaired: 0, rejected: 1 } }]);
  });

  test.each([true, false])('stays open until the item is read again (written: %s)', async (takesEffect) => {
    const table = new TaggedTable().fill(3);
    const step = await stepOf(table, 'repair');
    table.failWrites((id) => id === 'secret10002' && outage(), takesEffect);
    const context = { maxAttempts: 1, allowance: new Allowance(3, TOO_MANY) };

    const { state } = await step(60_000, undefined, context).catch((thrown) => thrown);
    expect(state).toMatchObject({ writes: { repaired: 2 }, unsettled: [expect.any(String)] });
    expect(() => context.allowance.take(1)).toThrow(TOO_MANY);

    table.failWrites(() => false);
    expect(await step(60_000, state, context)).toMatchObject({ isDone: true, writes: { repaired: 3 } });
  });
});

test('an item that was rejected before an error is counted once, when its page is read again', async () => {
  const table = new TaggedTable().fill(3);
  const step = await stepOf(table, 'repair', { rate: 1 });
  const errors: any = { secret10000: awsError('ValidationException'), secret10002: awsError('AccessDeniedException') };
  table.failWrites((id) => errors[id]);
  const { state } = await step().catch((thrown) => thrown);
  delete errors.secret10002;

  expect(await step(60_000, state)).toMatchObject({ writes: { repaired: 2, rejected: 1 } });
});
