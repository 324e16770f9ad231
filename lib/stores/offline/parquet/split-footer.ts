import type { Cursor } from './libraries';
import { check } from './unsupported';

// Most of a footer describes column chunks, and a search needs one of each row group. To skip the others is several
// times faster than to decode them.

/** The types of Thrift's compact protocol. */
const [STOP, TRUE, FALSE, BYTE, I64, DOUBLE, BINARY, LIST, STRUCT] = [0, 1, 2, 3, 6, 7, 8, 9, 12];
const [SCHEMA_FIELD, ROW_GROUPS_FIELD, CHUNKS_FIELD] = [2, 4, 1];
const EMPTY_LIST = Uint8Array.of(STRUCT);

export interface SplitFooter {
  /** The footer, with an empty list in place of the schema, and an empty struct in place of each column chunk. */
  readonly outline: Uint8Array;
  /** A footer with only the schema. */
  readonly schema: Uint8Array;
  /** Where each chunk starts, for each row group. */
  readonly chunkStarts: readonly (readonly number[])[];
}

export function splitFooter({ view }: Cursor): SplitFooter {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  const [parts, chunkStarts]: [Uint8Array[], number[][]] = [[], []];
  let [offset, copied, schema] = [0, 0, EMPTY_LIST as Uint8Array];

  const varInt = (): number => {
    let [value, factor, byte] = [0, 1, 0x80];
    for (; byte >= 0x80; factor *= 0x80) value += ((byte = view.getUint8(offset++)) & 0x7f) * factor;
    return value;
  };
  const eachElement = (read: (type: number) => void): void => {
    const header = view.getUint8(offset++);
    const type = header & 0x0f;
    const size = header >> 4 === 15 ? varInt() : header >> 4;
    check(size <= bytes.length);
    for (let index = 0; index < size; index++) read(type === TRUE || type === FALSE ? BYTE : type);
  };
  /** Skips a struct, but gives each list that has a reader, by the number of its field, to that reader. */
  const struct = (readers?: Readonly<Record<number, () => void>>): void => {
    for (let field = 0, header; ((header = view.getUint8(offset++)) & 0x0f) !== STOP;) {
      field = header >> 4 ? field + (header >> 4) : varInt() / 2;
      const read = readers?.[field];
      if (read && (header & 0x0f) === LIST) read();
      else skip(header & 0x0f);
    }
  };
  const skip = (type: number): void => {
    if (type === STRUCT) struct();
    else if (type === LIST) eachElement(skip);
    else if (type === BINARY) offset = varInt() + offset;
    else if (type === DOUBLE) offset += 8;
    else if (type === BYTE) offset++;
    else if (type > BYTE && type <= I64) varInt();
    else check(type === TRUE || type === FALSE);
  };
  const replaceFrom = (start: number, replacement: Uint8Array): void => {
    parts.push(bytes.subarray(copied, start), replacement);
    copied = offset;
  };
  const readSchema = (): void => {
    const start = offset;
    eachElement(skip);
    schema = bytes.subarray(start, offset);
    replaceFrom(start, EMPTY_LIST);
  };
  const readChunks = (): void => {
    const starts: number[] = [];
    eachElement((type) => {
      check(type === STRUCT);
      starts.push(offset);
      struct();
    });
    replaceFrom(starts[0] ?? offset, new Uint8Array(starts.length).fill(STOP));
    chunkStarts.push(starts);
  };
  const readGroups = (): void =>
    eachElement((type) => {
      check(type === STRUCT);
      struct({ [CHUNKS_FIELD]: readChunks });
    });

  struct({ [SCHEMA_FIELD]: readSchema, [ROW_GROUPS_FIELD]: readGroups });
  return {
    outline: join([...parts, bytes.subarray(copied)]),
    schema: join([Uint8Array.of((SCHEMA_FIELD << 4) | LIST), schema, Uint8Array.of(STOP)]),
    chunkStarts,
  };
}

/** In memory of its own, because a small Buffer keeps alive the memory that it shares with others. */
function join(parts: readonly Uint8Array[]): Uint8Array {
  return new Uint8Array(Buffer.concat(parts));
}
