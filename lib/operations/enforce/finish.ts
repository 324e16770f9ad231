import { reportPrefix, targetKey, type EnforcerTarget } from '../../core/enforcer-config';
import type { Run } from '../../core/enforcer-protocol';
import {
  REPORT_FORMAT_VERSION,
  reportTime,
  type Report,
  type StoreFigures,
  type TargetReport,
} from '../../core/report';
import type { RunFinding } from '../retention/run-findings';
import { targetReport, type StoreReport, type TargetHeading } from '../retention/target-report';
import { endOfWait, isSameLimit, limitOf, type History } from './history';
import { JsonBucket, type Stored } from './json-bucket';
import { enforcerOf, runId, type Invocation } from './run';
import {
  NEW_STATE,
  withParts,
  type PartRecord,
  type RunRecord,
  type TargetFiles,
  type TargetState,
} from './target-files';

/**
 * Ends a run's work on a target: the report, the metrics, the history and the lock, then the work files.
 *
 * In this order, a waiting period never starts before its warning is out, and a crash at any point can be repeated.
 */
export async function finish(
  invocation: Invocation,
  files: TargetFiles,
  state: Stored<TargetState>,
  outcome: Outcome | undefined,
): Promise<void> {
  const history = outcome ? await reportOutcome(invocation, files, outcome) : (state.value?.history ?? {});
  await files.replaceState(state, { ...NEW_STATE, lastRunId: runId(files.run), history });
  await files.removeWork();
}

/** How far a run came. */
export interface Outcome {
  readonly record: RunRecord;
  readonly parts: readonly PartRecord[];
  /** Why it ended early, if it did. */
  readonly stop?: RunFinding;
}

/** Publishes the outcome, and returns the history for the next run. */
export async function reportOutcome(invocation: Invocation, files: TargetFiles, outcome: Outcome): Promise<History> {
  const { config, clock } = invocation;
  const { record, parts, stop } = outcome;
  const { target, progress } = record;
  const limit = limitOf(target);
  const fromStore = progress && invocation.storeFor(target, config, files.workFiles).report(withParts(progress, parts));

  // A warning counts only if it says how much will be deleted. A run that was stopped after its scan can say that.
  const figures = fromStore?.isCounted ? fromStore.figures : undefined;
  const announced = record.history.announced ?? (record.isWaiting && figures ? { limit, at: clock.now() } : undefined);
  const at = record.isWaiting && announced ? reportTime(endOfWait(announced.at, config)) : undefined;
  const findings = [...(stop ? [stop] : []), ...record.findings];
  if (record.isWaiting) findings.push(waitFinding(target, at, figures));

  const lastScan = nextLastScan(outcome, fromStore);
  await publishReport(invocation, files.run, record.isEnforcing, {
    ...targetReport(headingOf(files.run, target), fromStore, findings),
    enforcedLimitSeconds: progress?.job.enforcedSeconds,
    deletionsStartAt: at,
    scannedAt: lastScan && reportTime(lastScan.at),
  });
  return { ...record.history, announced, lastScan };
}

/** Reports a target on which this run did no work. */
export function reportSkipped(
  invocation: Invocation,
  run: Run,
  target: EnforcerTarget,
  why: RunFinding,
): Promise<void> {
  const report = targetReport(headingOf(run, target), undefined, [why]);
  return publishReport(invocation, run, invocation.config.mode === 'ENFORCE', report);
}

function waitFinding(target: EnforcerTarget, at: string | undefined, figures: StoreFigures | undefined): RunFinding {
  const limitSeconds = limitOf(target).seconds;
  if (at === undefined) return { rule: 'wait-not-started', level: 'not-checked', details: { limitSeconds } };
  const details = { limitSeconds, at, store: target.store, backlog: figures?.backlog, unit: figures?.unit };
  return { rule: 'deletions-start', level: 'problem', details };
}

function nextLastScan({ record, stop }: Outcome, fromStore: StoreReport | undefined): History['lastScan'] {
  const { history, progress, target } = record;
  const needsRescan =
    !fromStore ||
    fromStore.needsRescan ||
    stop !== undefined ||
    fromStore.findings.some(({ level }) => level !== 'note');
  if (progress && fromStore?.scannedAt !== undefined) {
    // A new default TTL takes minutes to reach writes, so one scan after a change is not enough.
    const hasChanged = !isSameLimit(history.lastScan?.limit, limitOf(target));
    return { limit: limitOf(target), at: progress.job.startedAt, needsRescan: needsRescan || hasChanged };
  }
  return history.lastScan && { ...history.lastScan, needsRescan: history.lastScan.needsRescan || needsRescan };
}

function headingOf(run: Run, target: EnforcerTarget): TargetHeading {
  const { account, region } = enforcerOf(run);
  const { store, name, path } = target;
  return { store, name, account, region, path, limitSeconds: limitOf(target).seconds };
}

async function publishReport(
  invocation: Invocation,
  run: Run,
  isEnforcing: boolean,
  target: TargetReport,
): Promise<void> {
  const { config, clock, s3, version } = invocation;
  const { name } = enforcerOf(run);
  const startedAt = reportTime(Date.parse(run.startedAt));
  const mode = isEnforcing ? 'ENFORCE' : 'REPORT_ONLY';
  const report: Report = {
    formatVersion: REPORT_FORMAT_VERSION,
    source: 'enforcer',
    version,
    startedAt,
    finishedAt: reportTime(clock.now()),
    caller: run.executionArn,
    enforcer: { name, mode, runId: runId(run), intervalSeconds: config.intervalSeconds },
    targets: [target],
  };
  const key = `${reportPrefix(name)}${startedAt.slice(0, 10)}/${runId(run)}/${targetKey(target)}.json`;
  await new JsonBucket(s3, config.reportBucket).write(key, report);

  invocation.publish({ Enforcer: name }, { Findings: target.findings.filter(({ level }) => level !== 'note').length });
  if (!target.figures) return;
  const { backlog: Backlog, deleted: Deleted, repaired: Repaired } = target.figures;
  invocation.publish({ Enforcer: name, Target: targetKey(target) }, { Backlog, Deleted, Repaired });
}
