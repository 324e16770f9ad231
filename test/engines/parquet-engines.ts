import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { listAll } from '../../lib/engine/concurrency';
import { s3, trino } from './servers';

const { ENGINE_FOLDER, ENGINE_PYTHON } = process.env as Record<string, string>;

/** Every file has a person's `text` in this column, and `note of <text>` in `note`. */
export const TEXT_COLUMN = 'customer_id';
/** Every file has a person's `number` in this column, as a signed 64-bit integer. */
export const INTEGER_COLUMN = 'customer_number';
/** In each file. */
export const ROWS_FOR_EACH_PERSON = 8;

export interface Person {
  readonly text: string;
  readonly number: bigint;
}

export interface Folder {
  /** It must exist. */
  readonly bucket: string;
  /** With a slash at its end. */
  readonly folder: string;
}

/** A row as an engine read it. Two are equal only if the engine saw the same bits. */
export interface EngineRow {
  /** The object's key. */
  readonly file: string;
  readonly customer_id: string | null;
  readonly customer_number: string | null;
  readonly [column: string]: string | null;
}

/** Writes six files, with INT96 and INT64 times, and no codec, Snappy, gzip and zstd. Gives their keys. */
export function writeWithPyarrow({ bucket, folder }: Folder, people: readonly Person[]): Promise<string[]> {
  return inLocalFolder(async (local) => {
    pyarrow(['write', local], JSON.stringify(people.map(({ text, number }) => ({ text, number: String(number) }))));
    const names = readdirSync(local).sort();
    for (const name of names) {
      await s3.putObject({ Bucket: bucket, Key: folder + name, Body: readFileSync(join(local, name)) });
    }
    return names.map((name) => folder + name);
  });
}

/** The rows of every `.parquet` object in or below a folder, in order. Each has its file's `schema` and metadata. */
export function readWithPyarrow({ bucket, folder }: Folder): Promise<EngineRow[]> {
  return inLocalFolder(async (local) => {
    const keys = (await keysIn(bucket, folder)).filter((key) => key.endsWith('.parquet'));
    for (const [index, key] of keys.entries()) writeFileSync(join(local, `${index}`), await download(bucket, key));
    const files = JSON.parse(pyarrow(['read', ...keys.map((_, index) => join(local, `${index}`))]));
    return keys.flatMap((file, index) =>
      files[index].rows.map((row: object) => ({ file, ...row, schema: files[index].schema })),
    );
  });
}

const TIMES = ['1970-01-01 00:00:00', '1969-12-31 23:59:59.999999999', '2023-11-14 22:13:20.123456789'];
const TIME_VALUES = [...TIMES.map((time) => `TIMESTAMP '${time}'`), 'NULL'];
const FLOAT_VALUES = ['0', '-0.0', 'NaN', 'Infinity', '1.5'].map((text) => `'${text}'`).concat('NULL');

/** The columns that Trino writes and reads. The rows take `values` in turn. */
const COLUMNS: Record<string, { type: string; values?: string[] }> = {
  customer_id: { type: 'varchar' },
  customer_number: { type: 'bigint' },
  note: { type: 'varchar' },
  label: { type: 'varchar', values: ["''", 'NULL', "U&'\\FEFFa'", "'é😀'"] },
  big: { type: 'bigint', values: ["'-9223372036854775808'", "'9223372036854775807'", "'9007199254740993'", 'NULL'] },
  small: { type: 'integer', values: ['-128', '127', 'NULL'] },
  score: { type: 'double', values: FLOAT_VALUES },
  ratio: { type: 'real', values: FLOAT_VALUES },
  price: { type: 'decimal(24,2)', values: ["'-0.01'", "'1234567890123456789012.34'", 'NULL'] },
  raw: { type: 'varbinary', values: ["X'FFFE'", "X''", 'NULL'] },
  day: { type: 'date', values: ["'1969-12-31'", "'2024-02-29'", 'NULL'] },
  time_ms: { type: 'timestamp(9)', values: TIME_VALUES },
  time_us: { type: 'timestamp(9)', values: TIME_VALUES },
  time_ns: { type: 'timestamp(9)', values: TIME_VALUES },
  is_deleted: { type: 'boolean', values: ['false', 'false', 'true', 'NULL', 'false'] },
};

/**
 * Writes five files, and gives their keys. Four are the Hive connector's, with INT96 times, and no codec, Snappy, gzip
 * and zstd. One is the Iceberg connector's, with INT64 times and field ids. Trino chooses its own names, so it writes
 * to another bucket, from which the files are moved.
 */
export async function writeWithTrino({ bucket, folder }: Folder, people: readonly Person[]): Promise<string[]> {
  const staging = `staging-${randomUUID()}`;
  await s3.createBucket({ Bucket: staging });
  const keys: string[] = [];
  const move = async (prefix: string, name: string) => {
    const [key, ...others] = await keysIn(staging, prefix);
    if (!key || others.length > 0) throw new Error(`Trino did not write exactly one file for ${name}.`);
    keys.push(`${folder}trino-${name}.parquet`);
    await s3.putObject({ Bucket: bucket, Key: keys.at(-1), Body: await download(staging, key) });
    await s3.deleteObject({ Bucket: staging, Key: key });
  };

  await withHiveTable({ bucket: staging, folder: 'hive/' }, async (table) => {
    for (const codec of ['NONE', 'SNAPPY', 'GZIP', 'ZSTD']) {
      await trino(`INSERT INTO ${table} ${selectRows(people)}`, 'files', `hive.compression_codec=${codec}`);
      await move('hive/', codec.toLowerCase());
    }
  });
  const table = `iceberg.files.${newName()}`;
  const rows = selectRows(people).replaceAll('timestamp(9)', 'timestamp(6)');
  await trino('CREATE SCHEMA IF NOT EXISTS iceberg.files');
  await trino(`CREATE TABLE ${table} WITH (format = 'PARQUET', location = 's3://${staging}/iceberg') AS ${rows}`);
  await move('iceberg/data/', 'iceberg');
  // Its manifests have the identifiers as bounds.
  await trino(`DROP TABLE ${table}`);
  return keys.sort();
}

/** The rows of every file in or below a folder, sorted. Trino skips row groups by their statistics for `where`. */
export function readWithTrino(place: Folder, where = 'true'): Promise<EngineRow[]> {
  return withHiveTable(place, async (table) => {
    const values = Object.entries(COLUMNS).map(([name, { type }]) => exactly(name, type));
    const rows = await trino(`SELECT "$path", ${values.join(', ')} FROM ${table} WHERE ${where}`);
    rows.sort((one, other) => (JSON.stringify(one) < JSON.stringify(other) ? -1 : 1));
    return rows.map(([path, ...row]) => ({
      file: path.slice(`s3://${place.bucket}/`.length),
      ...Object.fromEntries(Object.keys(COLUMNS).map((name, index) => [name, row[index]])),
    })) as EngineRow[];
  });
}

/** Trino has only one NaN, so only pyarrow shows a changed payload. */
function exactly(column: string, type: string): string {
  if (type === 'double') return `to_hex(to_ieee754_64(${column}))`;
  if (type === 'real') return `to_hex(to_ieee754_32(${column}))`;
  return type === 'varbinary' ? `to_hex(${column})` : `CAST(${column} AS varchar)`;
}

function selectRows(people: readonly Person[]): string {
  const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;
  const rows = people.map(
    ({ text, number }, index) => `(${index}, ${quoted(text)}, '${number}', ${quoted(`note of ${text}`)})`,
  );
  const columns = Object.entries(COLUMNS).map(([name, { type, values }]) => {
    if (!values) return `CAST(${name} AS ${type}) AS ${name}`;
    const casts = values.map((value) => `CAST(${value} AS ${type})`);
    return `ARRAY[${casts.join(', ')}][1 + (position * ${ROWS_FOR_EACH_PERSON} + n) % ${values.length}] AS ${name}`;
  });
  return `SELECT ${columns.join(', ')}
    FROM (VALUES ${rows.join(', ')}) people(position, customer_id, customer_number, note)
    CROSS JOIN UNNEST(sequence(1, ${ROWS_FOR_EACH_PERSON})) numbers(n)`;
}

async function withHiveTable<Result>({ bucket, folder }: Folder, use: (table: string) => Promise<Result>) {
  const table = `hive.files.${newName()}`;
  const columns = Object.entries(COLUMNS).map(([name, { type }]) => `${name} ${type}`);
  const properties = `format = 'PARQUET', external_location = 's3://${bucket}/${folder}'`;
  await trino('CREATE SCHEMA IF NOT EXISTS hive.files');
  await trino(`CREATE TABLE ${table} (${columns.join(', ')}) WITH (${properties})`);
  return use(table);
}

function newName(): string {
  return `t_${randomUUID().replaceAll('-', '')}`;
}

function pyarrow(args: readonly string[], input?: string): string {
  const script = join(__dirname, 'parquet-pyarrow.py');
  return execFileSync(ENGINE_PYTHON, [script, ...args], { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** The folder is removed afterwards, so that a search of the disk finds only what S3 has. */
async function inLocalFolder<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
  const path = mkdtempSync(join(ENGINE_FOLDER, 'pyarrow-'));
  try {
    return await use(path);
  } finally {
    rmSync(path, { recursive: true });
  }
}

function keysIn(Bucket: string, Prefix: string): Promise<string[]> {
  const pages = paginateListObjectsV2({ client: s3 }, { Bucket, Prefix });
  return listAll(pages, (page) => page.Contents?.map(({ Key }) => Key!));
}

export async function download(Bucket: string, Key: string): Promise<Buffer> {
  const { Body } = await s3.getObject({ Bucket, Key });
  return Buffer.from(await Body!.transformToByteArray());
}
