import { sourceOf } from './byte-source';
import { ChunkReader } from './chunk-reader';
import { checkRewritable, type RawValue } from './column-types';
import { checkRewrite } from './compare';
import { FileWriter } from './file-writer';
import { readRows, type RowValues } from './find';
import { chunkOf, type Footer, parseFooter } from './footer';
import { type Libraries, loadLibraries } from './libraries';
import { Budget, MAX_REWRITE_BYTES, MAX_REWRITE_GROUP_ROWS, REWRITE_TOTALS } from './limits';
import { CopiedMetadata } from './metadata';
import { check, refusingAs } from './unsupported';

export { MAX_REWRITE_BYTES } from './limits';

export interface Rewrite {
  /** Absent if no row is left, or if none was removed. */
  readonly bytes?: Uint8Array;
  readonly removed: number;
  readonly kept: number;
}

/**
 * The file without the rows for which `isErased` is true. It is called once for each row, as `readColumns` calls
 * `onRow`. The result has been read back and compared with `file`, bit for bit.
 */
export async function rewriteWithout(
  file: Uint8Array,
  columns: readonly string[],
  isErased: (values: RowValues) => boolean,
): Promise<Rewrite> {
  check(file.length <= MAX_REWRITE_BYTES, 'too-large');
  const libraries = await loadLibraries();
  const footer = parseFooter(libraries, file);
  check(footer.rows * Math.max(1, footer.columns.length) <= REWRITE_TOTALS.values, 'too-large');

  const metadata = new CopiedMetadata(footer);
  const erased = new Uint8Array(footer.rows);
  let [removed, kept] = [0, 0];
  await readRows(libraries, { file: sourceOf(file), tail: file, footer }, columns, (values) => {
    if (isErased(values)) {
      erased[kept + removed++] = 1;
      metadata.noteErasedSubjects(values);
    } else kept++;
  });
  if (removed === 0 || kept === 0) return { removed, kept };

  for (const column of footer.columns) checkRewritable(libraries, column);
  check(
    footer.groups.every((group) => group.rows <= MAX_REWRITE_GROUP_ROWS),
    'too-large',
  );
  metadata.checkCanBeCopied();
  const bytes = refusingAs('changed', () => writeKept(libraries, file, footer, erased, metadata));
  metadata.checkHoldsNoErasedValue();
  checkRewrite(libraries, file, erased, bytes);
  return { bytes, removed, kept };
}

function writeKept(
  libraries: Libraries,
  file: Uint8Array,
  footer: Footer,
  erased: Uint8Array,
  metadata: CopiedMetadata,
): Uint8Array {
  const writer = new FileWriter(libraries, footer);
  const budget = new Budget(REWRITE_TOTALS);
  let firstRow = 0;
  for (const group of footer.groups) {
    const marks = erased.subarray(firstRow, (firstRow += group.rows));
    const rows = marks.reduce((sum, mark) => sum - mark, group.rows);
    for (const column of footer.columns) {
      const chunk = chunkOf(footer, group, column);
      const reader = new ChunkReader(libraries, chunk, file.subarray(chunk.start, chunk.end), budget);
      const values: RawValue[] = [];
      for (const mark of marks) {
        const value = reader.next();
        if (mark) metadata.noteErasedValue(value);
        else values.push(value);
      }
      reader.checkEnd();
      metadata.noteKeptValues(values);
      if (rows > 0) writer.addChunk(chunk, values);
    }
    if (rows > 0) writer.endGroup(group, rows);
  }
  return writer.finish();
}
