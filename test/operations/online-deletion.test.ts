import { deletedCount, finishedCount, startDeletion } from '../../lib/operations/retention/online/deletion';
import { awsError } from '../support/in-process';
import { CUTOFF, DAY, many, NOW, OLD, sweptGroup, type SweptGroup } from './online-support';

let group: SweptGroup;
beforeEach(async () => (group = await sweptGroup()));

const sent = () => group.callsOf('DeleteRecord').map(({ input }) => input.RecordIdentifierValueAsString);
const sentTimes = () => group.callsOf('DeleteRecord').map(({ input }) => Math.round(input.EventTime * 1_000));
const onDelete = (act: (id: string) => unknown) => {
  group.intercept = (operation, input) => operation === 'DeleteRecord' && act(input.RecordIdentifierValueAsString);
};
const fail = (name: string, status = 400, message?: string) => Promise.reject(awsError(name, status, message));
const unreadable = (id: string) => ({
  Errors: [{ RecordIdentifierValueAsString: id, ErrorCode: 'AccessForbidden', ErrorMessage: 'No key.' }],
});

describe('one record', () => {
  test('is hard-deleted from the online store, a millisecond after its own time', async () => {
    await group.prepare({ old: OLD, young: CUTOFF });
    const softDeleted = { accepted: 0, refused: 0 };
    expect(await group.delete()).toMatchObject({ isDone: true, deleted: 1, spared: 0, failed: 0, softDeleted });
    expect(group.callsOf('DeleteRecord').map(({ input }) => input)).toEqual([
      {
        FeatureGroupName: 'sessions',
        RecordIdentifierValueAsString: 'old',
        EventTime: `${OLD / 1_000}.001`,
        DeletionMode: 'HardDelete',
        TargetStores: ['OnlineStore'],
      },
    ]);
    expect(await group.remaining()).toEqual(['young']);
  });

  test.each([
    [CUTOFF, { spared: 1, deleted: 0 }, [OLD + 1]],
    [OLD + DAY, { spared: 0, deleted: 1 }, [OLD + 1, OLD + DAY + 1]],
  ])('that is written again with the time %d has the result %j', async (time, result, times) => {
    await group.prepare({ one: OLD });
    await group.put({ one: time });
    expect(await group.delete(undefined, { rate: 1 })).toMatchObject({ ...result, freeAt: NOW + times.length * 1_000 });
    expect(sentTimes()).toEqual(times);
  });

  test('that keeps being written with old times fails after four attempts', async () => {
    await group.prepare({ one: OLD });
    onDelete(() => group.put({ one: OLD + sent().length * DAY }));
    expect(await group.delete()).toMatchObject({ failed: 1, failures: [{ errorName: 'ValidationException' }] });
    expect(sent()).toHaveLength(4);
  });

  test('stays at whole seconds once AWS has refused a millisecond', async () => {
    group = await sweptGroup({ eventTimePrecision: 'seconds' });
    await group.prepare({ one: OLD + 500 });
    onDelete(() => sent().length === 2 && group.put({ one: OLD + DAY }));
    expect(await group.delete()).toMatchObject({ deleted: 1 });
    expect(sentTimes()).toEqual([OLD + 501, OLD + 1_000, OLD + DAY + 1_000]);
  });

  test.each(['ValidationException', 'ResourceNotFound'])('that is gone after a %s is deleted', async (name) => {
    await group.prepare({ one: OLD });
    await group.remove('one', NOW, 'HardDelete');
    onDelete(() => fail(name));
    expect(await group.delete()).toMatchObject({ deleted: 1, failed: 0 });
  });

  test.each([
    ['ValidationError', ['DeleteRecord', 'BatchGetRecord', 'DeleteRecord', 'BatchGetRecord']],
    ['OtherValidation', ['DeleteRecord']],
  ])('that is refused with %s and is still old has failed', async (errorName, operations) => {
    await group.prepare({ one: OLD });
    onDelete(() => fail(errorName, 400, 'Not one.'));
    const failures = [{ id: 'one', errorName, message: 'Not one.' }];
    expect(await group.delete()).toMatchObject({ isDone: true, deleted: 0, spared: 0, failed: 1, failures });
    expect(group.calls.map(({ operation }) => operation)).toEqual(operations);
  });

  test('that is refused and cannot be read has failed', async () => {
    await group.prepare({ one: OLD });
    group.intercept = (operation) => (operation === 'DeleteRecord' ? fail('ValidationError') : unreadable('one'));
    const failures = [{ id: 'one', errorName: 'AccessForbidden', message: 'No key.' }];
    expect(await group.delete()).toMatchObject({ deleted: 0, failed: 1, failures });
  });

  test.each([CUTOFF, NOW, NaN, undefined])('is never deleted if the journal gives it the time %s', async (time) => {
    group.journal.chunks = [[['old', OLD] as const, ['one', time as number] as const]];
    await expect(group.delete()).rejects.toThrow('not older than the cutoff');
    expect(group.calls).toEqual([]);
  });

  test.each([CUTOFF + 1, NaN])('is never deleted with the cutoff %d', (cutoff) => {
    expect(() => startDeletion(cutoff)).toThrow('must be a whole second');
  });
});

describe('soft-deleted identifiers', () => {
  beforeEach(async () => {
    for (const id of ['old', 'old too', 'rewritten']) await group.remove(id, OLD);
    await group.remove('recent', CUTOFF);
    await group.prepare({});
    await group.put({ rewritten: CUTOFF });
  });

  test('are removed if they are older than the cutoff', async () => {
    const state = await group.delete();
    expect(state).toMatchObject({ deleted: 0, spared: 0, failed: 0, softDeleted: { accepted: 2, refused: 2 } });
    expect([await group.remaining(), group.callsOf('BatchGetRecord')]).toEqual([['recent', 'rewritten'], []]);
    expect([finishedCount(state), new Set(sentTimes())]).toEqual([4, new Set([CUTOFF - 1_000])]);
  });

  test('have failed if AWS refuses them for another reason', async () => {
    onDelete(() => fail('Unheard'));
    expect(await group.delete()).toMatchObject({ failed: 4, softDeleted: { accepted: 0, refused: 0 } });
  });
});

describe.each(['String', 'Fractional'])('with a %s event time', (timeType) => {
  const settings = (['too-early', 'deletes'] as const).flatMap((equalDeleteTime) =>
    (['microseconds', 'milliseconds', 'seconds'] as const).map((eventTimePrecision) => ({
      equalDeleteTime,
      eventTimePrecision,
    })),
  );
  const others = [
    { eventTimeDecimals: 'zero-or-three', emptyMembers: 'nulls', recordsPerBatch: 1 },
    { equalEventTime: 'overwrites', repeatedIdentifier: 'read-once' },
  ] as const;

  test.each([...settings, ...others])('exactly the old records go if AWS has %j', async (assumptions) => {
    group = await sweptGroup(assumptions, timeType);
    await group.remove('marker', CUTOFF);
    await group.remove('old marker', OLD);
    await group.prepare({ a: OLD, b: OLD + 999, last: CUTOFF - 1, first: CUTOFF, rewritten: CUTOFF - 1 });
    await group.put({ rewritten: CUTOFF });
    expect(await group.delete()).toMatchObject({ deleted: 3, spared: 1, failed: 0 });
    expect(await group.remaining()).toEqual(['first', 'marker', 'rewritten']);
  });

  test.each(['always', 'ignored'] as const)('no record goes early if hardDeleteAfterSoft is %s', async (setting) => {
    group = await sweptGroup({ hardDeleteAfterSoft: setting }, timeType);
    await group.remove('back', OLD);
    await group.prepare({ old: OLD });
    await group.put({ back: CUTOFF });
    expect(await group.delete()).toMatchObject({ deleted: 1, failed: 0, softDeleted: { refused: 1 } });
    expect(await group.remaining()).toEqual(['back']);
  });
});

describe('steps', () => {
  beforeEach(() => group.prepare(many('old', 250, OLD)));

  test('resume inside a chunk and send nothing twice', async () => {
    let state = await group.delete(undefined, { rate: 100 }, group.context(1_300));
    expect(state).toMatchObject({ isDone: false, deleted: 130, position: 1, offset: 30 });
    state = await group.delete(state, { rate: 100 }, group.context(700));
    expect(state).toMatchObject({ isDone: false, deleted: 200, position: 2, offset: 0 });
    expect(await group.delete(state)).toMatchObject({ isDone: true, deleted: 250 });
    expect([sent().length, await group.remaining()]).toEqual([250, []]);
  });

  test('can skip more than a chunk', async () => {
    await group.delete({ ...startDeletion(CUTOFF), offset: 248 });
    expect(sent()).toEqual(['old248', 'old249']);
  });

  test('count each record once if a step runs twice', async () => {
    await group.delete(undefined, { rate: 100 }, group.context(1_000));
    expect(await group.delete()).toMatchObject({ deleted: 250, failed: 0 });
  });

  test('keep to a fractional rate together, however short they are', async () => {
    let state = startDeletion(CUTOFF);
    while (state.deleted < 4) state = await group.delete(state, { rate: 0.4 }, group.context(1_000));
    expect(group.callsOf('DeleteRecord').map(({ at }) => at)).toEqual([0, 2_500, 5_000, 7_500]);
  });

  test('have 32 calls in progress, and go on past a slow one', async () => {
    group.latencyMs = 20;
    onDelete((id) => id === 'old0' && group.clock.sleep(40));
    await group.delete();
    expect([group.calls.filter(({ at }) => at === 0).length, group.clock.now() - NOW]).toEqual([32, 180]);
  });

  test('wait for the calls in progress at the signal, and count them', async () => {
    const controller = new AbortController();
    group.latencyMs = 20;
    onDelete((id) => id === 'old100' && controller.abort());
    const state = await group.delete(undefined, {}, group.context(Infinity, controller.signal));
    expect([state.isDone, state.deleted]).toEqual([false, 250 - (await group.remaining()).length]);
  });

  test('start no call after the signal, although the whole journal has been read', async () => {
    const controller = new AbortController();
    group.journal.chunks = [group.journal.chunks[0].slice(0, 40)];
    group.latencyMs = 20;
    onDelete(() => controller.abort());
    const state = await group.delete(undefined, {}, group.context(Infinity, controller.signal));
    expect([state.isDone, state.deleted, sent().length]).toEqual([false, 32, 32]);
  });

  test('go on after any number of refusals in a row', async () => {
    onDelete((id) => Number(id.slice(3)) < 200 && fail('Unheard'));
    expect(await group.delete()).toMatchObject({ isDone: true, deleted: 50, failed: 200 });
  });

  test.each(['DeleteRecord', 'BatchGetRecord'])(
    'that are denied a %s leave no call running, and count all that they deleted',
    async (denied) => {
      group.latencyMs = 20;
      group.intercept = (operation, { RecordIdentifierValueAsString: id = 'old5' }) =>
        operation === denied && id === 'old5' && fail('Denied', 403);
      const { name, state } = await group.delete(undefined, { rate: 200 }).catch((thrown) => thrown);
      const { running, calls } = { ...group, calls: group.calls.length };
      await group.clock.sleep(5_000);
      expect([name, running, group.calls.length]).toEqual(['Denied', 0, calls]);
      expect([deletedCount(state) > 5, deletedCount(state)]).toEqual([true, 250 - (await group.remaining()).length]);

      group.intercept = undefined;
      const next = await group.delete(state, { rate: 1 }, group.context(1));
      expect(deletedCount(next)).toBe(Math.max(next.deleted, deletedCount(state)));
      expect(await group.delete(next)).toMatchObject({ deleted: 250, deletedAhead: undefined });
    },
  );

  test('that fail do not count a deletion that did nothing', async () => {
    onDelete((id) => (id === 'old0' ? fail('Denied', 403) : id === 'old1' && {}));
    const { state } = await group.delete().catch((thrown) => thrown);
    expect(deletedCount(state)).toBe(250 - (await group.remaining()).length);
  });

  test.each([
    awsError('ServiceUnavailable', 503),
    awsError('InternalFailure', 500),
    awsError('ThrottlingException', 400),
    awsError('ValidationError', 400, "Amazon SageMaker can't find a FeatureGroup with name [sessions]"),
    Object.assign(new Error('socket hang up'), { code: 'ECONNRESET', $metadata: {} }),
  ])('write no record off during an outage with $message', async (error) => {
    onDelete(() => group.clock.now() >= NOW + 1_200 && Promise.reject(error));
    const { name, state } = await group.delete(undefined, { rate: 100 }).catch((thrown) => thrown);
    expect([name, state]).toMatchObject([error.name, { isDone: false, deleted: 120, failed: 0 }]);
    group.intercept = undefined;
    expect(await group.delete(state)).toMatchObject({ isDone: true, deleted: 250, failed: 0 });
    expect(await group.remaining()).toEqual([]);
  });

  test('keep their reads to a rate of their own', async () => {
    await group.delete(undefined, { readRate: 0.5 });
    expect(group.callsOf('BatchGetRecord').map(({ at }) => at)).toEqual([0, 2_000, 4_000]);
  });
});

describe('a record that gets server errors while others get none', () => {
  const breakFirst = (status = 500, times = Infinity) =>
    onDelete((id) => id === 'r0' && sentFor('r0') <= times && fail('InternalFailure', status, 'Not r0.'));
  const sentFor = (wanted: string) => sent().filter((id) => id === wanted).length;
  beforeEach(() => group.prepare(many('r', 4, OLD)));

  test('has failed after 7 attempts, so that the sweep can finish', async () => {
    breakFirst();
    const failures = [{ id: 'r0', errorName: 'InternalFailure', message: 'Not r0.' }];
    expect(await group.delete()).toMatchObject({ isDone: true, deleted: 3, failures });
    expect([sentFor('r0'), sentFor('r2')]).toEqual([7, 2]);
  });

  test('is deleted if the errors end, and the extra calls count towards the rate', async () => {
    breakFirst(500, 2);
    expect(await group.delete(undefined, { rate: 1 })).toMatchObject({ deleted: 4, freeAt: NOW + 6_000 });
    expect(sent()).toHaveLength(6);
  });

  test('is tried again only if the run may go on', async () => {
    breakFirst();
    const beforeRetry = () => Promise.reject(new Error('Stopped.'));
    await expect(group.delete(undefined, {}, { ...group.context(), beforeRetry })).rejects.toThrow('Stopped.');
    expect(sentFor('r0')).toBe(1);
  });

  test('is never written off for HTTP 503, or with no other record to compare', async () => {
    breakFirst(503);
    await expect(group.delete()).rejects.toMatchObject({ name: 'InternalFailure' });
    breakFirst();
    group.journal.chunks = [[['r0', OLD]]];
    group.calls.length = 0;
    await expect(group.delete()).rejects.toMatchObject({ name: 'InternalFailure' });
    expect(sent()).toEqual(Array(50).fill('r0'));
  });
});

describe('reading back', () => {
  const verify = () => group.delete();
  const reads = () => group.callsOf('BatchGetRecord');
  const idsOf = ({ input }: any) => input.Identifiers[0].RecordIdentifiersValueAsString;

  test('reads the deleted records back in batches', async () => {
    await group.prepare(many('old', 250, OLD));
    expect(await verify()).toMatchObject({ isDone: true, deleted: 250 });
    expect([reads().map((call) => idsOf(call).length), group.clock.now()]).toEqual([[100, 100, 50], NOW]);
  });

  test('fails a record that is still there after 5 seconds, and spares one that is young again', async () => {
    await group.prepare({ stuck: OLD, back: OLD, plain: OLD });
    await group.put({ back: CUTOFF });
    onDelete((id) => id !== 'plain' && {});
    const state = await verify();
    const failures = [{ id: 'stuck', errorName: 'StillPresent', message: expect.stringMatching(/still returns/) }];
    expect(state).toMatchObject({ deleted: 1, spared: 1, failed: 1, failures });
    expect([finishedCount(state), reads().at(-1)!.at, idsOf(reads()[1])]).toEqual([3, 5_000, ['stuck']]);
  });

  test('allows for a stale read, even after the signal', async () => {
    await group.prepare({ slow: OLD });
    const controller = new AbortController();
    onDelete(() => {
      controller.abort();
      void group.clock.sleep(1_000).then(() => group.remove('slow', NOW, 'HardDelete'));
      return {};
    });
    const state = await group.delete(undefined, {}, group.context(Infinity, controller.signal));
    expect(state).toMatchObject({ deleted: 1, failed: 0 });
  });

  test('fails a record that cannot be read back', async () => {
    await group.prepare({ one: OLD });
    group.intercept = (operation) => operation === 'BatchGetRecord' && unreadable('one');
    expect(await verify()).toMatchObject({ deleted: 0, failures: [{ id: 'one', errorName: 'AccessForbidden' }] });
  });

  test("takes AWS's word during an outage of reads, and is not done", async () => {
    await group.prepare({ one: OLD });
    group.intercept = (operation) => operation === 'BatchGetRecord' && fail('ServiceUnavailable', 503);
    const state = { isDone: false, deleted: 0, deletedAhead: 1 };
    await expect(verify()).rejects.toMatchObject({ name: 'ServiceUnavailable', state });
  });
});
