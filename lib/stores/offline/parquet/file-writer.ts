import { codecOf } from './codecs';
import { rawTypeOf, type RawValue, sortsAsRaw } from './column-types';
import { type Chunk, type Footer, MAGIC, type RowGroup } from './footer';
import type { Libraries } from './libraries';
import type { ThriftElement } from './thrift';
import { check } from './unsupported';

const PAGE_BYTES = 2 ** 20;
const DICTIONARY_BYTES = 2 ** 20;
/** A longer minimum or maximum is left out. To shorten one would make up a value, which could be the erased one. */
const MAX_STATISTIC_BYTES = 256;
const THRIFT = { true: 1, false: 2, byte: 3 } as const;

/**
 * Writes a file with the schema and the metadata of `source`. Nothing that is derived from values is copied: the
 * dictionaries and statistics are made again, and page indexes and bloom filters are left out.
 */
export class FileWriter {
  private readonly writer: InstanceType<Libraries['ByteWriter']>;
  private readonly groups: object[] = [];
  private chunks: object[] = [];
  private groupBytes = 0n;
  private rows = 0n;

  public constructor(
    private readonly libraries: Libraries,
    private readonly source: Footer,
  ) {
    this.writer = new libraries.ByteWriter(source.start);
    this.writer.appendBytes(Buffer.from(MAGIC));
  }

  public addChunk({ column, codec }: Chunk, values: RawValue[]): void {
    const { libraries, writer } = this;
    const { writtenAs, compress } = codecOf(libraries, codec);
    const repetition_type = column.isOptional ? 'OPTIONAL' : 'REQUIRED';
    const element = { name: column.name, repetition_type, ...rawTypeOf(libraries, column) } as const;
    const hasBounds = sortsAsRaw(libraries, column);
    const { chunk } = libraries.writeColumn({
      writer,
      column: {
        columnName: column.name,
        element,
        schemaPath: [{ name: 'root', num_children: 1 }, element],
        codec: writtenAs,
        compressors: { [writtenAs]: compress },
        stats: hasBounds,
        pageSize: PAGE_BYTES,
        dictionarySize: DICTIONARY_BYTES,
        columnIndex: false,
        offsetIndex: false,
        // Spark failed on run-length encoded booleans until 2022.
        encoding: element.type === 'BOOLEAN' ? 'PLAIN' : undefined,
      },
      pageData: {
        values,
        definitionLevels: column.isOptional ? values.map((value) => (value === null ? 0 : 1)) : [],
        repetitionLevels: [],
        maxDefinitionLevel: column.isOptional ? 1 : 0,
      },
    });
    const written = chunk.meta_data;
    check(written, 'changed');
    const { min_value, max_value } = written.statistics ?? {};
    const isLong = [min_value, max_value].some(
      (bound) => ArrayBuffer.isView(bound) && bound.length > MAX_STATISTIC_BYTES,
    );
    const null_count = BigInt(values.reduce<number>((sum, value) => sum + (value === null ? 1 : 0), 0));
    const statistics = isLong ? { null_count } : { null_count, min_value, max_value };
    this.groupBytes += written.total_uncompressed_size;
    this.chunks.push({
      field_2: chunk.file_offset,
      field_3: {
        field_1: column.element.field_1,
        field_2: written.encodings.map((encoding) => libraries.Encodings.indexOf(encoding)),
        field_3: [column.element.field_4],
        field_4: libraries.CompressionCodecs.indexOf(writtenAs),
        field_5: written.num_values,
        field_6: written.total_uncompressed_size,
        field_7: written.total_compressed_size,
        field_9: written.data_page_offset,
        field_11: written.dictionary_page_offset,
        field_12: libraries.unconvertStatistics(statistics, element, Infinity),
      },
    });
  }

  /** Ends a row group, after a chunk for each column. Rows that were sorted still are. */
  public endGroup(source: RowGroup, rows: number): void {
    const sorting = unlessEmpty(source.thrift.field_4);
    this.groups.push({ field_1: this.chunks, field_2: this.groupBytes, field_3: BigInt(rows), field_4: sorting });
    this.rows += BigInt(rows);
    [this.chunks, this.groupBytes] = [[], 0n];
  }

  public finish(): Uint8Array {
    const { libraries, writer } = this;
    const { thrift, columns } = this.source;
    const start = writer.offset;
    libraries.serializeTCompactProtocol(writer, {
      field_1: thrift.field_1,
      field_2: thrift.field_2.map((element) => this.withByteWidth(element)),
      field_3: this.rows,
      field_4: this.groups,
      field_5: unlessEmpty(thrift.field_5),
      // Spark and Hive decide by the writer's name how to read INT96 times, so it must stay.
      field_6: thrift.field_6,
      // Statistics follow the order of each column's type.
      field_7: columns.map(() => ({ field_1: {} })),
    });
    writer.appendUint32(writer.offset - start);
    writer.appendBytes(Buffer.from(MAGIC));
    return writer.getBytes();
  }

  /** The library writes every number as 32 bits. An integer's width must be one byte, or pyarrow rejects the file. */
  private withByteWidth(element: ThriftElement): object {
    const integer = element.field_10?.field_10;
    if (!integer) return element;
    const fields = new this.libraries.ThriftStruct([
      [1, THRIFT.byte, integer.field_1],
      [2, integer.field_2 ? THRIFT.true : THRIFT.false, integer.field_2],
    ]);
    return { ...element, field_10: { field_10: fields } };
  }
}

/** The library writes an empty list with no valid type. */
function unlessEmpty<Item>(list: readonly Item[] | undefined): readonly Item[] | undefined {
  return list?.length ? list : undefined;
}
