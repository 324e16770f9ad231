import type { PromiseInPeriod } from '../core/report';
import { dateOf } from '../core/time';
import { BACKLOG_RULES } from './backlog-rules';
import { allowedGapMs, datesIn, type Period } from './period';
import { PROMISE_RULES } from './promise';
import type { RunSummary } from './target-runs';

/** These make no data stay past the worst case. */
const HARMLESS_RULES = ['ttl-drift-repaired', 'count-incomplete', ...Object.keys(PROMISE_RULES)];
/** While a shorter limit waits, these are about that limit, and the earlier one still holds. */
const WAITING_RULES = ['deletions-start', 'notice-not-sent', ...BACKLOG_RULES];

/**
 * Judges a period by the runs on one target, oldest first, including those shortly before and after the period.
 *
 * A run with no findings proves the promise until the next run is overdue, and then for as long as the promise is
 * longer than the worst case. Time that no run proves is never counted as kept, and neither is the time from a
 * run that finds a legal hold to the next run.
 *
 * @param promiseOf the promise by which a run is judged
 */
export function promiseInPeriod(
  allRuns: readonly RunSummary[],
  { since, until, isPresent }: Period,
  promiseOf: (run: RunSummary) => number,
  latestSeconds: number,
): PromiseInPeriod {
  const [notKept, notProven, held] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const daysOf = (from: number, to: number): string[] => datesIn(Math.max(from, since), Math.min(to, until));
  const addGap = (from: number, to: number): void => daysOf(from, to).forEach((day) => notProven.add(day));
  for (const [index, { startedAt, oldestAgeSeconds }] of allRuns.entries()) {
    // Old data may have been there ever since the scan before the one that found it.
    const before = allRuns[index - 1];
    if (before?.scannedAt === undefined || before.isHeld) continue;
    addGap(Math.max(before.scannedAt, startedAt - (oldestAgeSeconds - promiseOf(before)) * 1_000), startedAt);
  }

  const runs = allRuns.filter(({ startedAt }) => isPresent || startedAt < until);
  // No report says when a promise was changed, so the time between runs is held to the shortest.
  const shortestSeconds = runs.reduce((least, run) => Math.min(least, promiseOf(run)), latestSeconds);
  const [first] = runs;
  // Before a store was created, it held nothing.
  const isNew =
    first?.createdAt !== undefined && first.startedAt - first.createdAt <= allowedGapMs(first.intervalSeconds);
  let provenUntil = isNew ? first.startedAt : (first?.createdAt ?? -Infinity);

  for (const [index, run] of runs.entries()) {
    const { startedAt, limitSeconds, enforcedLimitSeconds = limitSeconds } = run;
    const promiseSeconds = promiseOf(run);
    const excused = [...HARMLESS_RULES, ...(enforcedLimitSeconds > limitSeconds ? WAITING_RULES : [])];
    const findings = run.findings.filter(({ rule }) => !excused.includes(rule));
    if (run.isHeld) {
      const end = Math.min(startedAt + allowedGapMs(run.intervalSeconds), runs[index + 1]?.startedAt ?? Infinity);
      daysOf(startedAt, end).forEach((day) => held.add(day));
      addGap(provenUntil, startedAt);
      // What earlier runs proved ends here. Only a check with no findings accounts for the time until the next one.
      provenUntil = findings.length > 0 ? startedAt : startedAt + allowedGapMs(run.intervalSeconds);
      continue;
    }
    const spareSeconds = promiseSeconds - (run.worstSeconds + enforcedLimitSeconds - limitSeconds);
    if (startedAt >= since) {
      if (run.oldestAgeSeconds > promiseSeconds) notKept.add(dateOf(startedAt));
      // An earlier run proves nothing about a time for which this one shows a problem.
      if (findings.some(({ level }) => level === 'problem') || spareSeconds < 0) notProven.add(dateOf(startedAt));
    }
    if (findings.length > 0 || !(spareSeconds >= 0)) continue;
    addGap(provenUntil, startedAt);
    const extraSeconds = Math.max(0, spareSeconds - (promiseSeconds - shortestSeconds));
    provenUntil = Math.max(provenUntil, startedAt + allowedGapMs(run.intervalSeconds) + extraSeconds * 1_000);
  }
  addGap(provenUntil, until);

  const inPeriod = runs.filter(({ startedAt }) => startedAt >= since);
  const seconds = [...new Set(inPeriod.map(promiseOf))];
  return promiseWith({ seconds, daysNotKept: [...notKept], daysNotProven: [...notProven], daysHeld: [...held] });
}

/** Sorts the lists, and gives the verdict that follows from them. */
export function promiseWith({
  seconds,
  daysNotKept,
  daysNotProven,
  daysHeld = [],
}: Omit<PromiseInPeriod, 'verdict'>): PromiseInPeriod {
  const best = daysHeld.length > 0 ? 'held' : 'kept';
  return {
    verdict: daysNotKept.length > 0 ? 'not-kept' : daysNotProven.length > 0 ? 'not-proven' : best,
    seconds: [...new Set(seconds)].sort((one, other) => one - other),
    daysNotKept: [...new Set(daysNotKept)].sort(),
    daysNotProven: [...new Set(daysNotProven)].filter((day) => !daysNotKept.includes(day)).sort(),
    ...(best === 'held' && { daysHeld: daysHeld.toSorted() }),
  };
}
