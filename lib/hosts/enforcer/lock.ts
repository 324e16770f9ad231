import type { Run } from '../../core/enforcer-protocol';
import { runFinding } from '../../engine/rules';
import { finish } from './finish';
import type { Stored } from './json-bucket';
import type { Invocation } from './run';
import { isClaimed, TargetFiles, type TargetState } from './target-files';

/**
 * Ends the work of a run that holds a target but is no longer running, and reports what it did.
 *
 * A worker claims its part before it checks that its run is running. So once the run has ended and no part is claimed,
 * none of its workers will change anything again.
 *
 * @returns false if the run, or one of its workers, is still at work
 */
export async function releaseIfEnded(
  invocation: Invocation,
  target: string,
  holder: Run,
  state: Stored<TargetState>,
): Promise<boolean> {
  if (await invocation.deployment.isRunning(holder.executionArn)) return false;
  const files = new TargetFiles(invocation, target, holder);
  const work = await files.readWork(state);
  if (work.parts.some((part) => isClaimed(part, invocation.clock.now()))) return false;
  // Another run may have done all this meanwhile, and removed the files that were just read.
  if ((await files.readState()).etag !== state.etag) return true;
  await finish(invocation, files, state, work, work.value && runFinding('run-stopped', { reason: 'execution-ended' }));
  return true;
}
