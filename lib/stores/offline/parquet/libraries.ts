// hyparquet and its writer are ES modules, which CommonJS source can name only through `import()`.
// Their main functions convert values, and lose bits in doing so. We use the parts below them, so both are pinned.

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- it is the libraries' own types
async function load() {
  const { parquetHeader } = await import('hyparquet/src/column.js');
  const { CompressionCodecs, ConvertedTypes, Encodings, ParquetTypes } = await import('hyparquet/src/constants.js');
  const { deltaBinaryUnpack } = await import('hyparquet/src/delta.js');
  const { byteStreamSplit } = await import('hyparquet/src/encoding.js');
  const { readPlain } = await import('hyparquet/src/plain.js');
  const { snappyUncompress } = await import('hyparquet/src/snappy.js');
  const { deserializeTCompactProtocol, readVarInt } = await import('hyparquet/src/thrift.js');
  const { ByteWriter } = await import('hyparquet-writer/src/bytewriter.js');
  const { writeColumn } = await import('hyparquet-writer/src/column.js');
  const { snappyCompress } = await import('hyparquet-writer/src/snappy.js');
  const { serializeTCompactProtocol, ThriftStruct } = await import('hyparquet-writer/src/thrift.js');
  const { unconvertStatistics } = await import('hyparquet-writer/src/unconvert.js');
  return {
    ...{ CompressionCodecs, ConvertedTypes, Encodings, ParquetTypes },
    ...{ byteStreamSplit, deltaBinaryUnpack, deserializeTCompactProtocol, parquetHeader, readPlain, readVarInt },
    ...{ ByteWriter, serializeTCompactProtocol, ThriftStruct, unconvertStatistics, writeColumn },
    ...{ snappyCompress, snappyUncompress },
  };
}

export type Libraries = Awaited<ReturnType<typeof load>>;

let loaded: Promise<Libraries> | undefined;

export function loadLibraries(): Promise<Libraries> {
  return (loaded ??= load());
}

/** Bytes and a position in them, as the libraries take them. */
export interface Cursor {
  readonly view: DataView;
  offset: number;
}

export function cursorOf(bytes: Uint8Array): Cursor {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength), offset: 0 };
}

/** The same memory, with the methods of a `Buffer`. */
export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
