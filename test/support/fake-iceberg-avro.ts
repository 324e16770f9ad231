import { deflateRawSync } from 'node:zlib';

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
  const header = ['avro.schema', JSON.stringify(SCHEMA), 'avro.codec', 'deflate'].map(sized);
  const block = [long(manifests.length), sized(deflateRawSync(Buffer.concat(records))), MARKER];
  return Buffer.concat([Buffer.from('Obj\x01'), long(2), ...header, long(0), MARKER, ...block]);
}
