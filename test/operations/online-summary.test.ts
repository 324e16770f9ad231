import { startDeletion } from '../../lib/operations/retention/online/deletion';
import { startScan } from '../../lib/operations/retention/online/scan';
import { summarize } from '../../lib/operations/retention/online/summary';
import { targetReport } from '../../lib/reports/target-report';

const DAY = 86_400;
const LIMIT = 30 * DAY;
const NOW = Date.parse('2027-02-01T00:00:00Z');
const schedule = (isEnforcing: boolean) => ({
  schedule: { isEnforcing, intervalSeconds: DAY, fullScanIntervalSeconds: 7 * DAY },
});
const ENFORCED = { ...schedule(true), enforcedSeconds: LIMIT };
const failures = (...names: string[]) => names.map((errorName) => ({ id: 'secret', errorName, message: 'secret' }));

interface Run {
  job?: object;
  inspection?: object;
  repair?: object;
  /** Null for a run with no scan. */
  counts?: object | null;
  scan?: object;
  deletions?: object[];
}

function progressOf({ job, inspection, repair, counts, scan, deletions }: Run): any {
  const start = startScan({ limitSeconds: LIMIT, startedAt: NOW });
  const phases = [
    repair && { name: 'repair', parts: [repair] },
    counts !== null && {
      name: 'scan',
      parts: [{ ...start, isDone: true, counts: { ...start.counts, ...counts }, ...scan }],
    },
    deletions && { name: 'delete', parts: deletions.map((part) => ({ ...startDeletion(NOW), ...part })) },
  ];
  return {
    job: { startedAt: NOW, limitSeconds: LIMIT, scans: counts !== null, ...job },
    inspection: { liveSeconds: LIMIT, liveTtl: '30 days', ...inspection },
    phases: phases.filter(Boolean),
  };
}

const summaryOf = (run: Run) => summarize(progressOf(run));
const findingsOf = (run: Run) => summaryOf(run).findings.map(({ rule, level, details }) => [rule, level, details]);

describe('the settings', () => {
  const drift = { liveSeconds: DAY, limitSeconds: LIMIT };
  const drifted = { job: ENFORCED, inspection: { liveSeconds: DAY } };

  test.each<[Run, string?, object?]>([
    [{ inspection: { unavailable: 'group-missing', status: 'x' } }, 'group-missing', {}],
    [{ inspection: { unavailable: 'group-not-ready', status: 'Creating' } }, 'group-not-ready', { status: 'Creating' }],
    [{ inspection: { isInMemory: true } }, 'ttl-on-in-memory', {}],
    [{}],
    [{ inspection: { liveSeconds: DAY } }],
    [{ inspection: { liveSeconds: LIMIT + 1 } }, 'ttl-over-limit', { ...drift, liveSeconds: LIMIT + 1 }],
    [{ inspection: { liveSeconds: null } }, 'ttl-over-limit', { ...drift, liveSeconds: null }],
    [{ job: ENFORCED }],
    [drifted, 'ttl-drift', drift],
    [{ ...drifted, repair: { isDone: false } }, 'ttl-drift', drift],
    [{ ...drifted, repair: { isDone: true } }, 'ttl-drift-repaired', drift],
    [
      { ...drifted, repair: { isDone: true, failure: { kind: 'k' } } },
      'ttl-repair-failed',
      { ...drift, problem: { kind: 'k' } },
    ],
  ])('of %j give %s', (...[run, rule, details]) => {
    expect(findingsOf({ ...run, counts: null })).toEqual(rule ? [[rule, expect.any(String), details]] : []);
  });
});

describe('a run that found every kind of record', () => {
  const counts = {
    scanned: 99,
    old: 20,
    overdue: 15,
    awaitingExpiry: 5,
    outliving: 4,
    future: 3,
    softDeleted: 9,
    unreadable: 3,
  };
  const scan = { invalidTimes: 3, failures: failures('B', 'A', 'B') };
  const deletions = [
    { deleted: 4, spared: 1, failed: 1, softDeleted: { accepted: 2, refused: 1 }, failures: failures('D') },
    {
      deleted: 1,
      deletedAhead: 3,
      spared: 2,
      failed: 1,
      softDeleted: { accepted: 5, refused: 0 },
      failures: failures('C'),
    },
  ];

  test.each([
    [ENFORCED, true, 'note'],
    [schedule(false), false, 'problem'],
    [{}, false, 'problem'],
  ])('has a finding for each, with no identifier (%#)', (job, isEnforcing, level) => {
    expect(findingsOf({ job, counts, scan, deletions })).toEqual([
      ['records-overdue', 'problem', { count: 10, limitSeconds: LIMIT, isEnforcing }],
      ['deletions-failed', 'problem', { count: 2, errors: ['C', 'D'] }],
      ['records-in-future', 'problem', { count: 3 }],
      ['records-unreadable', 'not-checked', { count: 3, errors: ['A', 'B'] }],
      ['records-outliving', level, { count: 4, limitSeconds: LIMIT, isEnforcing }],
      ['records-awaiting-expiry', 'note', { count: 5 }],
      ['records-soft-deleted', 'note', { count: 9, accepted: 7 }],
    ]);
  });

  test('says so if one of its workers may have deleted more', () => {
    expect(findingsOf({ deletions: [{}, { hasLostAnswer: true }] })).toEqual([['count-incomplete', 'not-checked', {}]]);
  });

  test('adds up its workers', () => {
    const { figures } = summaryOf({ counts, scan, deletions });
    expect(figures).toMatchObject({ unit: 'record', backlog: 10, deleted: 7, repaired: 0 });
    expect(figures?.counts).toEqual({ ...counts, old: undefined, spared: 3, failed: 2 });
    expect(summaryOf({ counts, scan }).figures?.backlog).toBe(15);
  });
});

test.each<[string, Run, boolean[]]>([
  ['no scan', { counts: null }, [false, false, false, false]],
  ['a scan that did not end', { scan: { isDone: false } }, [false, false, false, false]],
  ['a complete scan', {}, [true, false, false, true]],
  ['invalid event times', { counts: { unreadable: 1 }, scan: { invalidTimes: 1 } }, [true, false, false, true]],
  ['refused reads', { counts: { unreadable: 1 } }, [true, true, true, false]],
  ['refused reads and deletions', { counts: { unreadable: 1 }, deletions: [{}] }, [true, true, true, true]],
  ['deletions that worked', { deletions: [{}] }, [true, false, false, true]],
  ['a failed deletion', { deletions: [{}, { failed: 1 }] }, [true, false, true, true]],
  ['only the due records', { job: { due: {} } }, [false, false, false, true]],
])('with %s: scanned, incomplete, has failures, has figures', (_, run, expected) => {
  const { isScanned, isCountIncomplete, hasFailures, figures } = summaryOf(run);
  expect([isScanned, isCountIncomplete, hasFailures, figures !== undefined]).toEqual(expected);
});

test('a run that reads only the due records reports their problems, and nothing about the whole store', () => {
  const counts = { scanned: 3, old: 2, overdue: 2, awaitingExpiry: 1 };
  const { findings, figures } = summaryOf({ job: { ...ENFORCED, due: {} }, counts, deletions: [{ spared: 1 }] });
  expect(findings.map(({ rule }) => rule)).toEqual(['records-overdue']);
  expect(figures?.counts).toEqual({ scanned: 3, overdue: 2, unreadable: 0, spared: 1, failed: 0 });
});

test('a scan gives the size of its due list, if it has one', () => {
  expect([summaryOf({ scan: { dueChunks: 2 } }).dueChunks, summaryOf({}).dueChunks]).toEqual([[2], undefined]);
});

test("the worst case takes a record's life that is longer by a second for the rounded TTL", () => {
  const secondsOver = (more: number) =>
    Number(summaryOf({ scan: { longestLifeMs: (LIMIT + more) * 1_000 } }).worstCase?.seconds) - (LIMIT + 7 * DAY);
  expect([1, 2].map(secondsOver)).toEqual([0, 2]);
});

describe('the worst case', () => {
  test.each<[string, Run, number | null | undefined]>([
    ['no group', { inspection: { unavailable: 'group-missing' } }, undefined],
    ['an enforcer', { job: ENFORCED, counts: { overdue: 1 } }, 38],
    ['an enforcer that waits', { job: schedule(true) }, 38],
    ['only the TTL', { job: schedule(false) }, 37],
    ['a shorter TTL', { inspection: { liveSeconds: DAY }, counts: null }, 8],
    [
      'a record with a longer TTL than the default',
      { inspection: { liveSeconds: DAY }, scan: { longestLifeMs: 28 * DAY * 1_000 } },
      35,
    ],
    ['an enforcer and a record with no valid time', { job: ENFORCED, scan: { invalidTimes: 1 } }, null],
    ['a longer TTL', { inspection: { liveSeconds: 40 * DAY } }, 47],
    ['no TTL', { inspection: { liveSeconds: null } }, null],
    ['only the TTL of an in-memory group', { job: schedule(false), inspection: { isInMemory: true } }, null],
    ['an enforcer on an in-memory group', { job: ENFORCED, inspection: { isInMemory: true } }, 38],
    ...['overdue', 'outliving', 'unreadable', 'softDeleted'].map((name): any => [
      `a record that is ${name}`,
      { counts: { [name]: 1 } },
      null,
    ]),
  ])('with %s', (_, run, days) => {
    const { worstCase } = summaryOf(run);
    expect(worstCase?.seconds).toBe(days && days * DAY);
    expect(worstCase?.text).toMatchSnapshot();
  });

  test.each<[string, Run, number, string?]>([
    ['young data', {}, 10, '2027-02-28T00:00:00Z'],
    ['data that should be gone', {}, 90, '2027-02-01T00:00:00Z'],
    ['a backlog', { job: ENFORCED, counts: { old: 1, overdue: 1 } }, 10],
    ['refused reads', { job: ENFORCED, counts: { unreadable: 1 }, deletions: [{}] }, 10],
    ['no bound', { inspection: { liveSeconds: null } }, 10],
  ])('says when the oldest record is gone only if that is known: %s', (...[, run, ageDays, oldestGoneBy]) => {
    const oldestEventTime = NOW - ageDays * DAY * 1_000;
    const { figures } = summaryOf({ ...run, scan: { oldestEventTime } });
    expect([Date.parse(figures!.oldestEventTime!), figures!.oldestGoneBy]).toEqual([oldestEventTime, oldestGoneBy]);
  });

  test('gives an empty group no times', () => {
    expect(summaryOf({}).figures).toMatchObject({ oldestEventTime: undefined, oldestGoneBy: undefined });
  });
});

describe("a target's report", () => {
  const heading: any = { store: 'online', name: 'g' };
  const stop: any = { rule: 'run-stopped', level: 'not-checked' };

  test('of a run that read no settings has only the findings of the run', () => {
    expect(targetReport(heading, [stop])).toEqual({ ...heading, result: 'not-checked', findings: [stop] });
  });

  test("has the run's findings before the store's, and the worst result of both", () => {
    const progress = progressOf({ counts: { future: 1 } });
    const summary = summarize(progress);
    expect(targetReport(heading, [stop], progress, summary)).toEqual({
      ...heading,
      result: 'finding',
      liveTtl: '30 days',
      scannedAt: '2027-02-01T00:00:00Z',
      figures: summary.figures,
      worstCase: summary.worstCase,
      findings: [stop, ...summary.findings],
    });
  });

  test.each<[string, Run, boolean]>([
    ['a scan that did not end', { job: ENFORCED, scan: { isDone: false } }, false],
    ['an incomplete count', { job: ENFORCED, counts: { unreadable: 1 } }, false],
    ['an audit of only the settings', { counts: null }, false],
    ['a missing group', { counts: null, inspection: { unavailable: 'group-missing' } }, false],
    ['an enforcer that needed no scan', { job: ENFORCED, counts: null }, true],
    ['part of a scan that already shows no bound', { counts: { overdue: 1 }, scan: { isDone: false } }, true],
  ])('after %s has a worst case only if that is true of all the data', (_, run, isKnown) => {
    const progress = progressOf(run);
    expect(targetReport(heading, [], progress, summarize(progress)).worstCase !== undefined).toBe(isKnown);
  });
});
