import type { EnforcerTarget } from '../core/enforcer-config';
import type { Finding } from '../core/finding';
import { resultOf, type TargetReport } from '../core/report';
import { fromTtlDuration } from '../core/ttl-duration';
import type { DeployedEnforcer } from './find-enforcers';
import type { StoredReport } from './parse-report';
import { reportFinding } from './rules';
import { allowedGapMs, unreadFindings, type Period, type TargetRuns } from './target-runs';

/** The row of a target that an enforcer has now. */
export function deployedRow(
  { name: enforcer, config, environment, createdAt }: DeployedEnforcer,
  { store, name, path, ttl }: EnforcerTarget,
  runs: TargetRuns,
  period: Period,
): TargetReport {
  const limitSeconds = fromTtlDuration(ttl).toSeconds();
  const { last } = runs;
  const { intervalSeconds, mode } = config;
  const gaps: Finding[] = [];
  if (!last) gaps.push(reportFinding('no-report', {}));
  else if (period.until - Date.parse(last.finishedAt) > allowedGapMs(intervalSeconds)) {
    gaps.push(reportFinding('report-stale', { lastRunAt: last.startedAt, intervalSeconds }));
  } else if (last.targets[0].limitSeconds !== limitSeconds || last.enforcer.mode !== mode) {
    gaps.push(reportFinding('report-outdated', {}));
  }
  const heading = { store, name, path, account: environment.account, region: environment.region, limitSeconds };
  return {
    // The last run's figures were judged by its own limit, so that limit is shown with them.
    ...(last?.targets[0] ?? heading),
    ...resultOfRuns(runs, gaps),
    history: { enforcer, mode, ...runs.history(period, createdAt) },
  };
}

/** The row of a target that is known only from its reports, of which `last` is the latest. */
export function formerRow(last: StoredReport, isDeployed: boolean, runs: TargetRuns, period: Period): TargetReport {
  const { name: enforcer } = last.enforcer;
  return {
    ...last.targets[0],
    ...resultOfRuns(runs, [reportFinding('target-not-enforced', { enforcer, isDeployed })]),
    history: { enforcer, ...runs.history(period) },
  };
}

function resultOfRuns(
  runs: TargetRuns,
  gaps: readonly Finding[],
): Pick<TargetReport, 'result' | 'findings' | 'figures' | 'scannedAt' | 'worstCase'> {
  const [last] = runs.last?.targets ?? [];
  const [lastScan] = runs.lastScan?.targets ?? [];
  const figures = lastScan?.limitSeconds === last?.limitSeconds ? lastScan?.figures : undefined;
  // The notes of that scan explain its figures, such as expired items that are older than the limit.
  const lastRules = new Set(last?.findings.map(({ rule }) => rule));
  const scanNotes =
    figures &&
    lastScan?.findings.filter(({ level, rule }) => level === 'note' && !lastRules.has(rule) && rule !== 'stack-busy');
  const findings = [
    ...gaps,
    ...unreadFindings(runs.unread),
    ...(last?.findings ?? []),
    ...(scanNotes ?? []),
    ...runs.notes,
  ];
  // A worst case holds only while the runs go on as they did.
  const isCurrent = gaps.length === 0;
  return {
    result: resultOf(findings),
    findings,
    scannedAt: figures ? lastScan?.scannedAt : last?.scannedAt,
    figures: figures && { ...figures, oldestGoneBy: isCurrent ? figures.oldestGoneBy : undefined },
    worstCase: isCurrent ? last?.worstCase : undefined,
  };
}
