import { MAX_BATCH_READS, MAX_DELETIONS } from '../../../core/quotas';
import { MAX_LIST_PAGE } from '../../../core/record-rules';
import type { Phase } from '../../../engine/work';
import { startReconcile, type ReconcileState } from '../../reconcile/state';
import type { RetentionProgress } from '../job';
import { startDeletion, type DeletionState } from './deletion';
import type { OnlineInspection } from './inspection';
import { startScan, type ScanState } from './scan';

/** The state of a part in each phase. A part of `delete` takes every Nth chunk, where N is the number of parts. */
interface OnlineParts {
  repair: ReconcileState;
  scan: ScanState;
  delete: DeletionState;
  check: ScanState;
}

export type OnlinePart = OnlineParts[keyof OnlineParts];
export type OnlineProgress = RetentionProgress<OnlineInspection, OnlinePart>;

export function partsOf<Name extends keyof OnlineParts>({ phases }: OnlineProgress, name: Name): OnlineParts[Name][] {
  return (phases.find((phase) => phase.name === name)?.parts ?? []) as OnlineParts[Name][];
}

export function phaseOf<Name extends keyof OnlineParts>(name: Name, parts: OnlineParts[Name][]): Phase<OnlinePart> {
  return { name, makesChanges: name === 'repair' || name === 'delete', parts };
}

/** Repair the TTL, then scan, then delete. The listing ends first, because it might skip records while some go. */
export function nextPhase(progress: OnlineProgress): Phase<OnlinePart> | undefined {
  const { job, inspection, phases } = progress;
  const last = phases.at(-1)?.name;
  if (inspection.unavailable || last === 'check') return undefined;
  if (!last && job.mayRepair && needsRepair(progress)) return phaseOf('repair', [startReconcile()]);

  const [scan] = partsOf(progress, 'scan');
  if (!scan) return job.scans || job.due ? phaseOf('scan', [newScan(progress)]) : undefined;

  const { deleteBefore, journalEnd: chunks, freeAt } = scan;
  if (deleteBefore === undefined || chunks === 0 || last === 'delete') {
    return job.isResumed ? phaseOf('check', [startScan({ ...scan, deleteBefore: undefined })]) : undefined;
  }
  const length = Math.min(job.workers, chunks, Math.ceil(ratesOf(progress).write));
  // The scan and the deletions share the read capacity.
  const parts = Array.from({ length }, (_, position) => ({ ...startDeletion(deleteBefore), position, freeAt }));
  return phaseOf('delete', parts);
}

/** While a shorter limit waits, a longer live TTL stays: someone may have undone a mistyped TTL by hand. */
function needsRepair({ job, inspection }: OnlineProgress): boolean {
  const { limitSeconds, enforcedSeconds = limitSeconds } = job;
  const liveSeconds = inspection.liveSeconds ?? Infinity;
  return enforcedSeconds > limitSeconds ? liveSeconds < limitSeconds : liveSeconds !== limitSeconds;
}

export function newScan({ job: { limitSeconds, startedAt, enforcedSeconds } }: OnlineProgress): ScanState {
  const deleteBefore = enforcedSeconds === undefined ? undefined : startedAt - enforcedSeconds * 1_000;
  return startScan({ limitSeconds, startedAt, deleteBefore });
}

/** Records a second for all parts together. Half of a capacity stays free, and each deleted record is also read. */
export function ratesOf(
  { job, inspection }: { job: { rate: number }; inspection: Pick<OnlineInspection, 'capacity'> },
  quotaShare?: number,
): { read: number; write: number } {
  const { read = Infinity, write = Infinity } = { ...inspection.capacity };
  const most = (quota: number): number => (quotaShare === undefined ? job.rate : quotaShare * quota);
  return {
    read: Math.min(most(MAX_BATCH_READS * MAX_LIST_PAGE), read / 2),
    write: Math.min(most(MAX_DELETIONS), read / 2, write / 2),
  };
}
