import type { Finding } from '../../../core/finding';
import { sum } from '../../../core/lists';
import { reportTime, type StoreFigures, type WorstCase } from '../../../core/report';
import { duration } from '../../../core/words';
import { runFinding } from '../../../engine/rules';
import type { Summary } from '../../../engine/work';
import type { FailedRecord } from '../../../stores/online/failed-records';
import { agesOf, EXPIRY_LAG_SECONDS } from './ages';
import { deletedCount, type DeletionState } from './deletion';
import { partsOf, type OnlineProgress } from './phases';
import { onlineFinding } from './rules';
import type { ScanState } from './scan';

export function summarize(progress: OnlineProgress): Summary {
  const [scan] = partsOf(progress, 'scan');
  const findings = [...settingsFindings(progress), ...(scan ? recordFindings(progress, scan) : [])];
  if (partsOf(progress, 'delete').some((part) => part.hasLostAnswer)) findings.push(runFinding('count-incomplete', {}));
  const worstCase = progress.inspection.unavailable ? undefined : worstCaseOf(progress, scan);
  // A backlog without the records that were refused says little, but deletions always have to be on record.
  const hasFigures = scan?.isDone && (!hasRefusedReads(scan) || partsOf(progress, 'delete').length > 0);
  return {
    findings,
    isScanned: scan?.isDone === true,
    isCountIncomplete: scan !== undefined && hasRefusedReads(scan),
    // A writer has given records an expiry beyond the limit, and is likely to write more of them.
    needsRescan: scan !== undefined && scan.counts.outliving + scan.counts.overdue > 0,
    figures: hasFigures ? figuresOf(progress, scan, worstCase) : undefined,
    worstCase,
  };
}

/** A record with no valid event time is never deleted, but one whose read was refused may be by the next run. */
function hasRefusedReads({ counts, invalidTimes = 0 }: ScanState): boolean {
  return counts.unreadable > invalidTimes;
}

function settingsFindings(progress: OnlineProgress): Finding[] {
  const { unavailable, status, isInMemory } = progress.inspection;
  if (unavailable === 'group-not-ready') return [onlineFinding(unavailable, { status })];
  if (unavailable) return [onlineFinding(unavailable, {})];
  return [...ttlFindings(progress), ...(isInMemory ? [onlineFinding('ttl-on-in-memory', {})] : [])];
}

function ttlFindings(progress: OnlineProgress): Finding[] {
  const { limitSeconds, schedule } = progress.job;
  const { liveSeconds = null } = progress.inspection;
  const details = { liveSeconds, limitSeconds };
  if (!schedule) return (liveSeconds ?? Infinity) > limitSeconds ? [onlineFinding('ttl-over-limit', details)] : [];
  if (liveSeconds === limitSeconds) return [];
  const [repair] = partsOf(progress, 'repair');
  if (!repair?.isDone) return [onlineFinding('ttl-drift', details)];
  if (!repair.failure) return [onlineFinding('ttl-drift-repaired', details)];
  return [onlineFinding('ttl-repair-failed', { ...details, problem: repair.failure })];
}

function recordFindings(progress: OnlineProgress, scan: ScanState): Finding[] {
  const { limitSeconds, schedule } = progress.job;
  const isEnforcing = schedule?.isEnforcing === true;
  const { counts } = scan;
  const deletions = partsOf(progress, 'delete');
  const accepted = sum(deletions, ({ softDeleted }) => softDeleted.accepted);
  const errors = errorNames(deletions.flatMap(({ failures }) => failures));
  const level = isEnforcing ? 'note' : 'problem';
  return [
    onlineFinding('records-overdue', { count: backlogOf(scan, deletions), limitSeconds, isEnforcing }),
    onlineFinding('deletions-failed', { count: sum(deletions, ({ failed }) => failed), errors }),
    onlineFinding('records-in-future', { count: counts.future }),
    onlineFinding('records-unreadable', { count: counts.unreadable, errors: errorNames(scan.failures) }),
    onlineFinding('records-outliving', { count: counts.outliving, limitSeconds, isEnforcing }, level),
    onlineFinding('records-awaiting-expiry', { count: counts.awaitingExpiry }),
    onlineFinding('records-soft-deleted', { count: counts.softDeleted, accepted }),
  ].filter(({ details }) => details.count > 0);
}

/** The old records that are left, but never more than were overdue: an expired record is AWS's to delete. */
function backlogOf({ counts }: ScanState, deletions: readonly DeletionState[]): number {
  return Math.min(counts.overdue, counts.old - sum(deletions, (part) => deletedCount(part) + part.spared));
}

function figuresOf(progress: OnlineProgress, scan: ScanState, worstCase: WorstCase | undefined): StoreFigures {
  const { scanned, overdue, awaitingExpiry, outliving, future, softDeleted, unreadable } = scan.counts;
  const deletions = partsOf(progress, 'delete');
  const [spared, failed] = [sum(deletions, (part) => part.spared), sum(deletions, (part) => part.failed)];
  const backlog = backlogOf(scan, deletions);
  const { oldestEventTime: oldest } = scan;
  const seconds = backlog === 0 && !hasRefusedReads(scan) ? (worstCase?.seconds ?? undefined) : undefined;
  return {
    unit: 'record',
    counts: { scanned, overdue, awaitingExpiry, outliving, future, softDeleted, unreadable, spared, failed },
    backlog,
    deleted: sum(deletions, deletedCount),
    repaired: 0,
    ages: agesOf(scan),
    oldestEventTime: oldest === undefined ? undefined : reportTime(oldest),
    oldestGoneBy:
      oldest === undefined || seconds === undefined
        ? undefined
        : reportTime(Math.max(oldest + seconds * 1_000, scan.startedAt)),
  };
}

function worstCaseOf({ job, inspection }: OnlineProgress, scan: ScanState | undefined): WorstCase {
  const { limitSeconds, schedule, enforcedSeconds } = job;
  const lag = `AWS gives no upper bound for deleting an expired record, and ${duration(EXPIRY_LAG_SECONDS)} is our allowance.`;
  if (schedule?.isEnforcing) {
    const untilScan = schedule.fullScanIntervalSeconds + schedule.intervalSeconds;
    const text =
      `The limit, plus at most ${duration(untilScan)} until the next scan, plus the time that AWS takes. ${lag} ` +
      'A record that is written with an old event time can stay that long after the write, without the limit. ' +
      `Add the duration of a run.${enforcedSeconds === limitSeconds ? '' : ' This holds after the waiting period.'}`;
    return { seconds: limitSeconds + untilScan + EXPIRY_LAG_SECONDS, text };
  }
  const { overdue = 0, outliving = 0, unreadable = 0 } = { ...scan?.counts };
  const { liveSeconds } = inspection;
  if (liveSeconds == null || overdue + outliving + unreadable > 0) {
    return { seconds: null, text: 'Some records will not expire in time, and nothing is known to delete them.' };
  }
  const text =
    `The ${liveSeconds > limitSeconds ? 'default TTL' : 'limit'}, plus the time that AWS takes. ${lag} ` +
    'This does not hold for a record that a writer gives a longer TTL.';
  return { seconds: Math.max(liveSeconds, limitSeconds) + EXPIRY_LAG_SECONDS, text };
}

function errorNames(failures: readonly FailedRecord[]): string[] {
  return [...new Set(failures.map(({ errorName }) => errorName))].sort();
}
