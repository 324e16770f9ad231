import { brotliCompressSync, brotliDecompressSync, constants, gunzipSync, gzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { bufferOf, cursorOf, type Libraries } from './libraries';
import { MAX_ZSTD_WINDOW_BYTES } from './limits';
import { check } from './unsupported';

export interface Codec {
  /** Stops soon after `size` bytes, whatever the data says. */
  readonly decompress: (bytes: Uint8Array, size: number) => Uint8Array;
  readonly writtenAs: 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'BROTLI';
  readonly compress: (bytes: Uint8Array) => Uint8Array;
}

// The default levels are several times slower, for a few percent of the size.
const gzip = (bytes: Uint8Array): Uint8Array => gzipSync(bytes, { level: 3 });
const brotli = (bytes: Uint8Array): Uint8Array =>
  brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 3 } });

export function codecOf(libraries: Libraries, id: number): Codec {
  const name = libraries.CompressionCodecs[id];
  switch (name) {
    case 'UNCOMPRESSED':
      return { decompress: (bytes) => bytes, writtenAs: name, compress: (bytes) => bytes };
    case 'SNAPPY':
      return {
        decompress: (bytes, size) => unsnappy(libraries, bytes, size),
        writtenAs: name,
        compress: libraries.snappyCompress,
      };
    case 'GZIP':
      return { decompress: (bytes, size) => gunzipSync(bytes, atMost(size)), writtenAs: name, compress: gzip };
    case 'BROTLI':
      return {
        decompress: (bytes, size) => brotliDecompressSync(bytes, atMost(size)),
        writtenAs: name,
        compress: brotli,
      };
    default:
      check(name === 'ZSTD', 'codec');
      // Node.js 20 has no zstd compressor. Gzip is the closest in size that every engine reads.
      return { decompress: unzstd, writtenAs: 'GZIP', compress: gzip };
  }
}

function atMost(size: number): { maxOutputLength: number } {
  return { maxOutputLength: size };
}

function unsnappy(libraries: Libraries, bytes: Uint8Array, size: number): Uint8Array {
  const cursor = cursorOf(bytes);
  check(libraries.readVarInt(cursor) === size);
  // The library takes a damaged length for a negative one, and may then never end. So walk the elements first.
  const buffer = bufferOf(bytes);
  let position = cursor.offset;
  while (position < buffer.length) {
    const tag = buffer.readUInt8(position++);
    const [kind, length] = [tag & 3, tag >> 2];
    if (kind > 0) position += kind === 3 ? 4 : kind;
    else if (length < 60) position += length + 1;
    else position += length - 59 + buffer.readUIntLE(position, length - 59) + 1;
  }
  check(position === buffer.length);
  const output = new Uint8Array(size);
  libraries.snappyUncompress(bytes, output);
  return output;
}

/** As a stream, because fzstd's `decompress` either has no limit, or doesn't say how much it wrote. */
function unzstd(bytes: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(size);
  let length = 0;
  const stream = new Decompress((block) => {
    // A frame can ask for a window of 2 GB, which fzstd would fill after this call.
    const { s: frame } = stream as unknown as { s?: { w?: Uint8Array } };
    check((frame?.w?.length ?? 0) <= MAX_ZSTD_WINDOW_BYTES, 'too-large');
    output.set(block, length);
    length += block.length;
  });
  stream.push(bytes, true);
  return output.subarray(0, length);
}
