import { inflateRawSync } from 'node:zlib';

// The avsc library takes a truncated file for a shorter one, and compiles code from the file's schema.

/** The Avro types that Iceberg's manifests and manifest lists use. A list of types is a union. */
type Schema =
  | string
  | readonly Schema[]
  | { readonly type: 'record'; readonly fields: readonly { readonly name: string; readonly type: Schema }[] }
  | { readonly type: 'array'; readonly items: Schema }
  | { readonly type: 'int' | 'long' | 'string' | 'bytes' };

const MAGIC = 'Obj\x01';
const SYNC_MARKER_BYTES = 16;

export interface AvroFile {
  readonly header: ReadonlyMap<string, string>;
  readonly records: unknown[];
}

/** It gives bytes as text in `encoding`, and throws for a file that it can't read completely. */
export function readAvro(file: Buffer, maxBlockBytes: number, encoding: BufferEncoding = 'utf8'): AvroFile {
  const reader = new Reader(file);
  if (reader.take(MAGIC.length).toString() !== MAGIC) throw unreadable();
  const header = new Map(reader.list(() => [reader.bytes().toString(), reader.bytes().toString()] as const));
  const schema = JSON.parse(header.get('avro.schema') ?? '') as Schema;
  const codec = header.get('avro.codec') ?? 'null';
  if (codec !== 'null' && codec !== 'deflate') throw unreadable();
  const marker = reader.take(SYNC_MARKER_BYTES);

  const records: unknown[] = [];
  while (!reader.isAtEnd) {
    const count = reader.long();
    const bytes = reader.bytes();
    const data = codec === 'null' ? bytes : inflateRawSync(bytes, { maxOutputLength: maxBlockBytes });
    const block = new Reader(data, encoding);
    for (let index = 0; index < count; index++) records.push(block.value(schema));
    if (!block.isAtEnd || !reader.take(SYNC_MARKER_BYTES).equals(marker)) throw unreadable();
  }
  return { header, records };
}

class Reader {
  private position = 0;

  public constructor(
    private readonly buffer: Buffer,
    private readonly encoding?: BufferEncoding,
  ) {}

  public get isAtEnd(): boolean {
    return this.position === this.buffer.length;
  }

  public value(schema: Schema | undefined): unknown {
    if (schema === 'null') return null;
    if (schema === 'boolean') return this.take(1).readUInt8() !== 0;
    if (schema === 'int' || schema === 'long') return this.long();
    if (schema === 'string') return this.bytes().toString();
    if (schema === 'bytes') return this.bytes().toString(this.encoding);
    if (typeof schema !== 'object') throw unreadable();
    if (!('type' in schema)) return this.value(schema[this.long()]);
    if (schema.type === 'array') return this.list(() => this.value(schema.items));
    if (schema.type !== 'record') return this.value(schema.type);
    return Object.fromEntries(schema.fields.map(({ name, type }) => [name, this.value(type)]));
  }

  /** Seven bits in each byte, and the sign in the lowest bit. Above 2^53 it is not exact. */
  public long(): number {
    let value = 0;
    for (let shift = 0; shift < 70; shift += 7) {
      const byte = this.take(1).readUInt8();
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
    }
    throw unreadable();
  }

  public bytes(): Buffer {
    return this.take(this.long());
  }

  /** The items of an array or a map come in blocks. A negative count is followed by the size of its block. */
  public list<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    for (let count = this.long(); count !== 0; count = this.long()) {
      if (count < 0) this.long();
      for (let index = 0; index < Math.abs(count); index++) items.push(readItem());
    }
    return items;
  }

  public take(length: number): Buffer {
    const bytes = this.buffer.subarray(this.position, this.position + length);
    if (bytes.length !== length) throw unreadable();
    this.position += length;
    return bytes;
  }
}

function unreadable(): Error {
  return Object.assign(new Error('This is not an Avro file of a kind that can be read.'), { name: 'UnreadableAvro' });
}
