import type { Finding } from '../../../core/finding';
import { sum } from '../../../core/lists';
import { reportTime, type StoreFigures, type WorstCase } from '../../../core/report';
import { noBound, worstCaseOf } from '../../../core/worst-case';
import { runFinding } from '../../../engine/rules';
import type { Summary } from '../../../engine/work';
import type { FailedRecord } from '../../../stores/online/failed-records';
import { agesOf } from './ages';
import { deletedCount, type DeletionState } from './deletion';
import { partsOf, type OnlineProgress } from './phases';
import { onlineFinding } from './rules';
import type { ScanState } from './scan';

export function summarize(progress: OnlineProgress): Summary {
  const [scan] = partsOf(progress, 'scan');
  const deletions = partsOf(progress, 'delete');
  const dataFindings = scan ? recordFindings(progress, scan) : [];
  const findings = [...settingsFindings(progress), ...dataFindings];
  if (deletions.some((part) => part.hasLostAnswer)) findings.push(runFinding('count-incomplete', {}));
  const worstCase = progress.inspection.unavailable ? undefined : boundOf(progress, scan);
  const isCountIncomplete = scan !== undefined && hasRefusedReads(scan);
  // A backlog without the records that were refused says little, but deletions always have to be on record.
  const hasFigures = scan?.isDone && (!isCountIncomplete || deletions.length > 0);
  return {
    findings,
    dataFindings,
    isScanned: scan?.isDone === true && !progress.job.due,
    isCountIncomplete,
    hasFailures: isCountIncomplete || deletions.some(({ failed }) => failed > 0),
    dueChunks: scan?.dueChunks === undefined ? undefined : [scan.dueChunks],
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
  const { limitSeconds, schedule, due } = progress.job;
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
    // Notes describe the whole store, and a run that reads only the due records hasn't seen that.
  ].filter(({ details, level }) => details.count > 0 && !(due && level === 'note'));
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
  const oldestFoundTime = oldest === undefined ? undefined : reportTime(oldest);
  const figures = {
    unit: 'record' as const,
    backlog,
    deleted: sum(deletions, deletedCount),
    repaired: 0,
    oldestFoundTime,
  };
  if (progress.job.due) return { ...figures, counts: { scanned, overdue, unreadable, spared, failed } };
  return {
    ...figures,
    counts: { scanned, overdue, awaitingExpiry, outliving, future, softDeleted, unreadable, spared, failed },
    ages: agesOf(scan),
    oldestEventTime: oldestFoundTime,
    oldestGoneBy:
      oldest === undefined || seconds === undefined
        ? undefined
        : reportTime(Math.max(oldest + seconds * 1_000, scan.startedAt)),
  };
}

function boundOf({ job, inspection }: OnlineProgress, scan: ScanState | undefined): WorstCase {
  const { limitSeconds, schedule } = job;
  if (scan?.invalidTimes) return noBound('Some records have no valid event time, so nothing deletes them by age.');
  if (schedule?.isEnforcing) return worstCaseOf({ store: 'online', limitSeconds, enforcer: schedule });

  const { overdue = 0, outliving = 0, unreadable = 0, softDeleted = 0 } = { ...scan?.counts };
  const { liveSeconds, isInMemory } = inspection;
  if (isInMemory)
    return noBound("AWS doesn't document that the InMemory tier applies a TTL, and no enforcer deletes here.");
  if (liveSeconds == null || overdue + outliving + unreadable > 0) {
    return noBound('Some records will not expire in time, and nothing is known to delete them.');
  }
  if (softDeleted > 0)
    return noBound('Soft-deleted identifiers are of unknown age, and nothing is known to delete them.');
  // The service may round an expiry by a second.
  const longestSeconds = Math.ceil((scan?.longestLifeMs ?? 0) / 1_000);
  return worstCaseOf({
    store: 'online',
    limitSeconds: longestSeconds > liveSeconds + 1 ? longestSeconds : liveSeconds,
  });
}

function errorNames(failures: readonly FailedRecord[]): string[] {
  return [...new Set(failures.map(({ errorName }) => errorName))].sort();
}
