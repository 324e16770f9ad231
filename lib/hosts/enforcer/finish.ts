import type { EnforcerTarget } from '../../core/enforcer-config';
import type { Finding } from '../../core/finding';
import { reportTime, type StoreFigures, type TargetReport } from '../../core/report';
import { endedBy, runFinding } from '../../engine/rules';
import { cancel } from '../../engine/runner';
import { StoppedError } from '../../engine/stop';
import { withParts, type Summary } from '../../engine/work';
import type { RetentionProgress } from '../../operations/retention/job';
import { isCounted, targetReport } from '../../reports/target-report';
import { findTarget } from './begin';
import { endOfWait, isSameLimit, limitOf, type History } from './history';
import type { Stored } from './json-bucket';
import { headingOf, publishMetrics, reportSkipped, writeReport } from './publish';
import { runId, type Invocation } from './run';
import { NEW_STATE, type RunRecord, type StoredWork, type TargetFiles, type TargetState } from './target-files';

const COUNT_INCOMPLETE = runFinding('count-incomplete', {});
const UNFINISHED = runFinding('run-unfinished', {});

/**
 * Ends a run's work on a target: the report, the metrics, the history and the lock, then the work files.
 *
 * In this order, a waiting period never starts before its warning is out, and a crash at any point can be repeated.
 */
export async function finish(
  invocation: Invocation,
  files: TargetFiles,
  state: Stored<TargetState>,
  work: StoredWork,
  stop: Finding | undefined,
): Promise<void> {
  const history = (await reportEnd(invocation, files, work, stop)) ?? { ...state.value?.history, lastScan: undefined };
  // While the lock is held, a run with no work files would start again, and report that it had changed nothing.
  if (await files.replaceState(state, { ...NEW_STATE, lastRunId: runId(files.run), history })) await files.removeWork();
}

/** Publishes how far a run came, and returns the history for the next. Undefined if the run has no usable record. */
export async function reportEnd(
  invocation: Invocation,
  files: TargetFiles,
  work: StoredWork,
  stop: Finding | undefined,
): Promise<History | undefined> {
  const { value: record, parts, unusable } = work;
  const target = record?.target ?? findTarget(invocation.config, files.target);
  // A worker that stopped its part has cancelled it.
  for (const { value } of parts.filter(({ value }) => !value.stop && !value.state.isDone)) {
    if (target) await cancel(invocation.workFor(target, invocation.config, files.journal), value.state);
  }
  if (!record) {
    // The run may have reported its changes so far, and that report has to stay.
    if (unusable) await reportSkipped(invocation, files, [endedBy(unusable), COUNT_INCOMPLETE], '_ended');
    else if (stop) await reportSkipped(invocation, files, [stop]);
    return undefined;
  }
  const { report, summary, history } = judge(invocation, files, work, stop);
  await writeReport(invocation, files.run, record.isEnforcing, report);
  publishMetrics(invocation, files.run, report, isCounted(summary));
  return history;
}

/** Puts a run's changes so far on record, where they outlast its work files. Returns the ETags that it went by. */
export async function reportProgress(invocation: Invocation, files: TargetFiles, unlessSame?: string): Promise<string> {
  const work = await files.readWork();
  const etags = work.parts.map(({ etag }) => etag).join();
  if (!work.value) throw work.unusable ?? new StoppedError('execution-ended');
  if (etags === unlessSame) return etags;
  const stop = work.parts.find(({ value }) => value.stop)?.value.stop ?? UNFINISHED;
  await writeReport(invocation, files.run, work.value.isEnforcing, judge(invocation, files, work, stop, true).report);
  return etags;
}

/** A run's progress, with the latest states of its last phase. */
export function progressOf({ value, parts }: StoredWork): RetentionProgress | undefined {
  const states = parts.map((part) => part.value.state);
  return value?.progress && withParts(value.progress, states);
}

function judge(
  { config, clock, workFor }: Invocation,
  files: TargetFiles,
  work: StoredWork,
  stop: Finding | undefined,
  hasWorkers = false,
): { report: TargetReport; summary?: Summary; history: History } {
  const record = work.value as RunRecord;
  const { target } = record;
  const progress = progressOf(work);
  const summary = progress && workFor(target, config, files.journal).summarize(progress);

  // A warning counts only if it says how much will be deleted. A run that was stopped after its scan can say that.
  const figures = isCounted(summary) ? summary?.figures : undefined;
  const announcement = record.isWaiting && figures ? { limit: limitOf(target), at: clock.now() } : undefined;
  const announced = record.history.announced ?? announcement;
  const at = record.isWaiting && announced ? reportTime(endOfWait(announced.at, config)) : undefined;
  const hasLostChanges = work.parts.some(
    ({ value }) => !value.state.isDone && (value.hasCrashed || (value.claimedUntil !== undefined && !hasWorkers)),
  );
  const saysSo = summary?.findings.some(({ rule }) => rule === COUNT_INCOMPLETE.rule);
  const isIncomplete = hasLostChanges && progress?.phases.at(-1)?.makesChanges && !saysSo;
  const findings = [
    ...(stop ? [stop] : []),
    ...(isIncomplete ? [COUNT_INCOMPLETE] : []),
    ...record.findings,
    ...(record.isWaiting ? [waitFinding(target, at, figures)] : []),
  ];

  const lastScan = nextLastScan(record, summary, stop);
  const report = {
    ...targetReport(headingOf(files.run, target), findings, progress, summary),
    enforcedLimitSeconds: progress?.job.enforcedSeconds,
    deletionsStartAt: at,
    scannedAt: lastScan && reportTime(lastScan.at),
  };
  return { report, summary, history: { ...record.history, announced, lastScan } };
}

function waitFinding(target: EnforcerTarget, at: string | undefined, figures: StoreFigures | undefined): Finding {
  const limitSeconds = limitOf(target).seconds;
  if (at === undefined) return runFinding('wait-not-started', { limitSeconds });
  const details = { limitSeconds, at, store: target.store, backlog: figures?.backlog, unit: figures?.unit };
  return runFinding('deletions-start', details);
}

function nextLastScan(
  { history, progress, target }: RunRecord,
  summary: Summary | undefined,
  stop: Finding | undefined,
): History['lastScan'] {
  const needsRescan =
    !summary || summary.needsRescan || stop !== undefined || summary.findings.some(({ level }) => level !== 'note');
  if (progress && summary?.isScanned) {
    // A new default TTL takes minutes to reach writes, so one scan after a change is not enough.
    const hasChanged = !isSameLimit(history.lastScan?.limit, limitOf(target));
    return { limit: limitOf(target), at: progress.job.startedAt, needsRescan: needsRescan || hasChanged };
  }
  return history.lastScan && { ...history.lastScan, needsRescan: history.lastScan.needsRescan || needsRescan };
}
