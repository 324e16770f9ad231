import { bufferOf, cursorOf, type Libraries } from './libraries';
import { MAX_FOOTER_BYTES } from './limits';
import { splitFooter } from './split-footer';
import type { ThriftChunk, ThriftElement, ThriftFile, ThriftRowGroup } from './thrift';
import { check, refusingAs } from './unsupported';

export const MAGIC = 'PAR1';
const ENCRYPTED_MAGIC = 'PARE';
/** The footer's length, and the magic. */
const TRAILER_BYTES = 8;
const [REQUIRED, OPTIONAL] = [0, 1];

/** A top-level column. */
export interface Column {
  readonly name: string;
  readonly element: ThriftElement;
  readonly isNested: boolean;
  readonly isOptional: boolean;
  /** The position of its first chunk in each row group. */
  readonly chunkIndex: number;
}

export interface RowGroup {
  readonly rows: number;
  /** Its chunks are empty. `chunkAt` decodes one. */
  readonly thrift: ThriftRowGroup;
  readonly chunkAt: (index: number) => ThriftChunk;
}

export interface Footer {
  readonly thrift: ThriftFile;
  readonly columns: readonly Column[];
  readonly rows: number;
  readonly groups: readonly RowGroup[];
  /** Where the footer starts, and so where the data ends. */
  readonly start: number;
}

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** The values of one flat column in one row group. */
export interface Chunk extends ByteRange {
  readonly column: Column;
  readonly rows: number;
  readonly codec: number;
}

/** How many bytes at the file's end are the footer. `tail` is any part of the file that reaches its end. */
export function footerLength(tail: Uint8Array, fileLength: number): number {
  const bytes = bufferOf(tail);
  const magic = bytes.toString('latin1', Math.max(0, bytes.length - MAGIC.length));
  check(magic !== ENCRYPTED_MAGIC, 'encrypted');
  const isCutShort = bytes.length === fileLength && bytes.toString('latin1', 0, MAGIC.length) === MAGIC;
  check(magic === MAGIC, isCutShort ? 'damaged' : 'not-parquet');
  check(fileLength > MAGIC.length + TRAILER_BYTES);
  const length = bytes.readUInt32LE(bytes.length - TRAILER_BYTES) + TRAILER_BYTES;
  check(length <= fileLength - MAGIC.length);
  check(length <= MAX_FOOTER_BYTES, 'too-large');
  return length;
}

/** `tail` must hold the whole footer. */
export function parseFooter(libraries: Libraries, tail: Uint8Array, fileLength = tail.length): Footer {
  const length = footerLength(tail, fileLength);
  return refusingAs('damaged', () => {
    const cursor = cursorOf(tail.subarray(tail.length - length, tail.length - TRAILER_BYTES));
    const { outline, schema, chunkStarts } = splitFooter(cursor);
    const thrift = decodeFile(libraries, outline);
    check(!thrift.field_8, 'encrypted');
    const { elements, columns, leaves } = schemaOf(libraries, schema);
    check(chunkStarts.length === thrift.field_4.length);
    const groups = thrift.field_4.map((group, number): RowGroup => {
      const chunkAt = (index: number): ThriftChunk => {
        const offset = chunkStarts[number]?.[index];
        check(offset !== undefined);
        return libraries.deserializeTCompactProtocol({ view: cursor.view, offset }) as unknown as ThriftChunk;
      };
      return { rows: Number(group.field_3), thrift: group, chunkAt };
    });
    check(groups.every((group) => Number.isSafeInteger(group.rows) && group.rows >= 0));
    check(groups.every((group) => group.thrift.field_1.length === leaves));
    const rows = groups.reduce((sum, group) => sum + group.rows, 0);
    check(rows === Number(thrift.field_3));
    return { thrift: { ...thrift, field_2: elements }, columns, rows, groups, start: fileLength - length };
  });
}

function decodeFile(libraries: Libraries, bytes: Uint8Array): ThriftFile {
  return libraries.deserializeTCompactProtocol(cursorOf(bytes)) as unknown as ThriftFile;
}

interface Schema {
  readonly bytes: Uint8Array;
  readonly elements: readonly ThriftElement[];
  readonly columns: readonly Column[];
  readonly leaves: number;
}

let lastSchema: Schema | undefined;

/** The files of a store nearly all have one schema, and to decode it takes longer than the rest of a small file. */
function schemaOf(libraries: Libraries, bytes: Uint8Array): Schema {
  if (lastSchema && Buffer.compare(lastSchema.bytes, bytes) === 0) return lastSchema;
  const elements = decodeFile(libraries, bytes).field_2;
  return (lastSchema = { bytes, elements, ...columnsOf(elements) });
}

function columnsOf(schema: readonly ThriftElement[]): Pick<Schema, 'columns' | 'leaves'> {
  const columns: Column[] = [];
  let leaves = 0;
  let descendants = 0;
  for (const element of schema.slice(1)) {
    const { field_3: repetition, field_4: name, field_5: children = 0 } = element;
    if (descendants > 0) descendants--;
    else {
      const isOptional = repetition === OPTIONAL;
      const isNested = children > 0 || !(isOptional || repetition === REQUIRED);
      columns.push({ name: bufferOf(name).toString(), element, isNested, isOptional, chunkIndex: leaves });
    }
    descendants += children;
    if (children === 0) leaves++;
  }
  check(descendants === 0 && columns.length === schema[0]?.field_5);
  return { columns, leaves };
}

export function chunkOf(footer: Footer, group: RowGroup, column: Column): Chunk {
  return refusingAs('damaged', () => {
    const chunk = group.chunkAt(column.chunkIndex);
    check(!chunk.field_1?.length);
    const { field_1: type, field_3: path, field_4: codec, field_5: values, field_7: length } = chunk.field_3;
    check(type === column.element.field_1 && Number(values) === group.rows);
    check(path.length === 1 && path.every((name) => Buffer.compare(name, column.element.field_4) === 0));
    if (group.rows === 0) return { column, rows: 0, codec, start: footer.start, end: footer.start };
    // Some writers give the offset 0 to a dictionary that does not exist.
    const { field_9: data, field_11: dictionary } = chunk.field_3;
    const start = Number(dictionary && dictionary < data ? dictionary : data);
    const end = start + Number(length);
    check(start >= MAGIC.length && start < end && end <= footer.start);
    return { column, rows: group.rows, codec, start, end };
  });
}
