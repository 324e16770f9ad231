import { codecOf } from './codecs';
import { type RawValue, rawTypeOf } from './column-types';
import { crc32 } from './crc32';
import { decodeValues, readRuns, take, takeSized } from './encodings';
import type { Chunk } from './footer';
import { type Cursor, cursorOf, type Libraries } from './libraries';
import { type Budget, MAX_PAGE_BYTES, MAX_PAGE_VALUES, MIN_PAGE_COST_BYTES } from './limits';
import { check, refusingAs } from './unsupported';

/** Gives a chunk's raw values in order, and holds one decoded page at a time. */
export class ChunkReader {
  private readonly cursor: Cursor;
  private dictionary?: ArrayLike<RawValue>;
  private page: ArrayLike<RawValue> = [];
  private position = 0;

  public constructor(
    private readonly libraries: Libraries,
    private readonly chunk: Chunk,
    bytes: Uint8Array,
    private readonly budget: Budget,
  ) {
    this.cursor = cursorOf(bytes);
  }

  public next(): RawValue {
    while (this.position === this.page.length) this.turnPage();
    return this.page[this.position++] as RawValue;
  }

  /** Call it after the last row that the footer names. Any value that is left would be a row that nobody looked at. */
  public checkEnd(): void {
    while (this.position === this.page.length && this.cursor.offset < this.cursor.view.byteLength) this.turnPage();
    check(this.position === this.page.length);
  }

  private turnPage(): void {
    this.page = refusingAs('damaged', () => this.readPage());
    this.position = 0;
  }

  private readPage(): ArrayLike<RawValue> {
    const header = this.libraries.parquetHeader(this.cursor);
    const { type, uncompressed_page_size: size, data_page_header: v1, data_page_header_v2: v2 } = header;
    const stored = take(this.cursor, header.compressed_page_size);
    // A rewrite would hide the damage from every later reader.
    check(header.crc === undefined || header.crc === crc32(stored));
    const details = type === 'DICTIONARY_PAGE' ? header.dictionary_page_header : type === 'DATA_PAGE' ? v1 : v2;
    check(details && details.num_values >= 0 && size >= 0);
    const { num_values: count, encoding } = details;
    check(size <= MAX_PAGE_BYTES && count <= MAX_PAGE_VALUES, 'too-large');
    this.budget.spend(type === 'DICTIONARY_PAGE' ? 0 : count, Math.max(size, MIN_PAGE_COST_BYTES));

    if (type === 'DICTIONARY_PAGE') {
      check(!this.dictionary && (encoding === 'PLAIN' || encoding === 'PLAIN_DICTIONARY'));
      this.dictionary = this.decode(this.decompress(stored, size), 'PLAIN', count);
      return [];
    }
    const { isOptional } = this.chunk.column;
    if (type === 'DATA_PAGE') {
      check(!isOptional || v1?.definition_level_encoding === 'RLE', 'encoding');
      const body = this.decompress(stored, size);
      return this.readRows(isOptional ? takeSized(body) : undefined, body, encoding, count, size);
    }
    // In version 2, the levels come first, and are never compressed.
    check(type === 'DATA_PAGE_V2' && v2);
    const levels = cursorOf(stored);
    take(levels, v2.repetition_levels_byte_length);
    const flags = take(levels, v2.definition_levels_byte_length);
    const body = this.decompress(stored.subarray(levels.offset), size - levels.offset, v2.is_compressed);
    return this.readRows(isOptional ? flags : undefined, body, encoding, count, size);
  }

  private decompress(stored: Uint8Array, size: number, isCompressed = true): Cursor {
    if (size === 0) return cursorOf(new Uint8Array());
    const bytes = isCompressed ? codecOf(this.libraries, this.chunk.codec).decompress(stored, size) : stored;
    check(bytes.length === size);
    // In a larger buffer, a damaged length would make a value of other rows' bytes.
    return cursorOf(bytes.buffer.byteLength === size ? bytes : new Uint8Array(bytes));
  }

  private decode(cursor: Cursor, encoding: string, count: number): ArrayLike<RawValue> {
    const { libraries, chunk, dictionary } = this;
    return decodeValues(libraries, rawTypeOf(libraries, chunk.column), { cursor, encoding, count, dictionary });
  }

  /** `flags` says which rows have a value. */
  private readRows(
    flags: Uint8Array | undefined,
    body: Cursor,
    encoding: string,
    rows: number,
    pageSize: number,
  ): ArrayLike<RawValue> {
    const present = flags && readRuns(this.libraries, cursorOf(flags), 1, rows);
    const values = this.decode(body, encoding, present ? present.reduce((sum, flag) => sum + flag, 0) : rows);
    // A dictionary lets a small page repeat a long value many times.
    let size = 0;
    if (typeof values[0] === 'object') for (const value of values as Uint8Array[]) size += value.length;
    this.budget.spend(0, Math.max(0, size - pageSize));
    if (!present || values.length === rows) return values;
    const all = new Array<RawValue>(rows);
    for (let row = 0, next = 0; row < rows; row++) all[row] = present[row] ? (values[next++] as RawValue) : null;
    return all;
  }
}
