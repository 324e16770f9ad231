import type { Finding } from '../core/finding';
import { sum } from '../core/lists';
import type { TargetHistory, TargetResult } from '../core/report';
import { dateOf, DAY_MS, HOUR_MS } from '../core/time';
import type { StoredReport } from './parse-report';
import { reportFinding } from './rules';
import type { UnreadReport } from './stored-reports';

/** In epoch milliseconds. */
export interface Period {
  readonly since: number;
  readonly until: number;
}

/** As much of each run as the history needs. */
interface RunSummary {
  readonly startedAt: number;
  readonly intervalSeconds: number;
  readonly result: TargetResult;
  readonly rules: readonly string[];
}

type Changes = Pick<TargetHistory, 'deleted' | 'repaired'>;

/** A run updates its report each minute once it has made changes, and a worker that has crashed is replaced in 15. */
const UNFINISHED_MS = 20 * 60_000;
const UNCOUNTED_RULES = ['count-incomplete', 'run-unfinished'];
const WORST_FIRST: readonly TargetResult[] = ['finding', 'not-checked', 'pass'];

/** How long there may be no new report. A run writes it when it ends, so this is more than the interval. */
export function allowedGapMs(intervalSeconds: number): number {
  return intervalSeconds * 1_000 + Math.max(intervalSeconds * 500, HOUR_MS);
}

/** The findings about reports that could not be used. */
export function unreadFindings(unread: readonly UnreadReport[]): Finding[] {
  const newer = unread.filter(({ reason }) => reason === undefined);
  const damaged = unread.filter((one): one is Required<UnreadReport> => one.reason !== undefined);
  return [
    ...newer.slice(-1).map(({ uri }) => reportFinding('report-too-new', { count: newer.length, uri })),
    ...damaged.slice(-1).map((last) => reportFinding('report-unreadable', { count: damaged.length, ...last })),
  ];
}

/** The runs on one target. It keeps only two whole reports, so a long period needs little memory. */
export class TargetRuns {
  public last?: StoredReport;
  public lastScan?: StoredReport;
  public readonly unread: UnreadReport[] = [];
  private readonly runs = new Map<string, RunSummary>();
  private readonly changes = new Map<string, Changes>();

  public add(report: StoredReport, now: number): void {
    const [{ figures, findings, result, scannedAt = '' }] = report.targets;
    // A run that lost its work files has a second report, and two buckets may have copies of one.
    const id = `${report.enforcer.runId} ${report.startedAt}`;
    if (figures) this.changes.set(id, { deleted: figures.deleted, repaired: figures.repaired });
    // A run that is still at work has no result yet.
    if (findings[0]?.rule === 'run-unfinished' && now - Date.parse(report.finishedAt) < UNFINISHED_MS) return;
    const startedAt = Date.parse(report.startedAt);
    const isNewer = (other?: StoredReport): boolean =>
      !other || report.startedAt + report.finishedAt >= other.startedAt + other.finishedAt;
    if (isNewer(this.last)) this.last = report;
    // After a scan that ended early, the figures are incomplete, and `scannedAt` is that of an earlier run.
    if (figures && Date.parse(scannedAt) >= startedAt && isNewer(this.lastScan)) this.lastScan = report;
    const same = this.runs.get(id);
    this.runs.set(id, {
      startedAt,
      intervalSeconds: report.enforcer.intervalSeconds,
      result: worstOf(result, same?.result),
      rules: [...(same?.rules ?? []), ...findings.filter(({ level }) => level !== 'note').map(({ rule }) => rule)],
    });
  }

  /** Counts the runs of an enforcer that had this target before. They say nothing about its present state. */
  public addEarlier(earlier: TargetRuns): void {
    for (const [id, run] of earlier.runs) this.runs.set(`earlier ${id}`, run);
    for (const [id, changes] of earlier.changes) this.changes.set(`earlier ${id}`, changes);
    for (const one of earlier.unread) this.unread.push(one);
  }

  public history({ since, until }: Period, createdAt = -Infinity): Omit<TargetHistory, 'enforcer' | 'mode'> {
    const days: Record<string, TargetResult> = {};
    const runs = [...this.runs.values()];
    for (const { startedAt, result } of runs) days[dateOf(startedAt)] = worstOf(result, days[dateOf(startedAt)]);
    const daysWithoutRun: string[] = [];
    for (let start = since; start + DAY_MS <= until; start += DAY_MS) {
      if (start >= createdAt && !days[dateOf(start)]) daysWithoutRun.push(dateOf(start));
    }
    return {
      lastRunAt: this.last?.startedAt,
      runs: runs.length,
      deleted: sum([...this.changes.values()], ({ deleted }) => deleted),
      repaired: sum([...this.changes.values()], ({ repaired }) => repaired),
      mayBeMore: runs.some(({ rules }) => rules.some((rule) => UNCOUNTED_RULES.includes(rule))) || undefined,
      days,
      daysWithoutRun,
    };
  }

  /** What happened before the last run. These are notes, or one bad day would fail every report for a month. */
  public get notes(): Finding[] {
    const runs = [...this.runs.values()].sort((one, other) => one.startedAt - other.startedAt);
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
    const failed = runs.slice(0, this.last ? -1 : undefined).filter(({ result }) => result !== 'pass');
    const rules = [...new Set(failed.flatMap((run) => run.rules))];
    if (failed.length > 0) notes.push(reportFinding('earlier-findings', { runs: failed.length, rules }));
    return notes;
  }
}

function worstOf(result: TargetResult, other: TargetResult | undefined): TargetResult {
  return WORST_FIRST.find((one) => one === result || one === other) ?? result;
}
