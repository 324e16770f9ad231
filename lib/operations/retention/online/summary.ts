import type { FindingOf } from '../../../core/finding';
import { reportTime, type AgeBand, type StoreFigures, type WorstCase } from '../../../core/report';
import { DAY_SECONDS } from '../../../core/time';
import { duration } from '../../../core/words';
import type { Summary } from '../../../engine/work';
import type { FailedRecord } from '../../../stores/online/failed-records';
import { bandEdges } from './ages';
import { deletedCount, type DeletionState } from './deletion';
import { partsOf, type OnlineProgress } from './phases';
import type { OnlineRules } from './rules';
import type { ScanState } from './scan';

type OnlineFinding = FindingOf<OnlineRules>;

/** AWS says that it deletes an expired record "within a few days", and gives no upper bound. */
const EXPIRY_LAG_SECONDS = 7 * DAY_SECONDS;

export function summarize(progress: OnlineProgress): Summary {
  const [scan] = partsOf(progress, 'scan');
  const findings = [...settingsFindings(progress), ...(scan ? recordFindings(progress, scan) : [])];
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

function settingsFindings(progress: OnlineProgress): OnlineFinding[] {
  const { unavailable, status, isInMemory } = progress.inspection;
  if (unavailable === 'missing') return [{ rule: 'group-missing', level: 'not-checked', details: {} }];
  if (unavailable === 'no-online-store') return [{ rule: 'no-online-store', level: 'not-checked', details: {} }];
  if (unavailable) return [{ rule: 'group-not-ready', level: 'not-checked', details: { status } }];
  const tier: OnlineFinding[] = isInMemory ? [{ rule: 'ttl-on-in-memory', level: 'note', details: {} }] : [];
  return [...ttlFindings(progress), ...tier];
}

function ttlFindings(progress: OnlineProgress): OnlineFinding[] {
  const { limitSeconds, schedule } = progress.job;
  const { liveSeconds = null } = progress.inspection;
  const details = { liveSeconds, limitSeconds };
  if (!schedule) {
    return (liveSeconds ?? Infinity) > limitSeconds ? [{ rule: 'ttl-over-limit', level: 'problem', details }] : [];
  }
  if (liveSeconds === limitSeconds) return [];
  const [repair] = partsOf(progress, 'repair');
  if (!repair?.isDone) return [{ rule: 'ttl-drift', level: 'problem', details }];
  if (!repair.failure) return [{ rule: 'ttl-drift-repaired', level: 'problem', details }];
  return [{ rule: 'ttl-repair-failed', level: 'problem', details: { ...details, problem: repair.failure } }];
}

function recordFindings(progress: OnlineProgress, scan: ScanState): OnlineFinding[] {
  const { limitSeconds, schedule } = progress.job;
  const isEnforcing = schedule?.isEnforcing === true;
  const { counts } = scan;
  const deletions = partsOf(progress, 'delete');
  const accepted = sum(deletions, ({ softDeleted }) => softDeleted.accepted);
  const errors = errorNames(deletions.flatMap(({ failures }) => failures));
  const findings = [
    {
      rule: 'records-overdue',
      level: 'problem',
      details: { count: backlogOf(scan, deletions), limitSeconds, isEnforcing },
    },
    { rule: 'deletions-failed', level: 'problem', details: { count: sum(deletions, ({ failed }) => failed), errors } },
    { rule: 'records-in-future', level: 'problem', details: { count: counts.future } },
    {
      rule: 'records-unreadable',
      level: 'not-checked',
      details: { count: counts.unreadable, errors: errorNames(scan.failures) },
    },
    {
      rule: 'records-outliving',
      level: isEnforcing ? 'note' : 'problem',
      details: { count: counts.outliving, limitSeconds, isEnforcing },
    },
    { rule: 'records-awaiting-expiry', level: 'note', details: { count: counts.awaitingExpiry } },
    { rule: 'records-soft-deleted', level: 'note', details: { count: counts.softDeleted, accepted } },
  ] satisfies OnlineFinding[];
  return findings.filter(({ details }) => details.count > 0);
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

function agesOf({ bands, limitSeconds }: ScanState): AgeBand[] {
  const edges = [null, 0, ...bandEdges(limitSeconds), null];
  return bands.map((count, index) => ({
    overSeconds: edges[index] ?? null,
    upToSeconds: edges[index + 1] ?? null,
    count,
  }));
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

function sum(deletions: readonly DeletionState[], of: (part: DeletionState) => number): number {
  return deletions.reduce((total, part) => total + of(part), 0);
}

function errorNames(failures: readonly FailedRecord[]): string[] {
  return [...new Set(failures.map(({ errorName }) => errorName))].sort();
}
