import type { ByteRange } from './footer';
import { check } from './unsupported';

/** A file that is read in parts. */
export interface ByteSource {
  readonly byteLength: number;
  slice(start: number, end: number): Promise<ArrayBuffer> | ArrayBuffer;
}

export function sourceOf(bytes: Uint8Array): ByteSource {
  return { byteLength: bytes.length, slice: (start, end) => new Uint8Array(bytes.subarray(start, end)).buffer };
}

/** To read this much in vain takes less time than another request. */
const MAX_GAP_BYTES = 256 * 1024;
const MAX_JOINED_BYTES = 8 * 1024 * 1024;

export async function readRange(file: ByteSource, { start, end }: ByteRange): Promise<Uint8Array> {
  const bytes = new Uint8Array(await file.slice(start, end));
  check(bytes.length === end - start);
  return bytes;
}

/** Gives the bytes of each of `ranges` in turn, and reads neighbours together. `tail` is the file's end. */
export async function* readRanges(
  file: ByteSource,
  tail: Uint8Array,
  ranges: readonly ByteRange[],
): AsyncGenerator<Uint8Array, undefined> {
  const tailStart = file.byteLength - tail.length;
  let held: ByteRange & { bytes: Uint8Array } = { start: 0, end: 0, bytes: new Uint8Array() };
  for (const [index, { start, end }] of ranges.entries()) {
    if (start >= tailStart) {
      yield tail.subarray(start - tailStart, end - tailStart);
      continue;
    }
    if (start < held.start || end > held.end) {
      const joined = { start, end };
      for (let later = index + 1, next; (next = ranges[later]); later++) {
        if (next.start >= tailStart || next.start - joined.end > MAX_GAP_BYTES) break;
        if (next.end - start > MAX_JOINED_BYTES) break;
        joined.end = Math.max(joined.end, next.end);
      }
      held = { ...joined, bytes: await readRange(file, joined) };
    }
    yield held.bytes.subarray(start - held.start, end - held.start);
  }
}
