import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { parseJson } from '../../core/json';
import { compareText } from '../../core/names';
import { isObject } from '../../core/problems';

const BLOCK_BYTES = 16_384;
const LINE_FEED = 0x0a;

/** One line of a checkpoint: a JSON object with a checksum. */
export interface Line {
  /** Without the checksum. Empty if the line is not a JSON object. */
  readonly members: Readonly<Record<string, unknown>>;
  /** False if it was edited, or cut short by a crash. */
  readonly isIntact: boolean;
  /** Byte offsets. The line break is not included. */
  readonly start: number;
  readonly end: number;
}

export function formatLine(members: object): string {
  return JSON.stringify({ ...members, sum: checksum(members) });
}

/** The lines from a byte offset on, without the blank ones. */
export function* readLines(path: string, from = 0): Generator<Line, void> {
  for (const { bytes, start } of splitLines(path, from)) {
    const text = bytes.toString().trim();
    if (text === '') continue;
    const value = parseJson(text);
    const { sum, ...members } = isObject(value) ? value : {};
    yield { members, isIntact: sum === checksum(members), start, end: start + bytes.length };
  }
}

/** Node's `readline` gives no offsets, and some versions of it also split at U+2028, which JSON text may contain. */
function* splitLines(path: string, from: number): Generator<{ bytes: Buffer; start: number }> {
  const file = openSync(path, 'r');
  try {
    let start = from;
    let bytes = Buffer.alloc(0);
    for (;;) {
      const block = Buffer.alloc(Math.max(BLOCK_BYTES, bytes.length));
      const length = readSync(file, block, 0, block.length, start + bytes.length);
      if (length === 0) break;
      bytes = Buffer.concat([bytes, block.subarray(0, length)]);
      for (let end; (end = bytes.indexOf(LINE_FEED)) >= 0; start += end + 1) {
        yield { bytes: bytes.subarray(0, end), start };
        bytes = bytes.subarray(end + 1);
      }
    }
    yield { bytes, start };
  } finally {
    closeSync(file);
  }
}

/** The order of members doesn't count, so a tool that sorts them does no damage. */
function checksum(members: object): string {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value)
      ? Object.entries(value)
          .filter(([, item]) => item !== undefined)
          .sort(([a], [b]) => compareText(a, b))
      : value;
  return createHash('sha256').update(JSON.stringify(members, sorted)).digest('hex').slice(0, 8);
}
