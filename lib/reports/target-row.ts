import type { EnforcerTarget } from '../core/enforcer-config';
import type { Finding } from '../core/finding';
import { isHeld } from '../core/legal-hold';
import type { PromiseInPeriod, TargetHistory, TargetReport } from '../core/report';
import { dateOf } from '../core/time';
import { fromTtlDuration } from '../core/ttl-duration';
import { noBound } from '../core/worst-case';
import type { DeployedEnforcer } from './find-enforcers';
import type { LastExecution } from './last-execution';
import type { StoredReport } from './parse-report';
import { allowedGapMs, datesIn, type Period } from './period';
import { promiseInPeriod, promiseWith } from './period-promise';
import {
  ageFindings,
  asExempt,
  maximumFor,
  withFindings,
  withoutPromiseFindings,
  worstCaseFindings,
  type Maximums,
} from './promise';
import { reportFinding } from './rules';
import { unreadFindings, type TargetRuns } from './target-runs';

/** What every row is judged by. */
export interface Terms extends Maximums {
  readonly period: Period;
}

/** The row of a target that an enforcer has now. For a period that has ended, only its reports count. */
export function deployedRow(
  { name: enforcer, config, environment, createdAt }: DeployedEnforcer,
  { store, name, path, ttl, promiseSeconds, exemption }: EnforcerTarget,
  runs: TargetRuns,
  execution: LastExecution | undefined,
  terms: Terms,
): TargetReport {
  const limitSeconds = fromTtlDuration(ttl).toSeconds();
  const last = runs.last ?? runs.lastSkip;
  const { intervalSeconds, mode } = config;
  const { period } = terms;
  if (last && !period.isPresent) return formerRow(last, true, runs, terms, createdAt);

  const gaps = last ? staleFindings(last, intervalSeconds, period) : [reportFinding('no-report', {})];
  if (last && gaps.length === 0 && (last.targets[0].limitSeconds !== limitSeconds || last.enforcer.mode !== mode)) {
    gaps.push(reportFinding('report-outdated', {}));
  }
  // A run that began later, and is still at work, may have finished with this target.
  if (
    execution?.finding &&
    !(last && last.caller !== execution.arn && Date.parse(last.startedAt) > execution.startedAt)
  ) {
    gaps.push(execution.finding);
  }
  const heading = { store, name, path, account: environment.account, region: environment.region, limitSeconds };
  // The last run's figures were judged by its own limit, so that limit is shown with them.
  const target = {
    ...(last?.targets[0] ?? { ...heading, result: 'pass' as const, findings: [] }),
    promiseSeconds,
    exemption,
  };
  return rowOf(target, runs, gaps, { enforcer, mode, ...runs.history(createdAt) }, terms);
}

/** The row of a target that is known only from its reports, of which `last` is the latest. */
export function formerRow(
  last: StoredReport,
  isDeployed: boolean,
  runs: TargetRuns,
  terms: Terms,
  createdAt?: number,
): TargetReport {
  const { name: enforcer, mode, intervalSeconds } = last.enforcer;
  const { period } = terms;
  const gaps = period.isPresent
    ? [reportFinding('target-not-enforced', { enforcer, isDeployed })]
    : staleFindings(last, intervalSeconds, period);
  return rowOf(
    last.targets[0],
    runs,
    gaps,
    { enforcer, mode: period.isPresent ? undefined : mode, ...runs.history(createdAt) },
    terms,
  );
}

/** The row of a group's offline store that no enforcer has. `isSure` is false if not all enforcers were read. */
export function unenforcedHistoryRow(
  online: TargetReport,
  promiseSeconds: number,
  isSure: boolean,
  { period }: Terms,
): TargetReport {
  const { name, account, region, path, history } = online;
  const worstCase = noBound('AWS never removes offline history, and no enforcer that was read has this store.');
  const heading = {
    store: 'offline' as const,
    name,
    account,
    region,
    path,
    limitSeconds: promiseSeconds,
    promiseSeconds,
  };
  const row = { ...heading, worstCase, result: 'pass' as const, findings: [] };
  const findings = worstCaseFindings(row).map((one) => (isSure ? one : { ...one, level: 'not-checked' as const }));
  const promise = promiseWith({
    seconds: [promiseSeconds],
    daysNotKept: [],
    daysNotProven: datesIn(period.since, period.until),
  });
  const nothing = { runs: 0, deleted: 0, repaired: 0, days: {}, daysWithoutRun: [], limits: [] };
  return { ...withFindings(row, findings), history: history && { enforcer: 'none', ...nothing, promise } };
}

function staleFindings(
  { startedAt: lastRunAt, finishedAt }: StoredReport,
  intervalSeconds: number,
  { until }: Period,
): Finding[] {
  const isStale = until - Date.parse(finishedAt) > allowedGapMs(intervalSeconds);
  return isStale ? [reportFinding('report-stale', { lastRunAt, intervalSeconds })] : [];
}

function rowOf(
  stored: TargetReport,
  runs: TargetRuns,
  gaps: readonly Finding[],
  history: TargetHistory,
  terms: Terms,
): TargetReport {
  const { exemption, store } = stored;
  const promiseSeconds = exemption === undefined ? (maximumFor(store, terms) ?? stored.promiseSeconds) : undefined;
  const last = { ...withoutPromiseFindings(stored), promiseSeconds };
  const doubts = [...gaps, ...unreadFindings(runs.unread), ...skipFindings(runs)];
  const { figures, scannedAt, notes } = lastScanOf(runs, last);
  // A worst case holds only while the runs go on as they did.
  const isCurrent = gaps.length === 0;
  const row = {
    ...last,
    findings: [...doubts, ...last.findings, ...ageFindings(last, runs.last?.startedAt ?? '')],
    scannedAt,
    figures: figures && { ...figures, oldestGoneBy: isCurrent ? figures.oldestGoneBy : undefined },
    worstCase: isCurrent ? last.worstCase : undefined,
  };
  const ofWorstCase = worstCaseFindings(row);
  const judged = withFindings(row, [...row.findings, ...ofWorstCase, ...notes, ...runs.notes]);
  if (exemption !== undefined)
    return { ...asExempt(judged, exemption), history: { ...history, promise: brokenPromiseOf(runs) } };
  const isInDoubt =
    doubts.length + ofWorstCase.length > 0 || last.findings.some(({ level }) => level === 'not-checked');
  return {
    ...judged,
    history: { ...history, promise: promiseOf(row, runs, isInDoubt, terms) },
  };
}

/** A run that found the target busy matters only until the run that held it has ended. */
function skipFindings({ last, lastSkip }: TargetRuns): readonly Finding[] {
  return last && lastSkip && lastSkip.finishedAt > last.finishedAt ? lastSkip.targets[0].findings : [];
}

function lastScanOf(
  runs: TargetRuns,
  last: TargetReport,
): Pick<TargetReport, 'figures' | 'scannedAt'> & { notes: Finding[] } {
  const [scan] = runs.lastScan?.targets ?? [];
  if (scan?.limitSeconds !== last.limitSeconds) return { scannedAt: last.scannedAt, notes: [] };
  // The notes of that scan explain its figures, such as expired items that are older than the limit.
  const isKnown = (rule: string): boolean =>
    ['stack-busy', 'deletions-start'].includes(rule) || last.findings.some((one) => one.rule === rule);
  // Those of a held scan would be out of date once the hold is lifted, and the runs until then repeat them.
  const notes = isHeld(scan.findings)
    ? []
    : scan.findings.filter(({ level, rule }) => level === 'note' && !isKnown(rule));
  return { figures: scan.figures, scannedAt: scan.scannedAt, notes };
}

/** An exemption doesn't undo what a run found while there still was a promise. */
function brokenPromiseOf({ inPeriod }: TargetRuns): PromiseInPeriod | undefined {
  const broken = inPeriod.filter((run) => !run.isHeld && run.oldestAgeSeconds > (run.promiseSeconds ?? Infinity));
  if (broken.length === 0) return undefined;
  const seconds = broken.flatMap(({ promiseSeconds }) => promiseSeconds ?? []);
  return promiseWith({ seconds, daysNotKept: broken.map(({ startedAt }) => dateOf(startedAt)), daysNotProven: [] });
}

/** Each run is judged by the promise that it had, or if it had none, by the latest. `isInDoubt` is about the period's end. */
function promiseOf(
  { store, promiseSeconds }: TargetReport,
  runs: TargetRuns,
  isInDoubt: boolean,
  terms: Terms,
): PromiseInPeriod | undefined {
  const { period } = terms;
  const latest = promiseSeconds ?? runs.inPeriod.findLast((run) => run.promiseSeconds)?.promiseSeconds;
  if (latest === undefined) return undefined;
  const found = promiseInPeriod(
    runs.withLater,
    period,
    (run) => maximumFor(store, terms) ?? run.promiseSeconds ?? latest,
    latest,
  );
  const daysNotProven = [...found.daysNotProven, ...(isInDoubt ? [dateOf(period.until - 1)] : [])];
  return promiseWith({ ...found, seconds: [...found.seconds, latest], daysNotProven });
}
