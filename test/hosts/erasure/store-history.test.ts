import { afterLook, NO_LOOK, onBasis } from '../../../lib/hosts/enforcer/erasure/store-history';
import { positionsIn, withPositions } from '../../../lib/operations/erase/position-set';
import { finding } from './scripted-run';

const LAG_SECONDS = 3_600;
const [STARTED_AT, NOW] = [LAG_SECONDS * 1_000, LAG_SECONDS * 1_000 + 1_000];
const NOTHING = { found: 0, erased: 0, left: 0, isClean: true, wasAbsent: true, seen: '', findings: [] };
const ERASED = { found: 2, erased: 2, wasAbsent: false };
const LEFT = { found: 3, erased: 1, left: 2, isClean: false, wasAbsent: false };

/** By default the look may erase, reads everything and finds nobody. */
function after({ before, job, result, summary, ...more }: any) {
  const progress = { job: { erases: true, startedAt: STARTED_AT, ...job }, inspection: { lagSeconds: LAG_SECONDS } };
  const look = { store: 'table', progress, summary: { isScanned: true, ...summary }, graceMs: 500, now: NOW, ...more };
  return afterLook({ ...NO_LOOK, ...before }, { ...NOTHING, ...result }, look);
}

// A settled store lets a request close, and nothing looks for the people after that.
describe('a store is settled', () => {
  const before = { quietSince: 0, isSettled: true };

  test('by a full look that finds nothing, once late data has had its time', () => {
    expect(after({ before }).isSettled).toBe(true);
  });

  test.each<[string, object]>([
    ['may only count', { job: { erases: false } }],
    ['could not read everything', { result: { isClean: false } }],
    ['was stopped', { isStopped: true }],
    ['did not reach the end', { summary: { isScanned: false } }],
    ['found someone, and erased them', { result: ERASED }],
    ['read only what was new', { job: { isInterim: true } }],
    ['began a moment too early', { job: { startedAt: STARTED_AT - 1 } }],
    ['is the first', { before: {} }],
  ])('not by a look that %s', (_, change) => {
    expect(after({ before, ...change }).isSettled).toBe(false);
  });
});

describe('the counts', () => {
  test('add up over the looks, and what the last look left is not found again', () => {
    const before = { found: 10, erased: 8, left: 2, seen: withPositions('', [0]) };
    const history = after({ before, result: { ...LEFT, seen: withPositions('', [9]) } });
    expect(history).toMatchObject({ found: 11, erased: 9, left: 2, wasFound: true, lookedAt: STARTED_AT });
    expect(positionsIn(history.seen)).toEqual([0, 9]);
  });

  test('do not fall if someone else removed what was left', () => {
    expect(after({ before: { found: 2, left: 2, wasFound: true } })).toMatchObject({
      found: 2,
      left: 0,
      wasFound: true,
    });
  });

  test('of a look that did not reach the end show nothing but its findings', () => {
    const findings = [finding('erasure-found')];
    const before = { found: 5, left: 5, isClean: true };
    expect(after({ before, summary: { isScanned: false }, result: { findings } })).toEqual({
      ...{ ...NO_LOOK, found: 5, left: 5, findings },
      ...{ isClean: false, isSettled: false, wasFound: false },
    });
  });

  test.each<[string, object, true | undefined]>([
    ['a step failed', { result: LEFT, summary: { mayBeMore: true } }, true],
    ['a worker crashed', { result: LEFT, isCountLost: true }, true],
    ['an earlier one may be', { before: { mayBeMore: true } }, true],
    ['a worker crashed, and all was seen to be gone', { result: ERASED, isCountLost: true }, undefined],
    ['something is just left', { result: LEFT }, undefined],
  ])('and whether they may be too low, if %s', (_, look, mayBeMore) => {
    expect(after(look).mayBeMore).toBe(mayBeMore);
  });
});

test.each<[string, object, number | undefined]>([
  ['starts with the first clean look', {}, NOW],
  ['does not start with a count', { job: { erases: false } }, undefined],
  ['does not start while a table has the person', { result: LEFT }, undefined],
  ['starts although Iceberg still has the files', { store: 'offline', result: LEFT }, NOW],
  ['goes on while nothing is found', { before: { quietSince: 7 } }, 7],
  ['goes on after late rows', { before: { quietSince: 7 }, store: 'offline', result: ERASED }, 7],
  ['starts again after a new item', { before: { quietSince: 7 }, result: ERASED }, NOW],
])('the time for late data %s', (_, look, quietSince) => {
  expect(after(look).quietSince).toBe(quietSince);
});

test('only a clean look spares later ones the older files', () => {
  const before = { cleanAt: 7 };
  expect([after({ before }).cleanAt, after({ before, result: LEFT }).cleanAt]).toEqual([STARTED_AT, 7]);
});

describe('people who are found again', () => {
  test.each([
    ['table', 0, 'problem', '2 items'],
    ['offline', 0, 'note', '2 rows'],
    ['offline', 1, 'problem', '2 rows'],
  ])('in the %s store, after %i returns, are a %s', (store, returns, level, text) => {
    expect(after({ store, before: { cleanAt: 7, returns }, result: ERASED })).toMatchObject({
      returns: returns + 1,
      findings: [{ rule: 'erasure-returned', level, text: expect.stringContaining(text) }],
    });
  });

  test.each<[string, object]>([
    ['no look was clean', { result: ERASED }],
    ['the last look left some', { before: { cleanAt: 7, left: 1 }, result: ERASED }],
    ['nobody is found', { before: { cleanAt: 7 } }],
  ])('have not come back if %s', (_, look) => {
    expect(after(look)).toMatchObject({ returns: 0, findings: [] });
  });
});

describe('waiting is only a note', () => {
  test.each([
    ['erasure-found', undefined, 'note'],
    ['erasure-needs-vacuum', NOW - 499, 'note'],
    ['erasure-needs-vacuum', NOW - 500, 'problem'],
    ['erasure-left', NOW, 'problem'],
  ])('%s, with VACUUM possible from %s, is a %s', (rule, vacuumAt, level) => {
    const result = { ...LEFT, findings: [finding(rule)] };
    expect(after({ result, summary: { vacuumAt } }).findings).toEqual([finding(rule, level)]);
  });

  test('and counts from the first deletion, until a look is clean', () => {
    const look = { before: { vacuumAt: 7 }, summary: { vacuumAt: NOW } };
    expect([after({ ...look, result: LEFT }).vacuumAt, after(look).vacuumAt]).toEqual([7, undefined]);
  });
});

describe('what earlier looks have shown', () => {
  const COUNTS = { found: 5, erased: 3, returns: 1, seen: 'x', mayBeMore: true, wasLost: true };
  const first = onBasis(NO_LOOK, 'table', 'first', 'user_id');
  const watched = { ...first, ...COUNTS, left: 2, wasFound: true, cleanAt: 7, isClean: true, quietSince: 7 };
  const unclear = (...rules: string[]) => ({ ...first, ...COUNTS, findings: rules.map((rule) => finding(rule)) });

  test('holds for the same store and attribute', () => {
    expect(onBasis(watched, 'table', 'first', 'user_id')).toEqual(watched);
  });

  test.each<[string, Parameters<typeof onBasis>, number[]]>([
    ['another attribute', [watched, 'table', 'first', 'email'], [2]],
    ["a new group's folder", [watched, 'offline', 'second', 'user_id'], [2]],
    ['a new table, since the items have gone', [watched, 'table', 'second', 'user_id'], []],
    ['another attribute, if nobody was found', [{ ...watched, wasFound: false }, 'table', 'first', 'email'], []],
    [
      'another attribute, if no item had the first',
      [unclear('erasure-attribute-unseen'), 'table', 'first', 'email'],
      [],
    ],
    ['another attribute, if no look at the first has ended', [unclear(), 'table', 'first', 'email'], [0]],
    [
      'another attribute, if the first left doubts',
      [unclear('erasure-attribute-unseen', 'erasure-items-in-doubt'), 'table', 'first', 'email'],
      [0],
    ],
    ['another attribute, after a last look', [{ ...watched, isSettled: true }, 'table', 'first', 'email'], []],
  ])('does not hold for %s', (_, change, unfinished) => {
    const history = onBasis(...change);
    expect(history).toEqual({
      ...NO_LOOK,
      ...COUNTS,
      wasFound: false,
      basis: history.basis,
      unfinished: history.unfinished,
    });
    expect(Object.values(history.unfinished!)).toEqual(unfinished);
  });

  test('is taken up again when the attribute is changed back', () => {
    const other = { ...onBasis(watched, 'table', 'first', 'email'), isClean: true };
    const back = onBasis(other, 'table', 'first', 'user_id');
    expect(back).toEqual({ ...first, ...COUNTS, left: 2, wasFound: true });
  });
});
