import type { Finding } from '../../core/finding';
import { holdOfFinding, isHeld } from '../../core/legal-hold';
import { reportTime, type TargetReport } from '../../core/report';
import { longerOf, unscannedBound } from '../../core/worst-case';
import { runFinding } from '../../engine/rules';
import type { Summary } from '../../engine/work';
import { asHeldNote } from '../../reports/held';
import { ageFindings, withFindings, worstCaseFindings } from '../../reports/promise';
import { isCounted, targetReport } from '../../reports/target-report';
import type { RetentionRecord } from './begin';
import { applyHold, limitOf, type History } from './history';
import { nextLateData, withLateData } from './late-data';
import { headingOf } from './publish';
import type { Invocation } from './run';
import { nextLastScan, withLastScan } from './scans';
import { hasUnsavedChanges, progressOf, type StoredWork, type TargetFiles } from './target-files';
import { applyCount, waitReport } from './waiting-period';

export const COUNT_INCOMPLETE = runFinding('count-incomplete', {});

/** A run that a legal hold stops doesn't check its last changes. The next run counts what is left. */
const CUT_SHORT_RULES = ['offline-not-listed', 'table-repair-incomplete', COUNT_INCOMPLETE.rule];

export interface Judgement {
  readonly report: TargetReport;
  /** Whether the report's backlog is that of all the data. */
  readonly isCounted: boolean;
  /** For the next run. */
  readonly history: History;
}

/** What a run with a usable record has found and done so far. `hasWorkers` is true while it is still at work. */
export function judge(
  { config, clock, workFor }: Invocation,
  files: TargetFiles,
  work: StoredWork<RetentionRecord>,
  stop: Finding | undefined,
  hasWorkers = false,
): Judgement {
  const record = work.value as RetentionRecord;
  const { target, isWaiting, settings = '' } = record;
  const limit = limitOf(target);
  const progress = progressOf(work);
  // Another part, or the end of the execution, may have given the run another `stop`.
  const holdStop = work.parts.map(({ value }) => value.stop).find(holdOfFinding);
  const summarized = progress && workFor(target, config).summarize(progress);
  const summary = summarized && holdStop && isHeld([holdStop]) ? asCutShort(summarized) : summarized;

  // A warning counts only if it says how much will be deleted. A run that was stopped after its scan can say that.
  const figures = isWaiting && isCounted(summary) ? summary?.figures : undefined;
  const times = { countedAt: Number(progress?.job.startedAt), now: clock.now() };
  const afterCount = figures ? applyCount(record.history, limit, figures, config, times) : record.history;
  const counted = holdStop ? applyHold(afterCount, holdOfFinding(holdStop), times.now) : afterCount;
  const isNew = counted.announced?.at !== record.history.announced?.at;
  const wait =
    isWaiting && !holdStop && counted.enforced === record.history.enforced
      ? waitReport(target.store, limit, counted, isNew, config)
      : undefined;

  const isSkipped = [stop, ...record.findings].some(isDueToDeployment);
  const skippedRuns = isSkipped ? (counted.skippedRuns ?? 0) + 1 : undefined;
  const isCountLossSaid = summary?.findings.some(({ rule }) => rule === COUNT_INCOMPLETE.rule);
  const findings = [
    stop,
    holdStop?.rule === stop?.rule ? undefined : holdStop,
    hasUnsavedChanges(work, hasWorkers) && !isCountLossSaid ? COUNT_INCOMPLETE : undefined,
    ...record.findings,
    Number(skippedRuns) > 1 ? runFinding('runs-skipped', { count: Number(skippedRuns) }) : undefined,
    wait?.finding,
  ].filter((finding) => finding !== undefined);

  const hasDoneItsWork = !stop && !isSkipped;
  const result = progress && summary && { job: progress.job, summary, limit, settings, hasDoneItsWork };
  const lastScan = nextLastScan(record.history.lastScan, result);
  const whole = summary && withLastScan(summary, record.history.lastScan, limit);
  const found = targetReport(headingOf(files.run, target), findings, progress, whole);
  const lateData = nextLateData(record.history, progress, summary, config, clock.now());
  const usual = isSkipped ? undefined : found.worstCase;
  const isUnwatched = !record.isEnforcing && target.store !== 'offline';
  const report = {
    ...withPromise({ ...found, worstCase: usual }, record.isEnforcing, files.run.startedAt),
    // Nobody can do anything about these two, so they raise no alarm. `report` judges by them.
    worstCase: usual && withLateData(isUnwatched ? longerOf(usual, unscannedBound(config)) : usual, lateData),
    enforcedLimitSeconds: progress?.job.enforcedSeconds,
    deletionsStartAt: wait?.deletionsStartAt,
    scannedAt: lastScan && reportTime(lastScan.at),
  };
  return { report, isCounted: isCounted(summary), history: { ...counted, lastScan, lateData, skippedRuns } };
}

function asCutShort(summary: Summary): Summary {
  const findings = summary.findings.map((one) => (CUT_SHORT_RULES.includes(one.rule) ? asHeldNote(one) : one));
  return { ...summary, findings };
}

/** The user knows that `REPORT_ONLY` keeps no promise, and another finding says why a worst case is missing. */
function withPromise(report: TargetReport, isEnforcing: boolean, startedAt: string): TargetReport {
  const ofWorstCase = isEnforcing && report.worstCase ? worstCaseFindings(report) : [];
  return withFindings(report, [...report.findings, ...ageFindings(report, startedAt), ...ofWorstCase]);
}

function isDueToDeployment(finding: Finding | undefined): boolean {
  const { rule = '', details } = { ...finding };
  return ['stack-busy', 'stack-stuck'].includes(rule) || (details as { reason?: string })?.reason === 'stack-not-ready';
}
