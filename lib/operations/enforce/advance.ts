import { MAX_RUN_DAYS, type Round } from '../../core/enforcer-protocol';
import type { RunFinding } from '../retention/run-findings';
import { begin, findTarget } from './begin';
import { finish, reportOutcome, reportSkipped } from './finish';
import type { Stored } from './json-bucket';
import { releaseIfEnded } from './lock';
import { runId, type Invocation } from './run';
import { isClaimed, NEW_STATE, withParts, type TargetFiles, type TargetState } from './target-files';

/** An execution's history holds 25,000 events. The rest is left for retries. */
const MAX_EVENTS = 20_000;
const EVENTS_PER_ROUND = 11;
const EVENTS_PER_PART = 7;
const DAY_MS = 86_400_000;

const TOO_LONG: RunFinding = { rule: 'run-too-long', level: 'not-checked', details: {} };
const FAILED: RunFinding = { rule: 'run-failed', level: 'not-checked', details: {} };

/**
 * Takes a target as far as it can go without workers, and says which parts need one.
 *
 * It decides only from what is stored, and every write is conditional, so it can be repeated at any point.
 */
export async function advance(invocation: Invocation, files: TargetFiles, events: number): Promise<Round> {
  for (;;) {
    const state = await files.readState();
    const parts = files.isHeldIn(state)
      ? await moveOn(invocation, files, state, events)
      : await takeLock(invocation, files, state);
    if (parts) {
      return { isDone: parts.length === 0, parts, events: events + EVENTS_PER_ROUND + EVENTS_PER_PART * parts.length };
    }
  }
}

/** Reports a target whose execution failed, and releases it unless a worker may still be running. */
export async function abandon(invocation: Invocation, files: TargetFiles): Promise<void> {
  const state = await files.readState();
  if (isPast(files, state)) return files.removeWork();
  const { value: record, parts } = await files.readWork();
  const target = findTarget(invocation.config, files.target);
  const outcome = record && { record, parts, stop: FAILED };
  if (!outcome && target) await reportSkipped(invocation, files.run, target, FAILED);
  if (parts.some((part) => isClaimed(part, invocation.clock.now()))) {
    if (outcome) await reportOutcome(invocation, files, outcome);
  } else if (files.isHeldIn(state)) await finish(invocation, files, state, outcome);
}

/** The parts that need a worker, none when the target is finished, or undefined to read the state again. */
type Next = number[] | undefined;

/** Whether this run, or a later one, has finished with the target. */
function isPast(files: TargetFiles, { value }: Stored<TargetState>): boolean {
  return value?.lastRunId !== undefined && value.lastRunId >= runId(files.run);
}

async function takeLock(invocation: Invocation, files: TargetFiles, state: Stored<TargetState>): Promise<Next> {
  const target = findTarget(invocation.config, files.target);
  if (!target || isPast(files, state)) {
    await files.removeWork();
    return [];
  }
  const { holder } = state.value ?? NEW_STATE;
  if (!holder) await files.replaceState(state, { ...(state.value ?? NEW_STATE), holder: files.run });
  else if (!(await releaseIfEnded(invocation, files.target, holder, state))) {
    const details = { runId: runId(holder) };
    await reportSkipped(invocation, files.run, target, { rule: 'target-busy', level: 'not-checked', details });
    return [];
  }
  return undefined;
}

async function moveOn(
  invocation: Invocation,
  files: TargetFiles,
  state: Stored<TargetState>,
  events: number,
): Promise<Next> {
  const { config, clock } = invocation;
  const stored = await files.readWork();
  const { value: record, parts, unusable } = stored;
  if (!record) {
    if (parts.some((part) => isClaimed(part, clock.now()))) return [0];
    const target = findTarget(config, files.target);
    if (target && unusable) await reportSkipped(invocation, files.run, target, unusable);
    if (!target || unusable) await finish(invocation, files, state, undefined);
    else await files.replaceRecord(stored, await begin(invocation, files, target, state.value?.history ?? {}));
    return undefined;
  }

  const indexesOf = (isWanted: (part: (typeof parts)[number]) => boolean): number[] =>
    parts.flatMap((part, index) => (isWanted(part) ? [index] : []));
  const unfinished = indexesOf(({ state: { isDone } }) => !isDone);
  const isOverLimit = events > MAX_EVENTS || clock.now() > Date.parse(files.run.startedAt) + MAX_RUN_DAYS * DAY_MS;
  const stop = parts.find((part) => part.stop)?.stop ?? (unfinished.length > 0 && isOverLimit ? TOO_LONG : undefined);
  if (!stop && unfinished.length > 0) return unfinished;

  // The target stays locked while an invocation that Step Functions lost contact with may still be working.
  const claimed = indexesOf((part) => isClaimed(part, clock.now()));
  if (claimed.length > 0) return claimed;

  const progress = record.progress && withParts(record.progress, parts);
  const store = invocation.storeFor(record.target, config, files.workFiles);
  const phase = progress && !stop ? store.nextPhase(progress) : undefined;
  if (progress && phase) {
    await files.replaceRecord(stored, { ...record, progress: { ...progress, phases: [...progress.phases, phase] } });
  } else if ((await files.readState()).etag === state.etag) {
    await finish(invocation, files, state, { record, parts, stop });
  }
  return undefined;
}
