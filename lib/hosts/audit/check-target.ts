import type { Finding } from '../../core/finding';
import type { ItemSelection } from '../../core/item-selection';
import { resultOf, type TargetReport } from '../../core/report';
import { ttlOfSeconds } from '../../core/ttl';
import { SafeError } from '../../engine/errors';
import { endedBy } from '../../engine/rules';
import { Runner, type Host } from '../../engine/runner';
import type { StepContext } from '../../engine/step';
import { StoppedError } from '../../engine/stop';
import { wholeSecond } from '../../engine/work';
import type { RetentionProgress } from '../../operations/retention/job';
import { retentionFor } from '../../operations/retention/work-for';
import { targetReport, type TargetHeading } from '../../reports/target-report';
import type { AuditTarget } from './find-targets';
import { auditFinding } from './rules';

export interface CheckOptions {
  readonly maxSeconds: number;
  /** By default `maxSeconds`, so that no store is left out. */
  readonly offlineMaxSeconds?: number;
  readonly settingsOnly?: boolean;
  /** Records, or capacity units, a second for each target. */
  readonly rate: number;
  /** All regions of the audit. */
  readonly regions: readonly string[];
  /** For a table: the attribute from which an item's age counts. */
  readonly fromAttribute?: string;
  /** For a table: the items that have to expire. Without it, every item is judged. */
  readonly items?: ItemSelection;
}

/** An audit stores nothing, and changes nothing. */
export const AUDIT_HOST: Host = {
  stepMs: 60_000,
  save: () => undefined,
  mayChange: () => Promise.reject(new SafeError('ChangeRefused', 'An audit changes nothing.')),
};
/** These say only that a scan did not end. They are left out when another finding says why. */
const UNFINISHED_SCAN_RULES = ['offline-not-listed', 'table-scan-incomplete'];

export function headingOf(
  target: AuditTarget,
  { maxSeconds, offlineMaxSeconds = maxSeconds }: CheckOptions,
): TargetHeading {
  const { store, name, environment } = target;
  const limitSeconds = store === 'offline' ? offlineMaxSeconds : maxSeconds;
  return { store, name, account: environment.account, region: environment.region, limitSeconds };
}

/** Checks one store, and changes nothing. A call that fails makes a finding, and is not thrown. */
export async function checkTarget(
  target: AuditTarget,
  options: CheckOptions,
  context: StepContext,
): Promise<TargetReport> {
  const heading = headingOf(target, options);
  if (target.error) return targetReport(heading, [endedBy(target.error)]);
  const { limitSeconds, store, name } = heading;
  const { fromAttribute, items } = options;
  const ttl = ttlOfSeconds(limitSeconds);
  const work = retentionFor(target.environment.clients, { store, name, ttl, fromAttribute, items });
  let runner: Runner<RetentionProgress> | undefined;
  let error: unknown;
  try {
    if (context.signal?.aborted) throw new StoppedError('interrupted');
    const inspection = await work.inspect(context);
    // Several targets are checked at once, so one Scan segment each is enough.
    const pace = { scans: !options.settingsOnly, rate: options.rate, workers: 1 };
    const job = { startedAt: wholeSecond(context.clock.now()), limitSeconds, ...pace };
    runner = new Runner<RetentionProgress>(work, { job, inspection, phases: [] }, AUDIT_HOST, context);
    await runner.runPhases();
  } catch (thrown) {
    error = thrown;
  }

  const isInterrupted = error !== undefined && context.signal?.aborted === true;
  const summary = runner && work.summarize(runner.progress);
  const report = targetReport(heading, error && !isInterrupted ? [endedBy(error)] : [], runner?.progress, summary);
  const isCauseKnown = error !== undefined || options.settingsOnly;
  const findings = [
    ...(isInterrupted ? [auditFinding('audit-interrupted', {})] : []),
    ...report.findings.filter(({ rule }) => !(isCauseKnown && UNFINISHED_SCAN_RULES.includes(rule))),
    ...(options.settingsOnly ? [auditFinding('data-not-read', {})] : []),
    ...tableNotes(target, report, options),
  ];
  return { ...report, result: resultOf(findings), findings };
}

function tableNotes({ store, description }: AuditTarget, { figures }: TargetReport, options: CheckOptions): Finding[] {
  const regions = description?.replicaRegions?.filter((region) => !options.regions.includes(region)) ?? [];
  return [
    ...(store === 'table' && figures && !figures.ages ? [auditFinding('item-ages-unknown', {})] : []),
    ...(regions.length > 0 ? [auditFinding('replicas-not-audited', { regions })] : []),
  ];
}
