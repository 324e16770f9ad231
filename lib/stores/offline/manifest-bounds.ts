import { readAvro } from './avro';
import { MAX_BYTES } from './iceberg-metadata';

/** Iceberg cuts a text bound to this many characters. */
export const BOUND_LENGTH = 16;

const DELETED = 2;

/** The smallest or the largest value of one column in one file, as a manifest keeps it. */
export interface Bound {
  /** The index of the column among those that were asked for. */
  readonly column: number;
  /** If it has `BOUND_LENGTH` characters, it may be only the start of the value. */
  readonly text: string;
  readonly fileUri: string;
  /** Whether the entry says that the file has left the table. */
  readonly isDeleted: boolean;
}

type Bounds = readonly { readonly key: number; readonly value: string }[] | null | undefined;

interface Entry {
  readonly status: number;
  readonly data_file: { readonly file_path: string; readonly lower_bounds: Bounds; readonly upper_bounds: Bounds };
}

interface Schema {
  readonly fields: readonly { readonly id: number; readonly name: string; readonly type: unknown }[];
}

/** What an Iceberg manifest shows of these columns. It throws for any other file. */
export function boundsIn(manifest: Uint8Array, columns: readonly string[]): Bound[] {
  const { header, records } = readAvro(Buffer.from(manifest), MAX_BYTES, 'hex');
  const { fields } = JSON.parse(header.get('schema') ?? '') as Schema;
  return columns.flatMap((wanted, column) => {
    const field = fields.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    return (records as Entry[]).flatMap(({ status, data_file: file }) => {
      const textsOf = (bounds: Bounds): string[] =>
        (bounds ?? []).filter(({ key }) => key === field?.id).map(({ value }) => textOf(value, field?.type));
      const texts = [...textsOf(file.lower_bounds), ...textsOf(file.upper_bounds).flatMap(withStart)];
      return texts.map((text) => ({ column, text, fileUri: file.file_path, isDeleted: status === DELETED }));
    });
  });
}

function textOf(hex: string, type: unknown): string {
  const bytes = Buffer.from(hex, 'hex');
  if (type !== 'int' && type !== 'long') return bytes.toString();
  return String(bytes.length === 8 ? bytes.readBigInt64LE() : bytes.readInt32LE());
}

/** An upper bound that was cut has had its last character raised by one. */
function withStart(text: string): string[] {
  const characters = [...text];
  const last = Number(characters[BOUND_LENGTH - 1]?.codePointAt(0));
  if (characters.length !== BOUND_LENGTH || last === 0) return [text];
  return [text, characters.with(-1, String.fromCodePoint(last - 1)).join('')];
}
