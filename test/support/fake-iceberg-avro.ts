import { deflateRawSync } from 'node:zlib';
import type { FileFormat, Row } from './fake-iceberg';
import { parquetOf } from './parquet';

const optional = (type: unknown) => ['null', type];
const record = (name: string, fields: object) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const SCHEMA = record('manifest_file', {
  manifest_path: 'string',
  partition_spec_id: 'int',
  content: 'int',
  partitions: optional({ type: 'array', items: record('r508', { lower_bound: optional('bytes') }) }),
});
const MARKER = Buffer.alloc(16, 7);

function long(value: number): Buffer {
  const bytes = [];
  let rest = value * 2;
  for (; rest > 127; rest >>= 7) bytes.push(0x80 | (rest & 0x7f));
  return Buffer.from([...bytes, rest]);
}

const sized = (bytes: string | Buffer) => Buffer.concat([long(Buffer.byteLength(bytes)), Buffer.from(bytes)]);

export interface ListedManifest {
  key: string;
  firstDay: string;
  content?: number;
  specId?: number;
  /** The lower bounds of the partition fields before the day's. */
  fieldsBefore?: string[];
}

/** A snapshot's manifest list, with some of the members that Iceberg's specification gives it. */
export function manifestList(manifests: readonly ListedManifest[]): Buffer {
  const records = manifests.flatMap(({ key, firstDay, content = 0, specId = 0, fieldsBefore = [] }) => [
    sized(key),
    ...[specId, content, 1, fieldsBefore.length + 1].map(long),
    ...[...fieldsBefore, firstDay].flatMap((bound) => [long(1), sized(bound)]),
    long(0),
  ]);
  return avroFile({ 'avro.schema': JSON.stringify(SCHEMA) }, manifests.length, records);
}

function avroFile(metadata: Record<string, string>, count: number, records: Buffer[]): Buffer {
  const header = Object.entries({ ...metadata, 'avro.codec': 'deflate' });
  const block = [long(count), sized(deflateRawSync(Buffer.concat(records))), MARKER];
  return Buffer.concat([
    Buffer.from('Obj\x01'),
    long(header.length),
    ...header.flat().map(sized),
    long(0),
    MARKER,
    ...block,
  ]);
}

const bounds = (name: string) => optional({ type: 'array', items: record(name, { key: 'int', value: 'bytes' }) });
const ENTRY = record('manifest_entry', {
  status: 'int',
  data_file: record('r2', {
    file_path: 'string',
    lower_bounds: bounds('k126_v127'),
    upper_bounds: bounds('k129_v130'),
  }),
});

/** As Iceberg's specification has it: text is cut to 16 characters, and an upper bound that was cut is raised. */
function boundOf(id: Row['id'], raise: number): Buffer {
  if (typeof id === 'bigint') return Buffer.from(BigInt64Array.of(id).buffer);
  const [kept, last] = [id!.slice(0, 15), id!.charCodeAt(15)];
  return Buffer.from(id!.length > 16 ? kept + String.fromCharCode(last + raise) : id!);
}

/** Parquet files with these two columns and `value`, and manifests with the bounds of the first. */
export const realFiles = (idColumn: string, timeColumn: string): FileFormat => ({
  data: (rows) =>
    parquetOf(rows.map(({ id, eventTime, value }) => ({ [idColumn]: id!, [timeColumn]: eventTime, value }))),
  positions: () => parquetOf([{ file_path: 'file', pos: 0n }]),
  manifest(entries) {
    const type = typeof entries[0]?.rows[0]?.id === 'bigint' ? 'long' : 'string';
    const records = entries.flatMap(({ uri, rows, isDeleted }) => {
      const ids = rows.map(({ id }) => id!).sort((one, other) => (one < other ? -1 : 1));
      const both = [boundOf(ids[0], 0), boundOf(ids.at(-1), 1)];
      return [
        long(isDeleted ? 2 : 1),
        sized(uri),
        ...both.flatMap((bound) => [...[1, 1, 1].map(long), sized(bound), long(0)]),
      ];
    });
    const schema = JSON.stringify({ fields: [{ id: 1, name: idColumn, type }] });
    return avroFile({ 'avro.schema': JSON.stringify(ENTRY), schema }, entries.length, records);
  },
});

export const REAL_FILES = realFiles('user_id', 'event_time');
