import { readRanges } from '../../lib/stores/offline/parquet/byte-source';
import { ChunkReader } from '../../lib/stores/offline/parquet/chunk-reader';
import { decodeValues, take } from '../../lib/stores/offline/parquet/encodings';
import { chunkOf, parseFooter } from '../../lib/stores/offline/parquet/footer';
import { cursorOf, loadLibraries } from '../../lib/stores/offline/parquet/libraries';
import { Budget } from '../../lib/stores/offline/parquet/limits';
import { splitFooter } from '../../lib/stores/offline/parquet/split-footer';
import { fileOfPages } from './parquet-files';

// The parts of the reader whose cases a whole file would hide, or would need gigabytes for.

test.each([-1, 3])('a part of %i bytes is not taken from the last 2, even if the memory goes on', (length) => {
  const cursor = { ...cursorOf(new Uint8Array(9).subarray(0, 4)), offset: 2 };
  expect(() => take(cursor, length)).toThrow('The file is damaged.');
});

describe('values that start as the one before them', () => {
  /** Up to three small numbers with equal differences, in DELTA_BINARY_PACKED. */
  const deltas = (count: number, first: number, step: number) => [
    128,
    1,
    4,
    count,
    2 * first,
    step < 0 ? -2 * step - 1 : 2 * step,
    0,
    0,
    0,
    0,
  ];
  async function decode(prefixes: number[], lengths: number[], text: string, type_length?: number) {
    const cursor = cursorOf(Uint8Array.of(...prefixes, ...lengths, ...Buffer.from(text)));
    const type = type_length ? 'FIXED_LEN_BYTE_ARRAY' : 'BYTE_ARRAY';
    const values = decodeValues(
      await loadLibraries(),
      { type, type_length },
      { cursor, encoding: 'DELTA_BYTE_ARRAY', count: prefixes[3]! },
    );
    return Array.from(values, (value) => Buffer.from(value as Uint8Array).toString());
  }

  test('can have a fixed length, which each must have', async () => {
    expect(await decode(deltas(2, 0, 1), deltas(2, 2, -1), 'abc', 2)).toEqual(['ab', 'ac']);
    await expect(decode(deltas(2, 0, 1), deltas(2, 2, 0), 'abcd', 2)).rejects.toThrow('damaged');
  });

  test.each([
    ['less than nothing', deltas(2, 0, -1), deltas(2, 2, 0), 'abcd'],
    ['more than that one has', deltas(3, 0, 2), deltas(3, 2, -1), 'abc'],
  ])('cannot take %s', async (_, prefixes, lengths, text) => {
    await expect(decode(prefixes, lengths, text)).rejects.toThrow('damaged');
  });
});

describe('the split of a footer', () => {
  // In Thrift's compact protocol, a field starts with its distance from the last one, and with its type.
  const split = (...bytes: number[]) => splitFooter(cursorOf(Uint8Array.from(bytes)));
  /** One row group, whose one chunk has these fields. */
  const withChunk = (...fields: number[]) => split(0x49, 0x1c, 0x19, 0x1c, ...fields, 0, 0, 0);
  const OUTLINE = Uint8Array.of(0x49, 0x1c, 0x19, 0x1c, 0, 0, 0);

  test.each([
    ['booleans', [0x11, 0x12]],
    ['a byte', [0x13, 0xff]],
    ['a double', [0x17, 0, 0, 0, 0, 0, 0, 0, 0]],
    ['a list of booleans', [0x19, 0x21, 0, 0]],
    ['a list of booleans, as older writers mark it', [0x19, 0x22, 0, 0]],
  ])('skips %s', (_, fields) => {
    expect(withChunk(...fields)).toMatchObject({ outline: OUTLINE, chunkStarts: [[4]] });
  });

  test('finds a field that has its whole number', () => {
    expect(split(0x09, 8, 0x1c, 0x19, 0x1c, 0, 0, 0).chunkStarts).toEqual([[5]]);
  });

  test('leaves a field that is not a list', () => {
    expect(split(0x45, 0x1c, 0)).toMatchObject({ outline: Uint8Array.of(0x45, 0x1c, 0), chunkStarts: [] });
  });

  test.each([
    ['a map', () => withChunk(0x1b, 0)],
    ['a list that is longer than the footer', () => withChunk(0x19, 0xf3, 0x7f)],
    ['row groups that are no structs', () => split(0x49, 0x15, 0, 0)],
    ['chunks that are no structs', () => split(0x49, 0x1c, 0x19, 0x15, 0, 0, 0)],
  ])('refuses %s', (_, read) => {
    expect(read).toThrow('The file is damaged.');
  });
});

describe('ranges', () => {
  const [KIB, MIB] = [2 ** 10, 2 ** 20];
  const TAIL_START = 20 * MIB;

  test.each([
    ['with a gap of 256 KiB are read together', [0, 1, 256 * KIB + 1, 256 * KIB + 2], [0, 256 * KIB + 2]],
    ['of 8 MiB in all are too', [MIB, 2 * MIB, 2 * MIB, 9 * MIB], [MIB, 9 * MIB]],
    ['of more are not', [0, MIB, MIB, 8 * MIB + 1], [0, MIB, MIB, 8 * MIB + 1]],
    ['that go back are read again', [5, 9, 5, 7, 4, 6], [5, 9, 4, 6]],
    [
      'in the tail are not read',
      [TAIL_START - 1, TAIL_START, TAIL_START, TAIL_START + 1],
      [TAIL_START - 1, TAIL_START],
    ],
  ])('%s', async (_, bounds, expected) => {
    const ranges = bounds.flatMap((start, index) => (index % 2 ? [] : { start, end: bounds[index + 1]! }));
    const [requests, lengths]: number[][] = [[], []];
    const slice = (start: number, end: number) => (requests.push(start, end), new ArrayBuffer(end - start));
    const file = { byteLength: TAIL_START + 8, slice };
    for await (const { length } of readRanges(file, new Uint8Array(8), ranges)) lengths.push(length);
    expect([requests, lengths]).toEqual([expected, ranges.map(({ start, end }) => end - start)]);
  });
});

test.each([
  [2, 2_048, true],
  [1, 2_048, false],
  [2, 2_047, false],
])('a dictionary and a page of 2 rows fit a budget of %i values and %i bytes: %s', async (values, bytes, fits) => {
  const libraries = await loadLibraries();
  const dictionary = { body: [1, 0, 0, 0, 97], values: 1, isDictionary: true };
  const file = fileOfPages([dictionary, { body: [0, 4], encoding: 8 }], { rows: 2 });
  const footer = parseFooter(libraries, file);
  const chunk = chunkOf(footer, footer.groups[0]!, footer.columns[0]!);
  const reader = new ChunkReader(
    libraries,
    chunk,
    file.subarray(chunk.start, chunk.end),
    new Budget({ values, bytes }),
  );
  if (fits) expect(reader.next()).toEqual(Uint8Array.of(97));
  else expect(() => reader.next()).toThrow('too large');
});
