import { startReconcile, type ReconcileState } from '../reconcile';
import type { Phase, Progress } from '../retention/store';
import { startDeletion, type DeletionState } from '../sweep/deletion';
import { startScan, type ScanState } from '../sweep/scan';
import type { OnlineInspection } from './inspection';

export type RepairPart = ReconcileState & { readonly kind: 'repair' };
export type ScanPart = ScanState & { readonly kind: 'scan' };
/** It deletes every Nth chunk of the journal, where N is the number of parts. */
export type DeletionPart = DeletionState & { readonly kind: 'delete' };
export type OnlinePart = RepairPart | ScanPart | DeletionPart;
export type OnlineProgress = Progress<OnlineInspection, OnlinePart>;

/** The parts of one kind, from whichever phase has them. */
export function partsOf<Kind extends OnlinePart['kind']>(
  { phases }: OnlineProgress,
  kind: Kind,
): Extract<OnlinePart, { kind: Kind }>[] {
  return (phases.find(({ name }) => name === kind)?.parts ?? []) as Extract<OnlinePart, { kind: Kind }>[];
}

/** Repair the TTL, then scan, then delete. The listing ends first, because it might skip records while some go. */
export function nextPhase(progress: OnlineProgress): Phase<OnlinePart> | undefined {
  const { job, inspection, phases } = progress;
  if (inspection.unavailable) return undefined;
  if (phases.length === 0 && job.mayRepair && needsRepair(progress)) {
    return { name: 'repair', makesChanges: true, parts: [{ kind: 'repair', ...startReconcile() }] };
  }

  const [scan] = partsOf(progress, 'scan');
  if (!scan) return job.scans ? { name: 'scan', makesChanges: false, parts: [newScan(progress)] } : undefined;

  const { deleteBefore, journalEnd: chunks } = scan;
  if (deleteBefore === undefined || chunks === 0 || phases.at(-1)?.name === 'delete') return undefined;
  const count = Math.min(job.workers, chunks, Math.ceil(deletionRate(progress)));
  const parts = Array.from({ length: count }, (_, position) => ({
    kind: 'delete' as const,
    ...startDeletion(deleteBefore),
    position,
    // The scan and the deletions share the read capacity.
    freeAt: scan.freeAt,
  }));
  return { name: 'delete', makesChanges: true, parts };
}

/** While a shorter limit waits, a longer live TTL stays: someone may have undone a mistyped TTL by hand. */
function needsRepair({ job, inspection }: OnlineProgress): boolean {
  const { limitSeconds, enforcedSeconds = limitSeconds } = job;
  const liveSeconds = inspection.liveSeconds ?? Infinity;
  return enforcedSeconds > limitSeconds ? liveSeconds < limitSeconds : liveSeconds !== limitSeconds;
}

export function newScan({ job: { limitSeconds, startedAt, enforcedSeconds } }: OnlineProgress): ScanPart {
  const deleteBefore = enforcedSeconds === undefined ? undefined : startedAt - enforcedSeconds * 1_000;
  return { kind: 'scan', ...startScan({ limitSeconds, startedAt, deleteBefore }) };
}

export function scanRate({ job, inspection: { capacity } }: OnlineProgress): number {
  return Math.min(job.rate, (capacity?.read ?? Infinity) / 2);
}

/** For all parts together. Each deleted record is also read back. */
export function deletionRate(progress: OnlineProgress): number {
  return Math.min(scanRate(progress), (progress.inspection.capacity?.write ?? Infinity) / 2);
}
