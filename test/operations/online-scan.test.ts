import { agesOf, emptyTotals } from '../../lib/operations/retention/online/ages';
import { startScan, type ScanState } from '../../lib/operations/retention/online/scan';
import { awsError } from '../support/in-process';
import { CUTOFF, DAY, LIMIT, many, NOW, OLD, sweptGroup, type SweptGroup } from './online-support';

const NOTHING = {
  scanned: 0,
  old: 0,
  overdue: 0,
  awaitingExpiry: 0,
  outliving: 0,
  future: 0,
  softDeleted: 0,
  unreadable: 0,
};
const DAYS = 86_400;

let group: SweptGroup;
beforeEach(async () => (group = await sweptGroup({ expiryLagSeconds: 1_000 * DAYS })));

const failListing = (token: string | undefined, error: Error) => {
  group.intercept = (operation, { NextToken }) =>
    operation === 'ListRecords' && NextToken === token && Promise.reject(error);
};

describe('counting', () => {
  test.each<[string, number, number | undefined, object]>([
    ['old, with no TTL', OLD, undefined, { old: 1, overdue: 1 }],
    ['a millisecond older than the limit', CUTOFF - 1, undefined, { old: 1, overdue: 1 }],
    ['exactly as old as the limit', CUTOFF, undefined, { outliving: 1 }],
    ['old, and about to expire', OLD, 45 * DAYS + 1, { old: 1, overdue: 1 }],
    ['old, and just expired', OLD, 45 * DAYS, { old: 1, awaitingExpiry: 1 }],
    ['old, and expired 7 days ago', OLD, 38 * DAYS, { old: 1, awaitingExpiry: 1 }],
    ['old, and expired over 7 days ago', OLD, 38 * DAYS - 1, { old: 1, overdue: 1 }],
    ['young, and expired', NOW - 20 * DAY, DAYS, { awaitingExpiry: 1 }],
    ['young, with an expiry that is rounded up', NOW, 30 * DAYS + 1, {}],
    ['young, with a longer TTL', NOW, 30 * DAYS + 2, { outliving: 1 }],
    ['from a writer whose clock is a minute ahead', NOW + 60_000, DAYS, {}],
    ['in the future', NOW + 60_001, DAYS, { future: 1 }],
    ['dated 2099, with no TTL', Date.parse('2099-01-01'), undefined, { future: 1, outliving: 1 }],
  ])('a record that is %s', async (_, time, ttl, counts) => {
    await group.put({ one: time }, ttl);
    const state = await group.scan();
    expect(state.counts).toEqual({ ...NOTHING, scanned: 1, ...counts });
    expect(state.latestOutliving).toBe('outliving' in counts ? time : undefined);
    expect(group.journal.chunks).toEqual('old' in counts ? [[['one', time]]] : []);
  });

  test('an empty group is done at once', async () => {
    const state = await group.scan();
    expect(state).toMatchObject({ isDone: true, counts: NOTHING, journaled: 0, journalEnd: 0, failures: [] });
    expect([state.oldestEventTime, state.bands]).toEqual([undefined, Array(10).fill(0)]);
    expect(group.calls.map(({ operation }) => operation)).toEqual(['ListRecords']);
  });

  test('the bands end at the usual ages and at the limit', async () => {
    const bandEdges = (limitSeconds: number) =>
      agesOf({ ...emptyTotals(limitSeconds), limitSeconds } as any).flatMap(({ upToSeconds }) => upToSeconds ?? []);
    expect(bandEdges(30 * DAYS)).toEqual([0, 1 / 24, 1, 7, 30, 90, 180, 365, 730].map((days) => days * DAYS));
    expect(bandEdges(10 * DAYS).slice(3, 6)).toEqual([7 * DAYS, 10 * DAYS, 30 * DAYS]);
    await group.put({ a: NOW - DAY, b: CUTOFF - 1, c: NOW - 800 * DAY, d: NOW + DAY, e: CUTOFF, f: NOW, g: OLD });
    expect(await group.scan(undefined, { rate: 2 })).toMatchObject({
      bands: [1, 1, 1, 0, 1, 2, 0, 0, 0, 1],
      oldestEventTime: NOW - 800 * DAY,
      latestOutliving: NOW + DAY,
    });
  });

  test('soft-deleted identifiers are counted apart, and journaled with no time', async () => {
    await group.put({ gone: OLD, young: NOW });
    await group.remove('gone', OLD + 1_000);
    expect(await group.scan()).toMatchObject({ counts: { scanned: 1, old: 0, softDeleted: 1 }, journaled: 1 });
    expect(group.journal.chunks).toEqual([[['gone', null]]]);
  });

  test('unreadable records are counted, the first 100 are kept, and none is journaled', async () => {
    await group.put(many('r', 150, OLD));
    group.intercept = (operation, input) =>
      operation === 'BatchGetRecord' && {
        Errors: input.Identifiers[0].RecordIdentifiersValueAsString.map((id: string) => ({
          RecordIdentifierValueAsString: id,
          ErrorCode: 'AccessForbidden',
          ErrorMessage: 'No key.',
        })),
      };
    const { counts, failures, journaled } = await group.scan();
    expect([counts, journaled]).toEqual([{ ...NOTHING, scanned: 150, unreadable: 150 }, 0]);
    expect(failures).toHaveLength(100);
    expect(failures[0]).toEqual({ id: 'r0', errorName: 'AccessForbidden', message: 'No key.' });
  });
});

describe('the journal', () => {
  test('gets only what is before deleteBefore, although the limit is shorter', async () => {
    await group.put({ before: OLD - 1, at: OLD, after: CUTOFF - DAY });
    const state = await group.scan(startScan({ ...LIMIT, deleteBefore: OLD }));
    expect([state.counts.overdue, state.journaled, group.journal.chunks]).toEqual([3, 1, [[['before', OLD - 1]]]]);
  });

  test('is needed only with a deleteBefore', async () => {
    await group.put({ old: OLD });
    await group.remove('gone', OLD);
    const counted = await group.scan(startScan({ ...LIMIT, deleteBefore: undefined }), { journal: undefined });
    expect(counted).toMatchObject({ isDone: true, journaled: 0, counts: { old: 1, softDeleted: 1 } });
    await expect(group.scan(undefined, { journal: undefined })).rejects.toThrow('needs a journal');
  });

  test('is written in chunks, and each reported state has all of its records there', async () => {
    await group.put(many('old', 450, OLD));
    const seen: number[][] = [];
    const onState = ({ counts, journaled, journalEnd }: ScanState) => seen.push([counts.old, journaled, journalEnd]);
    await group.scan(undefined, { chunkSize: 200, onState });
    expect(group.journal.chunks.map(({ length }) => length)).toEqual([200, 200, 50]);
    expect(seen).toEqual([
      [200, 200, 1],
      [400, 400, 2],
      [450, 450, 3],
    ]);
  });

  test('that fails to take a chunk ends the step before that chunk is counted', async () => {
    await group.put(many('old', 300, OLD));
    const append = (position: number) => (position === 1 ? Promise.reject(new Error('Full.')) : position + 1);
    const state = { isDone: false, nextToken: '100', journaled: 100, counts: { scanned: 100 } };
    await expect(group.scan(undefined, { journal: { chunkSize: 100, append } })).rejects.toMatchObject({ state });
  });

  test.each([
    [{ deleteBefore: CUTOFF + 1_000 }, /deleteBefore is \d+, but must be a whole second/],
    [{ deleteBefore: CUTOFF - 1 }, /whole second/],
    [{ deleteBefore: NaN }, /whole second/],
    [{ limitSeconds: 0 }, /needs a limit above 0/],
    [{ limitSeconds: Infinity }, /needs a limit/],
    [{ startedAt: NaN }, /needs a limit/],
  ])('is never started with %j', (change, message) => {
    expect(() => startScan({ ...LIMIT, ...change })).toThrow(message);
  });
});

describe('steps', () => {
  beforeEach(() => group.put({ ...many('old', 450, OLD), ...many('young', 50, NOW) }));

  test('give the same result as one long step, even if each runs twice', async () => {
    const { freeAt: _, journalEnd: __, ...whole } = await group.scan();
    const journaled = group.journal.chunks.flat();
    let state = startScan(LIMIT);
    let steps = 0;
    for (; !state.isDone; steps++) {
      await group.scan(state, { rate: 100, chunkSize: 1 }, group.context(2_500));
      state = await group.scan(state, { rate: 100 }, group.context(1_500));
    }
    expect([steps, state, group.journal.chunks.flat()]).toMatchObject([3, whole, journaled]);
    group.calls.length = 0;
    expect([await group.scan(state), group.calls]).toEqual([state, []]);
  });

  test('keep to the rate together', async () => {
    let state = startScan(LIMIT);
    while (!state.isDone) state = await group.scan(state, { rate: 200 }, group.context(200));
    expect(group.callsOf('ListRecords').map(({ at }) => at)).toEqual([0, 500, 1_000, 1_500, 2_000]);
  });

  test('read one record at a time at a rate below 1', async () => {
    await group.scan(undefined, { rate: 0.25 }, group.context(8_000));
    expect(group.callsOf('ListRecords').map(({ at, input }) => [at, input.MaxResults])).toEqual([
      [0, 1],
      [4_000, 1],
    ]);
    expect(group.clock.now()).toBe(NOW + 8_000);
  });

  test('pay for a page that is longer than was asked for', async () => {
    const RecordIdentifiers = Object.keys(many('old', 250, 0));
    group.intercept = (operation) => operation === 'ListRecords' && { RecordIdentifiers };
    expect(await group.scan(undefined, { rate: 100 })).toMatchObject({ freeAt: NOW + 2_500, counts: { old: 250 } });
  });

  test.each([0, -1, NaN])('refuse the rate %d', (rate) =>
    expect(group.scan(undefined, { rate })).rejects.toThrow('The rate must be more than 0'),
  );

  test('do not let slow reads hold up the listing', async () => {
    group.latencyMs = 20;
    group.intercept = (operation) => operation === 'BatchGetRecord' && group.clock.sleep(180);
    await group.scan();
    expect(group.clock.now() - NOW).toBe(5 * 20 + 200);
  });

  test('start nothing after the deadline or the signal', async () => {
    expect(await group.scan(undefined, {}, group.context(0))).toMatchObject({ isDone: false });
    expect(await group.scan(undefined, {}, group.context(1e6, AbortSignal.abort()))).toMatchObject({ isDone: false });
    expect([group.calls, group.clock.now()]).toEqual([[], NOW]);
  });

  test('stop waiting for their turn at the signal', async () => {
    const controller = new AbortController();
    void group.clock.sleep(1_500).then(() => controller.abort());
    const state = await group.scan(undefined, { rate: 100 }, group.context(Infinity, controller.signal));
    expect([state.counts.scanned, state.journaled, group.clock.now() - NOW]).toEqual([200, 200, 1_500]);
  });

  test.each([awsError('ServiceUnavailable', 503), awsError('AccessForbidden', 403)])(
    'keep the pages before a lasting $name',
    async (error) => {
      failListing('200', error);
      const { name, state } = await group.scan().catch((thrown) => thrown);
      const counts = { scanned: 200, unreadable: 0 };
      expect([name, state]).toMatchObject([error.name, { isDone: false, nextToken: '200', journaled: 200, counts }]);
      group.intercept = undefined;
      expect(await group.scan(state)).toMatchObject({ isDone: true, journaled: 450, counts: { scanned: 500 } });
    },
  );

  test('start again only if the token of an earlier step is no longer accepted', async () => {
    const state = await group.scan(undefined, { rate: 100 }, group.context(1));
    const resultAt = (token: string | undefined, error: Error, from?: ScanState) => {
      failListing(token, error);
      return group.scan(from).catch((thrown) => thrown.name);
    };
    const refusal = awsError('ValidationError');
    const again = await resultAt('100', refusal, state);
    expect(again).toEqual({ ...startScan(LIMIT), savesFirst: true });

    expect(await resultAt('200', refusal, state)).toBe('ValidationError');
    expect(await resultAt(undefined, refusal)).toBe('ValidationError');
    expect(await resultAt('100', awsError('AccessForbidden', 403), state)).toBe('AccessForbidden');
    expect(await resultAt('100', awsError('ValidationError', 400, 'Resource Not Found'), state)).toBe(
      'ValidationError',
    );
    group.intercept = undefined;
    expect(await group.scan(again)).toMatchObject({ savesFirst: undefined, journaled: 450 });
  });
});
