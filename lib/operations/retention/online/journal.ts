/** A record to delete, with its event time in epoch milliseconds. A soft-deleted identifier has no known time. */
export type OldRecord = readonly [id: string, eventTime: number | null];

export interface JournalChunk {
  readonly records: readonly OldRecord[];
  /** The position of the next chunk to read. */
  readonly next: number;
}

/**
 * Where a scan leaves the records to delete. The first position is 0. With several workers, positions count chunks.
 *
 * It keeps memory flat, and lets the listing end before the first deletion: AWS doesn't say that a listing skips
 * nothing while records are being deleted.
 */
export interface Journal {
  /** A chunk is written after the page that brings it to this many entries, and at the end of a step. */
  readonly chunkSize: number;
  /** Returns the next position. It replaces whatever an earlier step left at `position`. */
  append(position: number, records: readonly OldRecord[]): Promise<number> | number;
  read(position: number): Promise<JournalChunk> | JournalChunk;
}
