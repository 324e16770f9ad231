import type { EnforcerConfig } from '../../../core/enforcer-config';
import { finding, type PlanFinding } from './findings';
import { isCutToATenth } from './large-cut';

const INTERVALS = [
  ['intervalSeconds', 'runs'],
  ['fullScanIntervalSeconds', 'full scans'],
] as const;

/** The changes to when an enforcer deletes, whatever its targets are. */
export function timingFindings(declared: EnforcerConfig, deployed: EnforcerConfig, now: number): PlanFinding[] {
  const isEnforcing = [declared, deployed].every(({ mode }) => mode !== 'REPORT_ONLY');
  const findings = INTERVALS.filter(([key]) => isEnforcing && declared[key] > deployed[key]).map(([key, between]) =>
    finding('deletions-delayed', { between, fromSeconds: deployed[key], toSeconds: declared[key] }),
  );
  const [fromSeconds, toSeconds] = [deployed.waitingPeriodSeconds, declared.waitingPeriodSeconds];
  if (toSeconds >= fromSeconds) return findings;
  // A deployed limit may be waiting, and may already have waited for as long as the new period.
  const notBefore = new Date(deployed.mode === 'REPORT_ONLY' ? now + toSeconds * 1_000 : now);
  const level = isCutToATenth(fromSeconds, toSeconds) ? 'problem' : 'note';
  return [...findings, finding('waiting-period-shortened', { fromSeconds, toSeconds, notBefore }, level)];
}
