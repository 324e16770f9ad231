import type { Finding } from '../../core/finding';
import { runFinding } from '../../engine/rules';
import { cancel } from '../../engine/runner';
import { StoppedError } from '../../engine/stop';
import type { Stored } from './json-bucket';
import { operationOf, type Kept } from './operation';
import { runId, type Invocation } from './run';
import { NEW_STATE, type StoredWork, type TargetFiles, type TargetState } from './target-files';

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
  const kept = await reportEnd(invocation, files, state, work, stop);
  // A scan that begins once the lock is free is not earlier than this.
  const lockedAt = invocation.clock.now() - 1_000;
  const next = { ...NEW_STATE, lastRunId: runId(files.run), ...kept };
  // While the lock is held, a run with no work files would start again, and report that it had changed nothing.
  if (!(await files.replaceState(state, next))) return;
  await files.removeWork();
  await files.removeDueLists(lockedAt, next.history.lastScan?.at);
}

/** Publishes how far a run came, and gives what the next one has to know. */
export async function reportEnd(
  invocation: Invocation,
  files: TargetFiles,
  state: Stored<TargetState>,
  work: StoredWork,
  stop: Finding | undefined,
): Promise<Kept> {
  const operation = operationOf(files);
  const target = work.value?.target ?? operation.targetIn(invocation.config, files.target);
  // A worker that stopped its part has cancelled it.
  for (const { value } of work.parts.filter(({ value }) => !value.stop && !value.state.isDone)) {
    if (target) await cancel(operation.workOf(invocation, files, target), value.state);
  }
  return operation.reportEnd(invocation, files, work, stop, state.value);
}

/** Puts a run's changes so far on record, where they outlast its work files. Returns the ETags that it went by. */
export async function reportProgress(invocation: Invocation, files: TargetFiles, unlessSame?: string): Promise<string> {
  const work = await files.readWork();
  const etags = work.parts.map(({ etag }) => etag).join();
  if (!work.value) throw work.unusable ?? new StoppedError('execution-ended');
  if (etags === unlessSame) return etags;
  const stop = work.parts.find(({ value }) => value.stop)?.value.stop ?? UNFINISHED;
  await operationOf(files).reportProgress(invocation, files, work, stop);
  return etags;
}
