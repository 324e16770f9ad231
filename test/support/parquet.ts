import { brotliCompressSync, brotliDecompressSync, gunzipSync, gzipSync } from 'node:zlib';

// These are ES modules, and `parquetOf` can't wait for `import()`. Jest and tsx both turn them into CommonJS.
/* eslint-disable @typescript-eslint/no-require-imports */
const { parquetReadObjects } = require('hyparquet');
const { parquetWriteBuffer } = require('hyparquet-writer');

export type Cell = string | bigint | number | boolean | null;

export interface ParquetOptions {
  /** @default 'UNCOMPRESSED', so that a test can search the bytes */
  readonly codec?: 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'BROTLI';
  /** @default - one row group */
  readonly rowGroupSize?: number;
  readonly metadata?: Readonly<Record<string, string>>;
  /** Adds a list column named `list`, with which the file can be searched but not rewritten. */
  readonly nested?: boolean;
}

export const COMPRESSORS = {
  GZIP: (bytes: Uint8Array) => gzipSync(bytes),
  BROTLI: (bytes: Uint8Array) => brotliCompressSync(bytes),
};
const DECOMPRESSORS = {
  GZIP: (bytes: Uint8Array) => new Uint8Array(gunzipSync(bytes)),
  BROTLI: (bytes: Uint8Array) => new Uint8Array(brotliDecompressSync(bytes)),
};
const TYPES: Record<string, object> = {
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  bigint: { type: 'INT64' },
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
};
const LIST = [
  { name: 'list', repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  { name: 'element', repetition_type: 'OPTIONAL', type: 'INT32' },
];

/** A Parquet file. A bigint is INT64, a number is DOUBLE, and a column of only nulls is text. */
export function parquetOf(rows: readonly Readonly<Record<string, Cell>>[], options: ParquetOptions = {}): Buffer {
  const { codec = 'UNCOMPRESSED', rowGroupSize = Math.max(1, rows.length), metadata, nested } = options;
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  // PLAIN, because the writer's dictionary takes -0 for 0.
  const columns = names.map((name) => ({ name, data: rows.map((row) => row[name] ?? null), encoding: 'PLAIN' }));
  const elements = columns.map(({ name, data }) => ({
    name,
    repetition_type: 'OPTIONAL',
    ...TYPES[typeof (data.find((value) => value !== null) ?? '')],
  }));
  return Buffer.from(
    parquetWriteBuffer({
      columnData: nested ? [...columns, { name: 'list', data: rows.map(() => [1, 2]) }] : columns,
      schema: [{ name: 'root', num_children: names.length + (nested ? 1 : 0) }, ...elements, ...(nested ? LIST : [])],
      codec,
      compressors: COMPRESSORS,
      rowGroupSize,
      kvMetadata: metadata && Object.entries(metadata).map(([key, value]) => ({ key, value })),
    }),
  );
}

/** The rows as hyparquet's own reader gives them, which converts times to `Date`. */
export function rowsOf(bytes: Uint8Array): Promise<Record<string, unknown>[]> {
  return parquetReadObjects({ file: new Uint8Array(bytes).buffer, compressors: DECOMPRESSORS });
}
