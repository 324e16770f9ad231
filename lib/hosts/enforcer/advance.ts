import { MAX_RUN_DAYS, type Round } from '../../core/enforcer-protocol';
import { holdOfFinding } from '../../core/legal-hold';
import { DAY_MS } from '../../core/time';
import { runFinding } from '../../engine/rules';
import { finish, reportEnd } from './finish';
import type { Stored } from './json-bucket';
import { releaseIfEnded } from './lock';
import { operationOf } from './operation';
import { runId, type Invocation } from './run';
import { isClaimed, NEW_STATE, progressOf, type StoredWork, type TargetFiles, type TargetState } from './target-files';

/** An execution's history holds 25,000 events. The rest is left for retries. */
const MAX_EVENTS = 20_000;
const EVENTS_PER_ROUND = 11;
const EVENTS_PER_PART = 7;

const TOO_LONG = runFinding('run-too-long', {});
const FAILED = runFinding('run-failed', {});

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
  const work = await files.readWork(state);
  if (files.isHeldIn(state) && !work.parts.some((part) => isClaimed(part, invocation.clock.now()))) {
    await finish(invocation, files, state, work, FAILED);
  } else await reportEnd(invocation, files, state, work, FAILED);
}

/** The parts that need a worker, none when the target is finished, or undefined to read the state again. */
type Next = number[] | undefined;

/** Whether this run, or a later one, has finished with the target. */
function isPast(files: TargetFiles, { value }: Stored<TargetState>): boolean {
  return (value?.lastRunId ?? '') >= runId(files.run);
}

async function takeLock(invocation: Invocation, files: TargetFiles, state: Stored<TargetState>): Promise<Next> {
  const operation = operationOf(files);
  if (!operation.targetIn(invocation.config, files.target) || isPast(files, state)) {
    await files.removeWork();
    return [];
  }
  const { value = { ...NEW_STATE, damaged: state.damage?.uri } } = state;
  if (!value.holder) await files.replaceState(state, { ...value, holder: files.run });
  else if (!(await releaseIfEnded(invocation, files.target, value.holder, state))) {
    const details = { runId: runId(value.holder) };
    await operation.reportBusy(invocation, files, runFinding('target-busy', details));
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
  const work = await files.readWork(state);
  const { value: record, parts, unusable } = work;
  const operation = operationOf(files);
  const target = operation.targetIn(config, files.target);
  const held = state.value as TargetState;
  if (!held.hasWork && !unusable && (record || target)) {
    if (record) await files.replaceState(state, { ...held, hasWork: true });
    else if (target) await files.replaceRecord(work, await operation.begin(invocation, files, target, held));
    return undefined;
  }

  const indexesOf = (isWanted: (part: StoredWork['parts'][number]) => boolean): number[] =>
    parts.flatMap((part, index) => (isWanted(part) ? [index] : []));
  const unfinished = indexesOf(({ value }) => !unusable && !value.state.isDone);
  const isOverLimit = events > MAX_EVENTS || clock.now() > Date.parse(files.run.startedAt) + MAX_RUN_DAYS * DAY_MS;
  const stops = parts.flatMap(({ value }) => value.stop ?? []);
  // A hold is reported in any case, and must not hide another part's failure.
  const stopped = stops.find((one) => !holdOfFinding(one)) ?? stops[0];
  const stop = stopped ?? (unfinished.length > 0 && isOverLimit ? TOO_LONG : undefined);
  if (!stop && unfinished.length > 0) return unfinished;

  // The target stays locked while an invocation that Step Functions lost contact with may still be working.
  const claimed = indexesOf((part) => isClaimed(part, clock.now()));
  if (claimed.length > 0) return claimed;

  const progress = stop ? undefined : progressOf(work);
  const phase = record && progress && operation.workOf(invocation, files, record.target).nextPhase(progress);
  if (phase) {
    await files.replaceRecord(work, { ...record, progress: { ...progress, phases: [...progress.phases, phase] } });
  } else if ((await files.readState()).etag === state.etag) await finish(invocation, files, state, work, stop);
  return undefined;
}
