import type { Finding } from '../core/finding';
import { isHeld } from '../core/legal-hold';
import { groupBy, sum } from '../core/lists';
import { reportTime, type LimitInPeriod, type TargetHistory, type TargetResult } from '../core/report';
import { dateOf, DAY_MS, HOUR_MS } from '../core/time';
import type { StoredReport } from './parse-report';
import { allowedGapMs, type Period } from './period';
import { reportFinding } from './rules';
import type { UnreadReport } from './stored-reports';

/** As much of each run as the history needs. Times are epoch milliseconds. */
export interface RunSummary extends Pick<LimitInPeriod, 'limitSeconds' | 'deleted' | 'repaired'> {
  readonly startedAt: number;
  readonly intervalSeconds: number;
  /** Absent while the run is still at work. */
  readonly result?: TargetResult;
  /** Those that are not notes. */
  readonly findings: readonly Pick<Finding, 'rule' | 'level'>[];
  /** Whether it found a legal hold. */
  readonly isHeld: boolean;
  /** Whether it may have changed more than it counted. */
  readonly mayBeMore: boolean;
  readonly enforcedLimitSeconds?: number;
  readonly promiseSeconds?: number;
  /** Infinity if there is no bound, and NaN if it is not known. */
  readonly worstSeconds: number;
  /** Of the oldest data that it found, or 0. */
  readonly oldestAgeSeconds: number;
  /** The last complete scan, which may be an earlier run's. */
  readonly scannedAt?: number;
  /** Of the group or table. */
  readonly createdAt?: number;
}

/** A run updates its report at least each minute once it has made changes, and a worker that has crashed is replaced in 15. */
const UNFINISHED_MS = 20 * 60_000;
const UNCOUNTED_RULES = ['count-incomplete', 'run-unfinished'];
const WORST_FIRST: readonly TargetResult[] = ['finding', 'not-checked', 'held', 'pass'];

/** The findings about reports that could not be used. */
export function unreadFindings(unread: readonly UnreadReport[]): Finding[] {
  const newer = unread.filter(({ reason }) => reason === undefined);
  const damaged = unread.filter((one): one is Required<UnreadReport> => one.reason !== undefined);
  return [
    ...newer.slice(-1).map(({ uri }) => reportFinding('report-too-new', { count: newer.length, uri })),
    ...damaged.slice(-1).map((last) => reportFinding('report-unreadable', { count: damaged.length, ...last })),
  ];
}

/** The runs on one target, from shortly before a period to its end. It keeps few whole reports, so it needs little memory. */
export class TargetRuns {
  /** A run that skipped the target, because an earlier one was still at work, is the last only if there is no other. */
  public last?: StoredReport;
  public lastSkip?: StoredReport;
  public lastScan?: StoredReport;
  /** Whether a later report shows that the group or table was created after the period. */
  public isNewer = false;
  public readonly unread: UnreadReport[] = [];
  private readonly runs = new Map<string, RunSummary>();
  /** Those after the period, which may have found data from within it. */
  private readonly later: RunSummary[] = [];

  public constructor(private readonly period: Period) {}

  /** Oldest first. */
  public get all(): RunSummary[] {
    return [...this.runs.values()].sort((one, other) => one.startedAt - other.startedAt);
  }

  public get withLater(): RunSummary[] {
    return [...this.all, ...this.later.toSorted((one, other) => one.startedAt - other.startedAt)];
  }

  public get inPeriod(): RunSummary[] {
    return this.all.filter(({ startedAt }) => startedAt >= this.period.since);
  }

  public add(report: StoredReport): void {
    const [{ figures, findings, scannedAt = '', createdAt = '' }] = report.targets;
    const { until, isPresent } = this.period;
    const startedAt = Date.parse(report.startedAt);
    if (!isPresent && startedAt >= until) {
      this.isNewer ||= Date.parse(createdAt) >= until;
      this.later.push(summaryOf(report, false));
      return;
    }
    const isAtWork =
      findings[0]?.rule === 'run-unfinished' && isPresent && until - Date.parse(report.finishedAt) < UNFINISHED_MS;
    // A run that lost its work files has a second report, and two buckets may have copies of one.
    const id = `${report.enforcer.runId} ${report.startedAt}`;
    this.runs.set(id, merge(summaryOf(report, isAtWork), this.runs.get(id)));
    if (isAtWork) return;

    const isNewer = (other?: StoredReport): boolean => !other || orderOf(report) >= orderOf(other);
    if (findings[0]?.rule !== 'target-busy') this.last = isNewer(this.last) ? report : this.last;
    else if (isNewer(this.lastSkip)) this.lastSkip = report;
    // After a scan that ended early, the figures are incomplete, and `scannedAt` is that of an earlier run.
    if (figures && Date.parse(scannedAt) >= startedAt && isNewer(this.lastScan)) this.lastScan = report;
  }

  /** Counts the runs of an enforcer that had this target before. They say nothing about its present state. */
  public addEarlier(earlier: TargetRuns): void {
    for (const [id, run] of earlier.runs) this.runs.set(`earlier ${id}`, run);
    for (const one of earlier.unread) this.unread.push(one);
  }

  public history(createdAt = -Infinity): Omit<TargetHistory, 'enforcer' | 'mode' | 'promise'> {
    const { inPeriod, period } = this;
    const runs = inPeriod.filter(({ result }) => result !== undefined);
    const days: Record<string, TargetResult> = {};
    for (const { startedAt, result } of runs)
      days[dateOf(startedAt)] = worstOf(result, days[dateOf(startedAt)]) ?? 'pass';
    const daysWithoutRun: string[] = [];
    for (let start = period.since; start + DAY_MS <= period.until; start += DAY_MS) {
      if (start >= createdAt && !days[dateOf(start)]) daysWithoutRun.push(dateOf(start));
    }
    return {
      lastRunAt: (this.last ?? this.lastSkip)?.startedAt,
      runs: runs.length,
      ...changesOf(inPeriod),
      mayBeMore: runs.some(({ mayBeMore }) => mayBeMore) || undefined,
      days,
      daysWithoutRun,
      limits: limitsOf(inPeriod),
    };
  }

  /** What happened before the last run. These are notes, or one bad day would fail every report for a month. */
  public get notes(): Finding[] {
    const runs = this.inPeriod.filter(({ result }) => result !== undefined);
    const notes: Finding[] = [];
    const [longest] = runs
      .slice(1)
      .map((run, index) => ({ ...run, gapMs: run.startedAt - Number(runs[index]?.startedAt) }))
      .filter(({ gapMs, intervalSeconds }) => gapMs > allowedGapMs(intervalSeconds))
      .sort((one, other) => other.gapMs - one.gapMs);
    if (longest) {
      const longestGapSeconds = Math.round(longest.gapMs / HOUR_MS) * 3_600;
      notes.push(reportFinding('runs-missed', { longestGapSeconds, intervalSeconds: longest.intervalSeconds }));
    }
    const last = runs.findLast(({ startedAt }) => startedAt === Date.parse(this.last?.startedAt ?? ''));
    const failed = runs.filter((run) => run !== last && run.result !== 'pass' && run.result !== 'held');
    const rules = [...new Set(failed.flatMap(({ findings }) => findings.map(({ rule }) => rule)))];
    if (failed.length > 0) notes.push(reportFinding('earlier-findings', { runs: failed.length, rules }));
    return notes;
  }
}

/** A run's id has the milliseconds of its start. */
function orderOf({ startedAt, finishedAt, enforcer }: StoredReport): string {
  return `${startedAt} ${finishedAt} ${enforcer.runId}`;
}

function summaryOf({ startedAt, enforcer, targets: [target] }: StoredReport, isAtWork: boolean): RunSummary {
  const { limitSeconds, enforcedLimitSeconds, promiseSeconds, figures, worstCase, createdAt, scannedAt } = target;
  const oldest = figures?.oldestFoundTime ?? figures?.oldestEventTime ?? startedAt;
  return {
    startedAt: Date.parse(startedAt),
    intervalSeconds: enforcer.intervalSeconds,
    result: isAtWork ? undefined : target.result,
    findings: target.findings.filter(({ level }) => level !== 'note').map(({ rule, level }) => ({ rule, level })),
    isHeld: isHeld(target.findings),
    mayBeMore: target.findings.some(({ rule }) => UNCOUNTED_RULES.includes(rule)),
    ...{ limitSeconds, enforcedLimitSeconds, promiseSeconds },
    deleted: figures?.deleted ?? 0,
    repaired: figures?.repaired ?? 0,
    worstSeconds: worstCase ? (worstCase.seconds ?? Infinity) : NaN,
    oldestAgeSeconds: (Date.parse(startedAt) - Date.parse(oldest)) / 1_000,
    scannedAt: scannedAt === undefined ? undefined : Date.parse(scannedAt),
    createdAt: createdAt === undefined ? undefined : Date.parse(createdAt),
  };
}

/** Two reports of one run. The one with the changes knows the limit by which they were made. */
function merge(one: RunSummary, other: RunSummary | undefined): RunSummary {
  if (!other) return one;
  return {
    ...(other.deleted + other.repaired > one.deleted + one.repaired ? other : one),
    result: worstOf(one.result, other.result),
    findings: [...other.findings, ...one.findings],
    isHeld: one.isHeld || other.isHeld,
    mayBeMore: one.mayBeMore || other.mayBeMore,
    oldestAgeSeconds: Math.max(one.oldestAgeSeconds, other.oldestAgeSeconds),
  };
}

/** While a shorter limit waits, a run has two, and its changes are those of the earlier one. */
function limitsOf(runs: readonly RunSummary[]): LimitInPeriod[] {
  const uses = runs.flatMap((run) =>
    [...new Set([run.enforcedLimitSeconds ?? run.limitSeconds, run.limitSeconds])].map((seconds) => ({ run, seconds })),
  );
  return [...groupBy(uses, ({ seconds }) => seconds)].map(([limitSeconds, same]) => {
    const enforcing = same.map(({ run }) => run).filter((run) => run.enforcedLimitSeconds === limitSeconds);
    return {
      limitSeconds,
      firstRunAt: reportTime(same[0].run.startedAt),
      lastRunAt: reportTime((same.at(-1) ?? same[0]).run.startedAt),
      wasEnforced: enforcing.length > 0,
      ...changesOf(enforcing),
    };
  });
}

function changesOf(runs: readonly RunSummary[]): Pick<TargetHistory, 'deleted' | 'repaired'> {
  return { deleted: sum(runs, ({ deleted }) => deleted), repaired: sum(runs, ({ repaired }) => repaired) };
}

function worstOf(...results: (TargetResult | undefined)[]): TargetResult | undefined {
  return WORST_FIRST.find((one) => results.includes(one));
}
