import { isDeepStrictEqual } from 'node:util';
import { ChunkReader } from './chunk-reader';
import type { RawValue } from './column-types';
import { chunkOf, type Column, type Footer, MAGIC, parseFooter, type RowGroup } from './footer';
import { bufferOf, type Libraries } from './libraries';
import { Budget } from './limits';
import { check, UnsupportedFileError } from './unsupported';

/** The rewrite has counted the source already, and its output holds no other values. */
const NO_LIMIT = { values: Infinity, bytes: Infinity };

/**
 * Throws unless `output` is `source` without the rows that `erased` marks with 1. It decodes both again, so that it
 * shares no state with the rewrite.
 */
export function checkRewrite(libraries: Libraries, source: Uint8Array, erased: Uint8Array, output: Uint8Array): void {
  try {
    compare(libraries, source, erased, output);
  } catch {
    // The source has been read once, so whatever fails now is a fault of the output.
    throw new UnsupportedFileError('changed');
  }
}

function compare(libraries: Libraries, source: Uint8Array, erased: Uint8Array, output: Uint8Array): void {
  const [before, after] = [parseFooter(libraries, source), parseFooter(libraries, output)];
  check(bufferOf(output).toString('latin1', 0, MAGIC.length) === MAGIC);
  check(isDeepStrictEqual(descriptionOf(before), descriptionOf(after)));
  const readerOf = (file: Uint8Array, footer: Footer, group: RowGroup, column: Column): ChunkReader => {
    const chunk = chunkOf(footer, group, column);
    return new ChunkReader(libraries, chunk, file.subarray(chunk.start, chunk.end), new Budget(NO_LIMIT));
  };

  let [firstRow, groups] = [0, 0];
  for (const group of before.groups) {
    const marks = erased.subarray(firstRow, (firstRow += group.rows));
    const kept = marks.reduce((sum, mark) => sum - mark, group.rows);
    if (kept === 0) continue;
    const rewritten = after.groups[groups++];
    check(rewritten?.rows === kept);
    // The schemas are equal, so a column of one file is also a column of the other.
    for (const column of before.columns) {
      const [expected, actual] = [readerOf(source, before, group, column), readerOf(output, after, rewritten, column)];
      for (const mark of marks) {
        const value = expected.next();
        check(mark || isSame(value, actual.next()));
      }
      actual.checkEnd();
    }
  }
  check(groups === after.groups.length);
}

/** The schema, the key-value metadata and the writer's name. */
function descriptionOf({ thrift }: Footer): unknown {
  return [thrift.field_2, thrift.field_5 ?? [], thrift.field_6];
}

function isSame(one: RawValue, other: RawValue): boolean {
  if (one === null || other === null || typeof one !== 'object' || typeof other !== 'object') return one === other;
  if (one.length !== other.length) return false;
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}
