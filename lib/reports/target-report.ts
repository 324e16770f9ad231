import type { Finding } from '../core/finding';
import { holdFinding, holdOfFinding, isHeld } from '../core/legal-hold';
import { reportTime, resultOf, type TargetReport } from '../core/report';
import type { Summary } from '../engine/work';
import type { RetentionProgress } from '../operations/retention/job';
import { HELD_WORST_CASE, underHold } from './held';

/** What is known about a target before anything is read. */
export type TargetHeading = Pick<
  TargetReport,
  'store' | 'name' | 'account' | 'region' | 'path' | 'limitSeconds' | 'promiseSeconds' | 'exemption'
>;

/** A target's report, from as far as its run came. With no `progress`, not even the settings were read. */
export function targetReport(
  heading: TargetHeading,
  runFindings: readonly Finding[],
  progress?: RetentionProgress,
  summary?: Summary,
): TargetReport {
  const { liveTtl, createdAt, location, hold } = { ...progress?.inspection };
  const ofRun = [...runFindings, ...(hold ? [holdFinding(hold)] : [])];
  const findings = underHold([...ofRun, ...(summary?.findings ?? [])]);
  const about = { liveTtl, createdAt: createdAt === undefined ? undefined : reportTime(createdAt), location };
  const report = { ...heading, result: resultOf(findings), ...about };
  if (!progress || !summary) return { ...report, findings };
  const { startedAt, scans, schedule } = progress.job;
  // A worst case from part of the data would look too good. An enforcer that needs no scan has an earlier one.
  const isKnown = isCounted(summary) || (!scans && schedule) || summary.worstCase?.seconds === null;
  const usual = isKnown && !findings.some(holdOfFinding) ? summary.worstCase : undefined;
  return {
    ...report,
    scannedAt: summary.isScanned ? reportTime(startedAt) : undefined,
    figures: summary.figures,
    worstCase: isHeld(findings) ? HELD_WORST_CASE : usual,
    findings,
  };
}

/** Whether the backlog counts all the data that is past the limit. */
export function isCounted(summary: Summary | undefined): boolean {
  return summary?.isScanned === true && !summary.isCountIncomplete;
}
