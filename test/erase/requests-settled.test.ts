import { afterLook, NO_LOOK, type Look } from '../../lib/hosts/enforcer/erasure/store-history';
import type { RequestResult } from '../../lib/operations/erase/summary';

// A settled store lets a request close, and nothing looks for the people after that.

const LAG_SECONDS = 3_600;
const LAST_LOOK = { erases: true, isInterim: false, startedAt: LAG_SECONDS * 1_000 };
const NOTHING = { found: 0, erased: 0, left: 0, isClean: true, wasAbsent: true, seen: '', findings: [] };

interface Change {
  job?: Partial<typeof LAST_LOOK>;
  result?: Partial<RequestResult>;
  isStopped?: boolean;
  isScanned?: boolean;
}

function isSettled({ job, result, isStopped = false, isScanned = true }: Change): boolean | undefined {
  const progress = { job: { ...LAST_LOOK, ...job }, inspection: { lagSeconds: LAG_SECONDS } };
  const look = { store: 'table', progress, summary: { isScanned }, isStopped, now: LAST_LOOK.startedAt + 1_000 };
  return afterLook({ ...NO_LOOK, quietSince: 0, isSettled: true }, { ...NOTHING, ...result }, look as Look).isSettled;
}

test('a full look that finds nothing, once late data has had its time, settles a store', () => {
  expect(isSettled({})).toBe(true);
});

test.each<[string, Change]>([
  ['may only count', { job: { erases: false } }],
  ['could not read everything', { result: { isClean: false } }],
  ['was stopped', { isStopped: true }],
  ['did not reach the end', { isScanned: false }],
  ['found someone, and erased them', { result: { wasAbsent: false, found: 1, erased: 1 } }],
  ['read only what was new', { job: { isInterim: true } }],
  ['began a moment too early', { job: { startedAt: LAST_LOOK.startedAt - 1 } }],
])('a look that %s does not', (_, change) => {
  expect(isSettled(change)).toBe(false);
});
