import type { Finding } from '../../core/finding';
import { isHeld } from '../../core/legal-hold';
import type { TargetReport } from '../../core/report';
import { longerOf } from '../../core/worst-case';
import { BACKLOG_RULES } from '../../reports/backlog-rules';
import { ageFindings, PROMISE_RULES, withFindings, worstCaseFindings } from '../../reports/promise';
import type { Enforced } from './enforcement';

/** A hold ends a waiting period, so these are out of date if it was placed after the last run. */
const WAIT_RULES = ['deletions-start', 'wait-not-started', 'notice-not-sent'];

/** Judges what an audit has read against the promise. `isUnsure` says that an enforcer may have been missed. */
export function judgeAudited(read: TargetReport, enforced: Enforced | undefined, isUnsure = false): TargetReport {
  const report = enforced ? withEnforcer(read, enforced) : read;
  const ofAge = report.scannedAt ? ageFindings(read, report.scannedAt) : [];
  const earlier = ofAge.length === 0 && enforced ? brokenInLastRun(enforced, report) : [];
  const ofWorstCase = worstCaseFindings(report).map((finding) =>
    isUnsure && !enforced ? { ...finding, level: 'not-checked' as const } : finding,
  );
  return withFindings(report, [...report.findings, ...ofAge, ...earlier, ...ofWorstCase]);
}

/** All that stops `report` from passing a target stops an audit too, and data that the next run deletes stops neither. */
function withEnforcer(read: TargetReport, { enforcer, row }: Enforced): TargetReport {
  const ofRuns = row.findings.filter(
    ({ level, rule }) => (level !== 'note' || rule === 'deletions-start') && !(rule in PROMISE_RULES),
  );
  if (isHeld(read.findings)) {
    const isNews = ({ rule }: Finding): boolean =>
      ![...WAIT_RULES, ...read.findings.map((own) => own.rule)].includes(rule);
    return withFindings(read, [...ofRuns.filter(isNews), ...read.findings]);
  }
  // The enforcer's own scan may have seen data that makes it longer. A stale report has none, and neither has one from
  // a hold that has been lifted.
  const ofLastRun = isHeld(row.findings) ? undefined : row.worstCase;
  const worstCase = ofLastRun && read.worstCase && longerOf(ofLastRun, read.worstCase);
  const isDealtWith = enforcer.config.mode === 'ENFORCE' && worstCase?.seconds != null;
  const own = read.findings.map((finding) => {
    const isBacklog = BACKLOG_RULES.includes(finding.rule) || finding.rule === 'offline-manifests-keep-values';
    const isReported = ofRuns.some(({ rule }) => rule === finding.rule);
    return isBacklog && isDealtWith && !isReported ? asNote(finding) : finding;
  });
  const others = ofRuns.filter(({ rule }) => own.every((finding) => finding.rule !== rule));
  return withFindings({ ...read, worstCase, deletionsStartAt: row.deletionsStartAt }, [...others, ...own]);
}

function brokenInLastRun({ row }: Enforced, { promiseSeconds }: TargetReport): Finding[] {
  return row.findings.filter(
    ({ rule }) => rule === 'promise-broken' && Number(row.promiseSeconds) >= Number(promiseSeconds),
  );
}

function asNote(finding: Finding): Finding {
  return { ...finding, level: 'note', fix: 'The enforcer deals with this data within the worst case.' };
}
