import { summarize } from '../../lib/operations/erase/summary';
import { newPart } from '../../lib/operations/erase/tally';
import { Erasure } from '../../lib/operations/erase/work';

// Which phase follows, and what the parts of the phases add up to.

const done = (count?: number, more: object = {}) => ({
  ...{ ...newPart(0, 1), isDone: true, read: 1, chunks: count ? 1 : 0 },
  requests: count === undefined ? {} : { 0: { count } },
  ...more,
});
const unfinished = (count?: number, more: object = {}) => done(count, { isDone: false, ...more });

function progressOf(phases: Record<string, object[]>, job: object = {}, inspection: object = {}): any {
  return {
    job: { erases: true, requests: 1, ...job },
    inspection: { identity: 'first', findings: [], ...inspection },
    phases: Object.entries(phases).map(([name, parts]) => ({ name, parts })),
  };
}

function resultOf(progress: any, store: Parameters<typeof summarize>[0] = 'table') {
  const { results, ...summary } = summarize(store, progress);
  const { findings, ...first } = results[0]!;
  return { ...summary, ...first, rules: findings.map(({ rule }) => rule), texts: findings.map(({ text }) => text) };
}

describe('the next phase', () => {
  function nextOf(progress: object, isByStatements = false) {
    const eraser: any = { partsOf: () => 3, byStatements: { appliesTo: () => isByStatements } };
    const phase = new Erasure(eraser, {} as any).nextPhase(progress as any);
    return phase && [phase.name, phase.makesChanges, phase.parts.length];
  }
  const [FIND, CHECK] = ['find', 'check'].map((name) => [name, false, 3]);

  test.each<[string, object, unknown, boolean?]>([
    ['is a look, which changes nothing', progressOf({}), FIND],
    ['is none with no request', progressOf({}, { requests: 0 }), undefined],
    ['has a part for each that found someone', progressOf({ find: [done(1), done(), done(2)] }), ['erase', true, 2]],
    ['is none if nobody was found', progressOf({ find: [done()] }), undefined],
    ['has no statement for doubts alone', progressOf({ find: [done(0)] }), undefined, true],
    ['is none after changes that were read back', progressOf({ find: [done(1)], erase: [done(1)] }), undefined],
    [
      'is a second look after a resumed erasure',
      progressOf({ find: [done(1)], erase: [done(1)] }, { isResumed: true }),
      CHECK,
    ],
    ['and after a resumed count', progressOf({ find: [done()] }, { isResumed: true }), CHECK],
  ])('%s', (...[, progress, phase, isByStatements]) => {
    expect(nextOf(progress, isByStatements)).toEqual(phase);
  });
});

test.each([
  ['online', '2 records'],
  ['offline', '2 rows'],
  ['table', '2 items'],
] as const)('the %s store counts %s', (store, text) => {
  expect(resultOf(progressOf({ find: [done(2)] }), store).texts).toEqual([`The people are in ${text}.`]);
});

test('a look with one unfinished part is not a pass', () => {
  expect(resultOf(progressOf({ find: [done(), unfinished()] }))).toMatchObject({ isScanned: false, isClean: false });
});

test('nor is a run whose last phase has not ended, although nothing seems to be left', () => {
  const progress = progressOf({ find: [done(1)], erase: [done(1)], check: [unfinished()] });
  expect(resultOf(progress)).toMatchObject({ erased: 1, left: 0, isClean: false });
});

test('the second look decides what is left, and new data does not lower what was erased', () => {
  const check = [done(0, { requests: { 0: { count: 5, again: 1 } } })];
  expect(resultOf(progressOf({ find: [done(3)], erase: [done(3)], check }))).toMatchObject({
    erased: 2,
    left: 5,
    rules: ['erasure-left'],
  });
});

test('what went between two counts was not erased by this run', () => {
  expect(resultOf(progressOf({ find: [done(3)], check: [done()] }))).toMatchObject({ found: 3, erased: 0, left: 0 });
});

test.each<[string, Record<string, object[]>, boolean]>([
  ['a step that failed', { erase: [done(1), unfinished(0, { isUnsure: true })] }, true],
  ['statements', { erase: [done(0, { statements: { failures: [] } })] }, true],
  ['steps that ended well', { erase: [unfinished(1)] }, false],
  ['a second look', { erase: [done(0, { isUnsure: true })], check: [done()] }, false],
])('whether more may be gone after %s', (_, phases, mayBeMore) => {
  expect(resultOf(progressOf({ find: [done(3)], ...phases })).mayBeMore).toBe(mayBeMore);
});

test('records that were not read are counted, with no folder', () => {
  const { texts } = resultOf(progressOf({ find: [done(0, { failures: { InternalFailure: 2 } })] }), 'online');
  expect(texts).toEqual(['It is not known whether the people are in 2 records (InternalFailure).']);
});

test('an attribute that no item has matters only to its own requests, and not in an empty table', () => {
  const cleanAfter = (read: number) => {
    const job = { requests: 2, attributeOf: ['seller', 'user'] };
    const { results, knownAttributes } = summarize(
      'table',
      progressOf({ find: [done(0, { read })] }, job, { undeclared: ['seller'] }),
    );
    return [...results.map(({ isClean }) => isClean), ...knownAttributes];
  };
  expect([cleanAfter(1), cleanAfter(0)]).toEqual([
    [false, true],
    [true, true],
  ]);
});
