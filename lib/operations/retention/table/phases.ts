import type { Part, Phase } from '../../../engine/work';
import type { TableInspection, UsableTable } from '../../../stores/table/inspect';
import type { StoredKey } from '../../../stores/table/requests';
import type { RetentionProgress } from '../job';
import type { SharePlace } from '../journal';
import { backlogOf, EMPTY_TALLY, type ItemTally } from './tally';
import { writeBarrierOf } from './write-rules';

/**
 * A run counts the items, repairs the segments that need it, and then counts those segments again.
 *
 * With a journal, only the count scans. The other two phases read the items to repair by their keys.
 */
export type PhaseName = 'count' | 'repair' | 'verify';

/** What became of the writes. `changed` counts items that someone else changed or deleted after they were read. */
export interface Writes {
  readonly repaired: number;
  readonly changed: number;
  readonly rejected: number;
}

/** How far one phase has come in one Scan segment. */
export interface Segment extends Part {
  readonly index: number;
  readonly total: number;
  /** The key of the last item that has been dealt with. */
  readonly after?: StoredKey;
  /** The same for a phase that reads by key. */
  readonly place?: SharePlace;
  /** The number of items up to there. */
  readonly scanned: number;
  /** The `Limit` of the next Scan. */
  readonly pageSize: number;
  /** The time at which the capacity that was used so far is paid for. */
  readonly notBefore: number;
  /** Filled by `count` and `verify`. */
  readonly tally: ItemTally;
  /** The chunks of keys that `count` has written to the journal, and the tally of all other items. */
  readonly journaled?: { readonly chunks: number; readonly others: ItemTally };
  /** The number of chunks in the due list. Absent until an item is found that will become due, however late. */
  readonly dueChunks?: number;
  /** Filled by `repair`. The `count` of a resumed run starts with the earlier ones. */
  readonly writes: Writes;
  /**
   * Fingerprints of the items that may have been written, and are not in `writes`. Reading on removes those that still
   * need their write, and at the end of the segment the rest count as repaired.
   */
  readonly unsettled?: readonly string[];
}

export type TableProgress = RetentionProgress<TableInspection, Segment>;

export const NO_WRITES: Writes = { repaired: 0, changed: 0, rejected: 0 };

/** Small, because the size of the items is not known yet. */
export const FIRST_PAGE_SIZE = 10;
const MAX_PAGE_SIZE = 1_000;
/** One segment can easily use this many capacity units a second, so more segments would only add calls. */
export const LEAST_RATE_PER_SEGMENT = 25;

/** The capacity units a second that all segments together may use. Half of a table's capacity stays free. */
export function ratesOf(
  table: Pick<UsableTable, 'readCapacity' | 'writeCapacity'>,
  { rate }: { rate: number },
): { read: number; write: number } {
  const { readCapacity = Infinity, writeCapacity = Infinity } = table;
  return { read: Math.min(rate, readCapacity / 2), write: Math.min(rate, writeCapacity / 2) };
}

/** A page is about one second of reading, so that a table with little capacity sees no burst. */
export function fittingPageSize({ items, units }: { items: readonly unknown[]; units: number }, rate: number): number {
  return Math.min(Math.ceil((Math.max(rate, 1) * items.length) / units), MAX_PAGE_SIZE);
}

export function nextPhase({ job, inspection: { table }, phases }: TableProgress): Phase<Segment> | undefined {
  if (table === undefined || !(job.scans || job.due)) return undefined;
  const last = phases.at(-1);
  if (last === undefined) {
    const { read, write } = ratesOf(table, job);
    const total =
      job.due?.chunks.length ?? Math.min(job.workers, Math.ceil(Math.max(read, write) / LEAST_RATE_PER_SEGMENT));
    return phaseOf(
      'count',
      Array.from({ length: total }, (_, index) => ({ index, total, pageSize: FIRST_PAGE_SIZE, notBefore: 0 })),
    );
  }
  if (last.name === 'verify' || !last.parts.every(({ isDone }) => isDone)) return undefined;
  const toRepair =
    last.name === 'count' && !writeBarrierOf(table) ? last.parts.filter((one) => one.tally.writable) : [];
  if (toRepair.length > 0) return phaseOf('repair', toRepair);
  const mayPass = last.parts.every(({ tally }) => backlogOf(tally) === 0);
  if (job.isResumed && mayPass) return phaseOf('verify', phases[0]?.parts ?? []);
  return last.name === 'repair' ? phaseOf('verify', last.parts) : undefined;
}

/** The phases of a run that counts again from the start, and keeps only its numbers of writes. */
export function countAgain(progress: TableProgress): Phase<Segment>[] {
  const segments = latestWrites(progress).map((one) => ({
    ...one,
    writes: { ...NO_WRITES, repaired: one.writes.repaired },
  }));
  return [phaseOf('count', segments)];
}

/** The state of each segment that has all of its writes. */
export function latestWrites(progress: TableProgress): Segment[] {
  const repaired = segmentsOf(progress, 'repair');
  return segmentsOf(progress, 'count').map(
    (segment) => repaired.find(({ index }) => index === segment.index) ?? segment,
  );
}

export function segmentsOf({ phases }: TableProgress, name: PhaseName): readonly Segment[] {
  return phases.find((phase) => phase.name === name)?.parts ?? [];
}

export function addWrites(one: Writes, other: Partial<Writes>): Writes {
  const { repaired = 0, changed = 0, rejected = 0 } = other;
  return { repaired: one.repaired + repaired, changed: one.changed + changed, rejected: one.rejected + rejected };
}

function phaseOf(
  name: PhaseName,
  segments: readonly (Pick<Segment, 'index' | 'total' | 'pageSize' | 'notBefore'> & Partial<Segment>)[],
): Phase<Segment> {
  const parts = segments.map(({ index, total, pageSize, notBefore, writes = NO_WRITES, unsettled, journaled }) => {
    const tally = name === 'verify' && journaled ? journaled.others : EMPTY_TALLY;
    return { index, total, pageSize, notBefore, isDone: false, scanned: 0, tally, writes, unsettled, journaled };
  });
  return { name, makesChanges: name === 'repair', parts };
}
