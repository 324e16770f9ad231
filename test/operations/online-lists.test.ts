import { addPage, emptyTotals, recordsDueLater } from '../../lib/operations/retention/online/ages';
import { startScan } from '../../lib/operations/retention/online/scan';
import { INVALID_EVENT_TIME } from '../../lib/stores/online/online-records';
import { CUTOFF, DAY, LIMIT, many, MemoryJournal, NOW, OLD, sweptGroup, type SweptGroup } from './online-support';

// What a scan notes for later runs, and for `--list`.

const DAYS = 86_400;
let group: SweptGroup;
beforeEach(async () => (group = await sweptGroup({ expiryLagSeconds: 1_000 * DAYS })));

describe('the due list', () => {
  async function scanned(state = startScan(LIMIT), options = {}) {
    const dueList = new MemoryJournal();
    const { dueChunks } = await group.scan(state, { dueList, listsDueUntil: NOW + 7 * DAY, ...options });
    return { dueChunks, due: dueList.chunks.flat().sort() };
  }

  test.each<[string, number, number | undefined, number | undefined, number?]>([
    ['is old already', CUTOFF - 1, undefined, undefined],
    ['is exactly as old as the limit', CUTOFF, undefined, 1, NOW],
    ['passes the limit as the list ends', CUTOFF + 7 * DAY, undefined, 1, NOW + 7 * DAY],
    ['passes it after that', CUTOFF + 7 * DAY + 1, undefined, 0],
    ['expires by itself, at a rounded time', CUTOFF + DAY, 30 * DAYS + 1, undefined],
    ['expires later than that', CUTOFF + DAY, 30 * DAYS + 2, 1, NOW + DAY],
  ])('for a record that %s', async (_, time, ttlSeconds, dueChunks, dueAt = undefined) => {
    await group.put({ ann: time }, ttlSeconds);
    expect(await scanned()).toEqual({ dueChunks, due: dueAt ? [['ann', dueAt]] : [] });
  });

  test('has a soft-deleted identifier, with no time', async () => {
    await group.put({ ann: NOW - DAY });
    await group.remove('ann', NOW);
    expect((await scanned()).due).toEqual([['ann', null]]);
  });

  test('has no record that could not be read', () => {
    expect(recordsDueLater(LIMIT, ['ann'], new Map([['ann', { errorName: 'InternalFailure' }]]))).toEqual([]);
  });

  test('has every record once, over several pages and beside the old ones', async () => {
    await group.put({ ...many('due', 150, CUTOFF), ...many('old', 150, OLD) });
    const { due } = await scanned(undefined, { chunkSize: 100 });
    expect([due.length, new Set(due.map(([id]) => id)).size, group.journal.chunks.flat().length]).toEqual([
      150, 150, 150,
    ]);
  });

  test.each([
    ['no limit is in force', { ...LIMIT, deleteBefore: undefined }, {}],
    ['the run asks for none', LIMIT, { listsDueUntil: undefined }],
  ])('is not written if %s', async (_, limit, options) => {
    await group.put({ ann: CUTOFF, bob: NOW - DAY });
    await group.remove('bob', NOW);
    expect(await scanned(startScan(limit), options)).toEqual({ dueChunks: undefined, due: [] });
  });
});

test('the list of findings names each record under each rule that counts it', async () => {
  await group.put({ overdue: OLD, future: NOW + DAY, gone: NOW - DAY });
  await group.put({ expired: NOW - 2 * DAY, fine: NOW, unread: NOW }, DAYS);
  await group.remove('gone', NOW);
  const read = group.records.read.bind(group.records);
  group.records.read = async (...call) => new Map([...(await read(...call)), ['unread', { errorName: 'Refused' }]]);
  const add = jest.fn();
  await group.scan(undefined, { findingList: { add } });
  expect(add.mock.calls.map(([rule, { id }]) => `${id} ${rule}`).sort()).toEqual([
    'expired records-awaiting-expiry',
    'future records-in-future',
    'future records-outliving',
    'gone records-soft-deleted',
    'overdue records-overdue',
    'unread records-unreadable',
  ]);
});

describe('over several pages', () => {
  const totalsOf = (...pages: object[][]) =>
    pages.reduce(
      (before, page) => {
        const results = new Map<string, any>(page.map((result, index) => [String(index), result]));
        return { ...before, ...addPage(before, [...results.keys()], results, NOW) };
      },
      { ...LIMIT, ...emptyTotals(LIMIT.limitSeconds) },
    );
  const living = (eventTime: number, days: number) => ({ eventTime, expiry: eventTime + days * DAY });

  test('the longest life leaves out the records that are findings', () => {
    expect(totalsOf([living(NOW, 9), living(OLD, 99)], [living(NOW, 2), living(NOW, 40)]).longestLifeMs).toBe(9 * DAY);
  });

  test('invalid event times are counted apart from other failures', () => {
    const [invalid, other] = [{ errorName: INVALID_EVENT_TIME }, { errorName: 'Refused' }];
    const counts = [totalsOf([other]), totalsOf([invalid, invalid, other], [other], [invalid])];
    expect(counts.map(({ invalidTimes }) => invalidTimes)).toEqual([undefined, 3]);
  });
});
