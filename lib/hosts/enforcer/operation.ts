import { ERASE_PREFIX, type EnforcerConfig } from '../../core/enforcer-config';
import type { Finding } from '../../core/finding';
import type { StopReason } from '../../engine/stop';
import type { Work } from '../../engine/work';
import { ERASURE } from './erasure/operation';
import { RETENTION } from './retention';
import type { Invocation } from './run';
import type { RunRecord, StoredWork, TargetFiles, TargetState } from './target-files';

/** What the next run has to know. */
export type Kept = Partial<Pick<TargetState, 'history' | 'outcome' | 'erasures'>>;

/** All that differs between keeping a TTL and erasing. The lock, the claims and the loop over phases are shared. */
export interface Operation<Record extends RunRecord = RunRecord> {
  targetIn(config: EnforcerConfig, key: string): Record['target'] | undefined;
  /** Reads the target's settings, and decides what this run may do to it. */
  begin(invocation: Invocation, files: TargetFiles, target: Record['target'], state: TargetState): Promise<Record>;
  /** With no `record`, the work can only cancel a part. */
  workOf(invocation: Invocation, files: TargetFiles, target: Record['target'], record?: Record): Work;
  /** Why the run may no longer change the target. The invocation has the present configuration. */
  findEdit(
    invocation: Invocation,
    files: TargetFiles,
    target: Record['target'],
    record: Record,
  ): Promise<StopReason | undefined>;
  /** For a run that found the target locked by another. */
  reportBusy(invocation: Invocation, files: TargetFiles, why: Finding): Promise<unknown>;
  /** Puts the changes so far on record, where they outlast the work files. */
  reportProgress(invocation: Invocation, files: TargetFiles, work: StoredWork<Record>, stop: Finding): Promise<void>;
  /** Publishes how far the run came. `work` may have no record. */
  reportEnd(
    invocation: Invocation,
    files: TargetFiles,
    work: StoredWork<Record>,
    stop: Finding | undefined,
    state: TargetState | undefined,
  ): Promise<Kept>;
}

export function operationOf({ target }: Pick<TargetFiles, 'target'>): Operation {
  return target.startsWith(ERASE_PREFIX) ? ERASURE : RETENTION;
}
