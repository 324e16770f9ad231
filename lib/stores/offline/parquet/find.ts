import { isUtf8 } from 'node:buffer';
import { type ByteSource, readRange, readRanges } from './byte-source';
import { ChunkReader } from './chunk-reader';
import { type RawValue, type SubjectType, subjectTypeOf } from './column-types';
import { chunkOf, type Column, type Footer, footerLength, parseFooter } from './footer';
import { bufferOf, type Libraries, loadLibraries } from './libraries';
import { Budget, MAX_SEARCH_GROUP_BYTES, SEARCH_TOTALS } from './limits';
import { check } from './unsupported';

export { type ByteSource, sourceOf } from './byte-source';

export type RowValues = readonly (string | undefined)[];

/** The first read. It holds the whole of the usual file, and the footer of nearly any other. */
const TAIL_BYTES = 256 * 1024;

/**
 * Calls `onRow` for each row, with the text of each of `columns`: undefined for null, or for a column that the file
 * lacks. Gives the file's top-level column names. An error of `slice` or of `onRow` passes through unchanged.
 */
export async function readColumns(
  file: ByteSource,
  columns: readonly string[],
  onRow: (values: RowValues) => void,
): Promise<string[]> {
  const libraries = await loadLibraries();
  const end = file.byteLength;
  check(end > 0, 'not-parquet');
  let tail = await readRange(file, { start: Math.max(0, end - TAIL_BYTES), end });
  const length = footerLength(tail, end);
  if (length > tail.length) {
    tail = Buffer.concat([await readRange(file, { start: end - length, end: end - tail.length }), tail]);
  }
  const footer = parseFooter(libraries, tail, end);
  await readRows(libraries, { file, tail, footer }, columns, onRow);
  return footer.columns.map((column) => column.name);
}

export interface OpenFile {
  readonly file: ByteSource;
  /** The part at the file's end that has been read. */
  readonly tail: Uint8Array;
  readonly footer: Footer;
}

export async function readRows(
  libraries: Libraries,
  { file, tail, footer }: OpenFile,
  names: readonly string[],
  onRow: (values: RowValues) => void,
): Promise<void> {
  const named = names.map((name) => columnNamed(footer, name));
  const columns = footer.columns.filter((column) => named.includes(column));
  const types = columns.map((column) => subjectTypeOf(libraries, column));
  const positions = named.map((column) => (column ? columns.indexOf(column) : columns.length));
  check(footer.rows * Math.max(1, columns.length) <= SEARCH_TOTALS.values, 'too-large');

  const groups = footer.groups.map((group) => {
    const chunks = columns.map((column) => chunkOf(footer, group, column));
    check(chunks.reduce((sum, { start, end }) => sum + end - start, 0) <= MAX_SEARCH_GROUP_BYTES, 'too-large');
    return { rows: group.rows, chunks };
  });
  const ranges = groups.flatMap((group) => group.chunks);
  const stored = readRanges(file, tail, ranges);
  const budget = new Budget(SEARCH_TOTALS);
  for (const { rows, chunks } of groups) {
    const readers: ChunkReader[] = [];
    for (const chunk of chunks) {
      const { value: bytes } = await stored.next();
      check(bytes);
      readers.push(new ChunkReader(libraries, chunk, bytes, budget));
    }
    for (let row = 0; row < rows; row++) {
      const texts = readers.map((reader, index) => textOf(reader.next(), types[index]));
      onRow(positions.map((position) => texts[position]));
    }
    for (const reader of readers) reader.checkEnd();
  }
}

/** Glue's names are lower case, and a file's may not be. */
function columnNamed(footer: Footer, name: string): Column | undefined {
  const lowerCase = name.toLowerCase();
  const matches = footer.columns.filter((column) => column.name.toLowerCase() === lowerCase);
  check(matches.length <= 1, 'ambiguous-column');
  return matches[0];
}

function textOf(value: RawValue, type: SubjectType | undefined): string | undefined {
  if (value === null) return undefined;
  if (typeof value === 'bigint') return String(type === 'unsigned' ? BigInt.asUintN(64, value) : value);
  if (typeof value !== 'object') return String(type === 'unsigned' ? Number(value) >>> 0 : value);
  const bytes = bufferOf(value);
  // Unlike TextDecoder, this keeps a leading byte order mark.
  const text = bytes.toString();
  // Decoding gives all invalid bytes the same character. No valid text has a lone surrogate, so this equals none.
  return text.includes('\ufffd') && !isUtf8(bytes) ? `\ud800${bytes.toString('hex')}` : text;
}
