import type { Assumptions } from '../../lib/testing/assumptions';
import { Ttl } from '../../lib/core/ttl';
import { awsError } from '../support/in-process';
import { DAY, onlineScene as scene } from './online-scene';

describe.each<Partial<Assumptions>>([
  {},
  { eventTimePrecision: 'seconds', eventTimeDecimals: 'zero-or-three' },
  { equalDeleteTime: 'deletes', hardDeleteAfterSoft: 'always', emptyMembers: 'nulls', recordsPerBatch: 2 },
])('under %j', (assumptions) => {
  test.each(['String', 'Fractional'])(
    'live, future and soft-deleted records go, with no marker, at a %s time',
    async (timeType) => {
      const { put, softDelete, erase, list, deletions } = await scene(assumptions, { timeType });
      for (const id of ['live', 'soft', 'soft-in-future', 'other', 'other-soft']) await put(id);
      await put('future', { offset: 3_000 * DAY + 500 });
      await Promise.all([softDelete('soft'), softDelete('other-soft'), softDelete('soft-in-future', 500 * DAY)]);

      const result = await erase(['live', 'future', 'soft', 'soft-in-future', 'never']);
      expect(result).toMatchObject({
        found: 4,
        erased: 4,
        left: 0,
        isClean: true,
        seen: ['live', 'future', 'soft', 'soft-in-future'],
      });
      expect(await list()).toEqual(['other', 'other-soft']);
      for (const input of deletions())
        expect(input).toMatchObject({ DeletionMode: 'HardDelete', TargetStores: ['OnlineStore'] });
    },
  );

  test('another feature can be the subject', async () => {
    const { put, erase, list } = await scene(assumptions);
    await Promise.all([
      put('a', { owner: 'ann', offset: -1_500 }),
      put('b', { owner: 'ann', offset: DAY }),
      put('ann', { owner: 'bob' }),
    ]);
    expect([await erase(['ann'], {}, ['OWNER']), await list()]).toMatchObject([
      { found: 2, erased: 2, isClean: true },
      ['ann'],
    ]);
  });
});

test('an expired record, which no read shows, gets a hard delete too', async () => {
  const { put, erase, store, deletions } = await scene();
  await put('ann', { TtlDuration: { Unit: 'Days', Value: 2 } });
  store.clock.advance(Ttl.days(2));
  expect(await erase(['ann'])).toMatchObject({ found: 0, isClean: true, wasAbsent: true });
  expect(deletions()).toMatchObject([{ RecordIdentifierValueAsString: 'ann' }]);
});

test('if AWS refuses to delete a record that it does not have, that is no failure', async () => {
  const { erase, hooks, deletions } = await scene();
  hooks.before = (operation) => operation === 'DeleteRecord' && Promise.reject(awsError('ValidationError'));
  expect([(await erase(['ann'])).isClean, deletions().length]).toEqual([true, 1]);
});

test('a count deletes nothing', async () => {
  const { put, erase, deletions } = await scene();
  await put('ann');
  expect([(await erase(['ann', 'bob'], { erases: false })).left, deletions()]).toEqual([1, []]);
});

test('a look between the first and the last lists nothing, and deletes only what it reads', async () => {
  const { put, erase, calls, deletions } = await scene();
  await put('ann');
  expect((await erase(['ann', 'bob'], { isInterim: true })).erased).toBe(1);
  expect([calls.some(({ operation }) => operation === 'ListRecords'), deletions().length]).toEqual([false, 1]);
});

test.each(['BatchGetRecord', 'DeleteRecord'])(
  "a record that becomes someone else's just before %s stays",
  async (moment) => {
    const { put, erase, hooks, list } = await scene();
    await put('order', { owner: 'ann', offset: -10_000 });
    const afterStep = (part: any) => {
      if (part.isDone)
        hooks.before ??= (operation) => operation === moment && put('order', { owner: 'bob', offset: -9_900 });
    };
    expect([(await erase(['ann'], { afterStep }, ['owner'])).isClean, await list()]).toEqual([true, ['order']]);
  },
);

test('a record that AWS keeps after accepting the deletion is not counted as erased', async () => {
  const { put, erase, hooks } = await scene();
  await Promise.all([put('ann'), put('bob')]);
  hooks.before = (operation, input) =>
    operation === 'DeleteRecord' && input.RecordIdentifierValueAsString === 'ann' && 'ignore';
  expect(await erase(['ann', 'bob'])).toMatchObject({
    found: 2,
    erased: 1,
    left: 1,
    isClean: false,
    rules: ['erasure-left'],
    text: expect.stringContaining('1 record (AWS still returns it)'),
  });
});

test('nor is a soft-deleted identifier that it keeps', async () => {
  const { put, softDelete, erase } = await scene({ hardDeleteAfterSoft: 'ignored' });
  await put('ann');
  await softDelete('ann');
  expect(await erase(['ann'])).toMatchObject({ found: 1, erased: 0, left: 1, isClean: false });
});

test('a record that a listing skips is still found by its identifier', async () => {
  const { put, erase, store, list } = await scene();
  await put('ann');
  const call = store.service.call.bind(store.service);
  const skip = jest
    .spyOn(store.service, 'call')
    .mockImplementation((one: any) => (one.operation === 'ListRecords' ? { RecordIdentifiers: [] } : call(one)));
  expect((await erase(['ann'])).erased).toBe(1);
  skip.mockRestore();
  expect(await list()).toEqual([]);
});

test('with an Integral identifier, 007 and text are never sent', async () => {
  const { put, erase, list, calls } = await scene({}, { idType: 'Integral' });
  await Promise.all([put('7'), put('8')]);
  expect(await erase(['007', 'ann', '8'])).toMatchObject({ erased: 1, rules: ['erasure-number-spelling'] });
  expect([await list(), /007|ann/.test(JSON.stringify(calls))]).toEqual([['7'], false]);
});

test('an Integral that a writer sent as 007 is the person 7, and a String is not', async () => {
  const { put, erase, list } = await scene({}, { ownerType: 'Integral' });
  await Promise.all([put('a', { owner: '007' }), put('b', { owner: '70' }), put('007', { owner: '1' })]);
  expect([(await erase(['7'], {}, ['id', 'owner'])).erased, await list()]).toEqual([1, ['007', 'b']]);
});

test('beside a String subject, text is still never sent as an Integral identifier', async () => {
  const { put, erase, list, calls } = await scene({}, { idType: 'Integral' });
  await Promise.all([put('7', { owner: 'ann' }), put('8'), put('9')]);
  expect([(await erase(['ann', '9'], {}, ['id', 'owner'])).erased, await list()]).toEqual([2, ['8']]);
  expect(JSON.stringify(calls)).not.toContain('ann');
});

test('many records in short, repeated steps stay within the rate, and are counted once', async () => {
  const { put, erase, list, clock } = await scene();
  const ids = Array.from({ length: 300 }, (_, index) => `user-${index}`);
  for (const id of ids) await put(id, { owner: id < 'user-2' ? 'user-0' : 'nobody' });
  const start = clock.now();
  const result = await erase(ids.slice(0, 290), { rate: 20, stepMs: 3_000, repeatsSteps: true }, ['id', 'owner']);
  expect([result.found, result.erased, (await list()).length]).toEqual([290, 290, 10]);
  expect(clock.now() - start).toBeGreaterThan((2 * 290 * 1_000) / 20);
});

test('a listing whose token has expired starts again, and counts nothing twice', async () => {
  const { put, erase, hooks } = await scene();
  for (let index = 0; index < 30; index++) await put(`order-${index}`, { owner: 'ann' });
  const afterStep = () => {
    hooks.before ??= (operation) =>
      operation === 'ListRecords' && ((hooks.before = () => false), Promise.reject(awsError('ValidationError')));
  };
  expect(await erase(['ann'], { rate: 5, stepMs: 2_000, afterStep }, ['owner'])).toMatchObject({
    found: 30,
    erased: 30,
  });
});
