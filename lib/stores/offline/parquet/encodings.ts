import type { RawType, RawValue } from './column-types';
import type { Cursor, Libraries } from './libraries';
import { MAX_PAGE_BYTES } from './limits';
import { check, UnsupportedFileError } from './unsupported';

// hyparquet trusts the counts in a page, so a damaged one can make it invent values, or run out of memory.

/** The next `length` bytes. */
export function take(cursor: Cursor, length: number): Uint8Array {
  const { view, offset } = cursor;
  check(length >= 0 && offset + length <= view.byteLength);
  cursor.offset += length;
  return new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

/** The next part, which starts with its length. */
export function takeSized(cursor: Cursor): Uint8Array {
  const length = cursor.view.getUint32(cursor.offset, true);
  cursor.offset += 4;
  return take(cursor, length);
}

/** Parquet's mix of repeated and bit-packed runs, which holds null flags, booleans and dictionary indexes. */
export function readRuns(libraries: Libraries, cursor: Cursor, width: number, count: number): Uint32Array {
  check(width <= 24, 'encoding');
  const values = new Uint32Array(count);
  const nextByte = (): number => cursor.view.getUint8(cursor.offset++);
  for (let index = 0; index < count;) {
    const header = libraries.readVarInt(cursor);
    const isPacked = header & 1;
    const end = Math.min(count, index + (header >>> 1) * (isPacked ? 8 : 1));
    let [bits, held] = [0, 0];
    if (isPacked) {
      for (; index < end; index++, bits >>>= width, held -= width) {
        for (; held < width; held += 8) bits |= nextByte() << held;
        values[index] = bits & ((1 << width) - 1);
      }
    } else {
      for (; held < width; held += 8) bits |= nextByte() << held;
      check(bits >>> width === 0);
      values.fill(bits, index, end);
      index = end;
    }
  }
  return values;
}

export interface EncodedValues {
  /** Its buffer must end where the page does, because the library checks only that bound. */
  readonly cursor: Cursor;
  readonly encoding: string | undefined;
  /** Without the nulls. */
  readonly count: number;
  readonly dictionary?: ArrayLike<RawValue>;
}

export function decodeValues(libraries: Libraries, raw: RawType, page: EncodedValues): ArrayLike<RawValue> {
  const { cursor, encoding, count, dictionary } = page;
  const { type, type_length: length } = raw;
  if (count === 0) return [];
  switch (encoding) {
    case 'PLAIN':
      return libraries.readPlain(cursor, type, count, length) as ArrayLike<RawValue>;
    case 'PLAIN_DICTIONARY':
    case 'RLE_DICTIONARY': {
      const indexes = readRuns(libraries, cursor, cursor.view.getUint8(cursor.offset++), count);
      const values = new Array<RawValue>(count);
      indexes.forEach((index, row) => {
        const value = dictionary?.[index];
        check(value !== undefined);
        values[row] = value;
      });
      return values;
    }
    case 'RLE':
      check(type === 'BOOLEAN');
      cursor.offset += 4; // The length of the runs.
      return Array.from(readRuns(libraries, cursor, 1, count), Boolean);
    case 'BYTE_STREAM_SPLIT':
      // The streams' positions follow from their length, so it must be exact.
      check(cursor.view.byteLength - cursor.offset === count * (length ?? (type === 'INT32' ? 4 : 8)));
      return libraries.byteStreamSplit(cursor, count, type, length) as ArrayLike<RawValue>;
    case 'DELTA_BINARY_PACKED':
      check(type === 'INT32' || type === 'INT64');
      return readDeltas(libraries, cursor, type === 'INT32' ? new Int32Array(count) : new BigInt64Array(count));
    case 'DELTA_LENGTH_BYTE_ARRAY':
      check(type === 'BYTE_ARRAY');
      return readByLengths(libraries, cursor, count);
    case 'DELTA_BYTE_ARRAY': {
      const values = readByPrefixes(libraries, cursor, count);
      check(type === 'BYTE_ARRAY' || values.every((value) => value.length === length));
      return values;
    }
    default:
      throw new UnsupportedFileError('encoding');
  }
}

function readDeltas<Values extends Int32Array | BigInt64Array>(
  libraries: Libraries,
  cursor: Cursor,
  values: Values,
): Values {
  const header = { ...cursor };
  const next = (): number => libraries.readVarInt(header);
  const [blockSize, miniblocks, count] = [next(), next(), next()];
  check(blockSize > 0 && miniblocks > 0 && (blockSize / miniblocks) % 32 === 0 && count === values.length);
  libraries.deltaBinaryUnpack(cursor, count, values);
  return values;
}

function readByLengths(libraries: Libraries, cursor: Cursor, count: number): Uint8Array[] {
  return Array.from(readDeltas(libraries, cursor, new Int32Array(count)), (length) => take(cursor, length));
}

/** Each value starts with some bytes of the one before it. */
function readByPrefixes(libraries: Libraries, cursor: Cursor, count: number): Uint8Array[] {
  const prefixes = readDeltas(libraries, cursor, new Int32Array(count));
  const suffixes = readByLengths(libraries, cursor, count);
  const size = suffixes.reduce((sum, suffix, index) => sum + (prefixes[index] ?? 0) + suffix.length, 0);
  check(size <= MAX_PAGE_BYTES, 'too-large');
  const all = new Uint8Array(size);
  let [start, end] = [0, 0];
  return suffixes.map((suffix, index) => {
    const prefix = prefixes[index] ?? 0;
    check(prefix >= 0 && prefix <= end - start);
    all.copyWithin(end, start, start + prefix);
    all.set(suffix, end + prefix);
    [start, end] = [end, end + prefix + suffix.length];
    return all.subarray(start, end);
  });
}
