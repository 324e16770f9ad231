import type { ItemSelection } from '../../core/item-selection';
import { resultOf, type ReportFinding, type TargetReport } from '../../core/report';
import { ttlOfSeconds } from '../../core/ttl';
import { tableStore } from '../backfill/table-store';
import { OfflineRetention } from '../offline/offline-store';
import { OnlineStore } from '../online/online-store';
import { dataFailure, retryTemporary, settingsFailure } from '../retention/failure';
import { failedWith, type RunFinding } from '../retention/run-findings';
import type { Job, Part, Progress } from '../retention/store';
import {
  anyStore,
  targetReport,
  type AnyStore,
  type StoreReport,
  type TargetHeading,
} from '../retention/target-report';
import type { StepContext } from '../step';
import type { AuditTarget } from './find-targets';
import { auditFinding } from './messages';
import { retryThrottled } from './scope';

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

/** The most work that is done again after a failed call. */
const STEP_MS = 15_000;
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
  if (target.failure) return targetReport(heading, undefined, [failedWith(target.failure)]);
  const job: Job = {
    startedAt: Math.floor(context.clock.now() / 1_000) * 1_000,
    limitSeconds: heading.limitSeconds,
    mayRepair: false,
    scans: !options.settingsOnly,
    rate: options.rate,
    // Several targets are checked at once, so one Scan segment each is enough.
    workers: 1,
  };
  const { fromStore, failure, isInterrupted } = await readStore(openStore(target, options, context), job, context);
  const report = targetReport(heading, fromStore, failure ? [failure] : []);
  const isCauseKnown = failure !== undefined || isInterrupted === true || !job.scans;
  const findings = [
    ...(isInterrupted ? [auditFinding('audit-interrupted', 'not-checked', {})] : []),
    ...report.findings.filter(({ rule }) => !(isCauseKnown && UNFINISHED_SCAN_RULES.includes(rule))),
    ...(job.scans ? [] : [auditFinding('data-not-read', 'not-checked', {})]),
    ...tableNotes(target, report, options),
  ];
  const checked = { ...report, result: resultOf(findings), findings };
  if (report.scannedAt !== undefined) return checked;
  // Figures and a worst case from part of the data would look too good. "No bound" is true whatever the rest holds.
  return {
    ...checked,
    figures: undefined,
    worstCase: report.worstCase?.seconds === null ? report.worstCase : undefined,
  };
}

/** Runs the phases of a store as far as it can, and refuses any that would change something. */
export async function readStore(
  store: AnyStore,
  job: Job,
  context: StepContext,
): Promise<{ fromStore?: StoreReport; failure?: RunFinding; isInterrupted?: boolean }> {
  const { clock, signal } = context;
  const isAborted = (): boolean => signal?.aborted === true;
  const retry = <T>(work: () => Promise<T>): Promise<T> => retryTemporary(context, work);
  let progress: Progress | undefined;
  try {
    if (isAborted()) return { isInterrupted: true };
    const inspection = await retry(() => retryThrottled(context, () => store.inspect(job.limitSeconds)));
    progress = { job, inspection, phases: [] };
    for (let phase = store.nextPhase(progress); phase; phase = store.nextPhase(progress)) {
      if (phase.makesChanges) throw Object.assign(new Error('An audit changes nothing.'), { name: 'ChangeRefused' });
      const parts: Part[] = [...phase.parts];
      const current: Progress = { ...progress, phases: [...progress.phases, { ...phase, parts }] };
      progress = current;
      for (const [index, first] of parts.entries()) {
        for (let part = first; !part.isDone; parts[index] = part) {
          if (part.waitMs) await clock.sleep(part.waitMs, signal);
          if (isAborted()) return { fromStore: store.report(progress), isInterrupted: true };
          const before = part;
          part = await retry(() => store.step(before, current, { clock, signal, deadline: clock.now() + STEP_MS }));
        }
      }
    }
    return { fromStore: store.report(progress) };
  } catch (error) {
    if (!progress) return { failure: failedWith(settingsFailure(error)) };
    return { fromStore: store.report(progress), failure: failedWith(dataFailure(error)) };
  }
}

/** With no work files and no Athena workgroup, which deleting would need. */
function openStore(
  { store, name, environment: { clients } }: AuditTarget,
  options: CheckOptions,
  { clock }: StepContext,
): AnyStore {
  const { fromAttribute, items } = options;
  if (store === 'table') return anyStore(tableStore(clients.dynamoDb, { name, fromAttribute, items }, clock));
  if (store === 'offline') return anyStore(new OfflineRetention(clients, name));
  return anyStore(new OnlineStore({ ...clients, name, ttl: ttlOfSeconds(options.maxSeconds) }));
}

function tableNotes(
  { store, description }: AuditTarget,
  { figures }: TargetReport,
  options: CheckOptions,
): ReportFinding[] {
  const regions = description?.replicaRegions?.filter((region) => !options.regions.includes(region)) ?? [];
  return [
    ...(store === 'table' && figures && !figures.ages ? [auditFinding('item-ages-unknown', 'note', {})] : []),
    ...(regions.length > 0 ? [auditFinding('replicas-not-audited', 'note', { regions })] : []),
  ];
}
