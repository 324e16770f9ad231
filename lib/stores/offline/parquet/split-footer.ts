import type { Cursor } from './libraries';
import { check } from './unsupported';

// Most of a footer describes column chunks, and a search needs one of each row group. To skip the others is several
// times faster than to decode them.

/** The types of Thrift's compact protocol. */
const [STOP, TRUE, FALSE, BYTE, I64, DOUBLE, BINARY, LIST, STRUCT] = [0, 1, 2, 3, 6, 7, 8, 9, 12];
const [ROW_GROUPS_FIELD, CHUNKS_FIELD] = [4, 1];

export interface SplitFooter {
  /** The footer, with an empty struct in place of each column chunk. */
  readonly outline: Uint8Array;
  /** Where each chunk starts, for each row group. */
  readonly chunkStarts: readonly (readonly number[])[];
}

export function splitFooter({ view }: Cursor): SplitFooter {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  const [parts, chunkStarts]: [Uint8Array[], number[][]] = [[], []];
  let [offset, copied] = [0, 0];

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
  /** Skips a struct. `readList` takes the list with the number `wanted`. */
  const struct = (wanted?: number, readList?: () => void): void => {
    for (let field = 0, header; ((header = view.getUint8(offset++)) & 0x0f) !== STOP;) {
      field = header >> 4 ? field + (header >> 4) : varInt() / 2;
      if (field === wanted && (header & 0x0f) === LIST) readList?.();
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
  const readChunks = (): void => {
    const starts: number[] = [];
    eachElement((type) => {
      check(type === STRUCT);
      starts.push(offset);
      struct();
    });
    parts.push(bytes.subarray(copied, starts[0] ?? offset), new Uint8Array(starts.length).fill(STOP));
    copied = offset;
    chunkStarts.push(starts);
  };

  struct(ROW_GROUPS_FIELD, () =>
    eachElement((type) => {
      check(type === STRUCT);
      struct(CHUNKS_FIELD, readChunks);
    }),
  );
  return { outline: new Uint8Array(Buffer.concat([...parts, bytes.subarray(copied)])), chunkStarts };
}
