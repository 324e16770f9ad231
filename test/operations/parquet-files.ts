import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { decompress } from 'fzstd';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { ConvertedTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ByteWriter, parquetWriteBuffer } from 'hyparquet-writer';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { readColumns, type RowValues, sourceOf } from '../../lib/stores/offline/parquet/find';
import { cursorOf } from '../../lib/stores/offline/parquet/libraries';
import { rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import { UnsupportedFileError } from '../../lib/stores/offline/parquet/unsupported';
import { COMPRESSORS } from '../support/parquet';

/** The person in the fixtures. */
export const ERASED = 'zz-erased@example.com';

export function fixture(name: string): Buffer {
  return readFileSync(join(__dirname, 'parquet-fixtures', `${name}.parquet`));
}

export interface RawColumn {
  readonly name: string;
  readonly type: (typeof ParquetTypes)[number];
  /** FLOAT and DOUBLE values are the integers with the same bits. */
  readonly data: readonly unknown[];
  readonly length?: number;
  readonly converted?: (typeof ConvertedTypes)[number];
  /** As thrift. */
  readonly logical?: object;
  readonly required?: boolean;
  readonly encoding?: string;
}

const WRITTEN_AS: Record<string, string> = { FLOAT: 'INT32', DOUBLE: 'INT64', INT96: 'FIXED_LEN_BYTE_ARRAY' };

/** A file with exactly these stored values. `options` are those of hyparquet-writer. */
export function fileOf(columns: readonly RawColumn[], options: object = {}): Buffer {
  const elements = columns.map(({ name, type, length, required }) => ({
    name,
    type: WRITTEN_AS[type] ?? type,
    type_length: type === 'INT96' ? 12 : length,
    repetition_type: required ? 'REQUIRED' : 'OPTIONAL',
  }));
  const file = parquetWriteBuffer({
    schema: [{ name: 'root', num_children: columns.length }, ...elements],
    columnData: columns.map(({ name, data, encoding }) => ({ name, data, encoding })),
    ...{ codec: 'UNCOMPRESSED', compressors: COMPRESSORS, statistics: false, ...options },
  } as any);
  return editFooter(Buffer.from(file), (footer) =>
    columns.forEach(({ type, length, converted, logical }, index) => {
      const field_1 = ParquetTypes.indexOf(type);
      const field_6 = converted && ConvertedTypes.indexOf(converted);
      Object.assign(footer.field_2[index + 1], { field_1, field_2: length, field_6, field_10: logical });
      for (const group of footer.field_4) group.field_1[index].field_3.field_1 = field_1;
    }),
  );
}

export function textColumn(name: string, data: readonly (string | Uint8Array | null)[]): RawColumn {
  return { name, type: 'BYTE_ARRAY', converted: 'UTF8', data };
}

function footerStart(file: Uint8Array): number {
  return file.length - 8 - cursorOf(file).view.getUint32(file.length - 8, true);
}

/** The footer as thrift, by field number. lib/stores/offline/parquet/thrift.ts has the names. */
export function footerOf(file: Uint8Array): any {
  return deserializeTCompactProtocol(cursorOf(file.subarray(footerStart(file))));
}

function serialized(struct: object): Uint8Array {
  const inOrder = (value: any): any => {
    if (Array.isArray(value)) return value.map(inOrder);
    if (typeof value !== 'object' || ArrayBuffer.isView(value)) return value;
    const fields = Object.keys(value).sort((one, other) => one.localeCompare(other, 'en', { numeric: true }));
    return Object.fromEntries(fields.map((field) => [field, inOrder(value[field])]));
  };
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, inOrder(struct));
  return writer.getBytes();
}

function joinFile(data: Uint8Array, footer: object): Buffer {
  const bytes = serialized(footer);
  return Buffer.concat([data, bytes, Buffer.from(Uint32Array.of(bytes.length).buffer), Buffer.from('PAR1')]);
}

export function editFooter(file: Uint8Array, edit: (footer: any) => unknown): Buffer {
  const footer = footerOf(file);
  edit(footer);
  return joinFile(file.subarray(0, footerStart(file)), footer);
}

export interface Page {
  readonly body: Uint8Array | readonly number[];
  /** Decompressed. */
  readonly size?: number;
  readonly values?: number;
  /** By their numbers in parquet.thrift. */
  readonly encoding?: number;
  readonly levelEncoding?: number;
  readonly isDictionary?: boolean;
}

/** A file whose column `id` has the given pages of version 1, which no writer would make. */
export function fileOfPages(
  pages: readonly Page[],
  { rows = 1, codec = 0, ...column }: Partial<RawColumn> & { rows?: number; codec?: number } = {},
): Buffer {
  const parts = pages.flatMap(({ body, size = body.length, values = rows, encoding = 0, ...page }) => {
    const details = { field_1: values, field_2: encoding, field_3: page.levelEncoding ?? 3, field_4: 3 };
    const kind = page.isDictionary ? { field_1: 2, field_7: details } : { field_1: 0, field_5: details };
    return [serialized({ ...kind, field_2: size, field_3: body.length }), Buffer.from(body)];
  });
  const data = Buffer.concat([Buffer.from('PAR1'), ...parts]);
  const footer = footerOf(fileOf([{ ...textColumn('id', ['a']), required: true, encoding: 'PLAIN', ...column }]));
  const chunk = { field_4: codec, field_5: BigInt(rows), field_7: BigInt(data.length - 4) };
  footer.field_3 = footer.field_4[0].field_3 = BigInt(rows);
  Object.assign(footer.field_4[0].field_1[0].field_3, chunk);
  return joinFile(data, footer);
}

/** Each row group's chunks, as hyparquet names their fields. */
export function chunksOf(file: Uint8Array): any[][] {
  return parquetMetadata(new Uint8Array(file)).row_groups.map((group) => group.columns.map((one) => one.meta_data));
}

export function firstDataPageOf(file: Uint8Array, chunk: any): any {
  return parquetHeader(cursorOf(file.subarray(Number(chunk.data_page_offset))));
}

/** The stored values, by hyparquet's own reader, and so by none of the code under test. Bytes are in hex. */
export async function storedRowsOf(file: Uint8Array): Promise<Record<string, unknown>[]> {
  const metadata = parquetMetadata(new Uint8Array(file));
  metadata.schema = metadata.schema.map(({ name, type, type_length, repetition_type, num_children }) => ({
    ...{ name, repetition_type, num_children, type_length: type === 'INT96' ? 12 : type_length },
    type: (WRITTEN_AS[type!] ?? type) as any,
  }));
  for (const { meta_data } of metadata.row_groups.flatMap((group) => group.columns)) {
    meta_data!.type = (WRITTEN_AS[meta_data!.type] ?? meta_data!.type) as any;
  }
  const compressors = {
    GZIP: (bytes: Uint8Array) => new Uint8Array(gunzipSync(bytes)),
    BROTLI: (bytes: Uint8Array) => new Uint8Array(brotliDecompressSync(bytes)),
    ZSTD: (bytes: Uint8Array) => decompress(bytes),
  };
  const rows = await parquetReadObjects({ file: new Uint8Array(file).buffer, metadata, compressors, utf8: false });
  return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, inHex(value)])));
}

export function inHex(value: unknown): unknown {
  return value instanceof Uint8Array ? Buffer.from(value).toString('hex') : value;
}

export async function valuesOf(file: Uint8Array, columns = ['id']): Promise<RowValues[]> {
  const rows: RowValues[] = [];
  await readColumns(sourceOf(file), columns, (values) => rows.push(values));
  return rows;
}

export async function without(file: Uint8Array, erased = ERASED): Promise<Buffer> {
  const { bytes } = await rewriteWithout(file, ['id'], ([id]) => id === erased);
  return Buffer.from(bytes!);
}

/** Why the file was refused, or 'accepted'. Any other error is thrown. */
export function refusalOf(work: Promise<unknown>): Promise<string> {
  return work.then(
    () => 'accepted',
    (error) => (error instanceof UnsupportedFileError ? error.reason : Promise.reject(error)),
  );
}
