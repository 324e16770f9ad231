import { brotliCompressSync, gzipSync } from 'node:zlib';
import { readColumns } from '../../lib/stores/offline/parquet/find';
import { chunkOf, parseFooter } from '../../lib/stores/offline/parquet/footer';
import { loadLibraries } from '../../lib/stores/offline/parquet/libraries';
import * as limits from '../../lib/stores/offline/parquet/limits';
import { MAX_REWRITE_BYTES, rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import { parquetOf } from '../support/parquet';
import {
  editFooter,
  ERASED,
  fileOfPages,
  fixture,
  footerOf,
  type Page,
  refusalOf,
  valuesOf,
  without,
} from './parquet-files';

const [SNAPPY, GZIP, BROTLI, ZSTD] = [1, 2, 4, 6];
const [OLD_INDEXES, RUNS, BIT_PACKED, DELTA, DELTA_LENGTHS, DELTA_PREFIXES, INDEXES, SPLIT, ALP] = [
  2, 3, 4, 5, 6, 7, 8, 9, 10,
];
const INT32 = { type: 'INT32', converted: undefined, data: [1] } as const;
/** The text `a`, in PLAIN. */
const A = [1, 0, 0, 0, 97];
const DICTIONARY: Page = { body: A, values: 1, isDictionary: true };
/** Any number of rows with the dictionary's first value. */
const repeated = (values: number): Page => ({ body: [0, 0xfe, 0xff, 0xff, 0xff, 0x07], encoding: INDEXES, values });
/** The one number 1, in DELTA_BINARY_PACKED. */
const ONE = [128, 1, 4, 1, 2];
const zstdFrame = (window: number) => [0x28, 0xb5, 0x2f, 0xfd, 0, window, (A.length << 3) | 1, 0, 0, ...A];
const search = (file: Uint8Array) => refusalOf(valuesOf(file));

describe('a footer', () => {
  const file = parquetOf(['ann', 'bob', ERASED].map((id) => ({ id, other: id })));
  const chunk = (footer: any, index = 0) => footer.field_4[0].field_1[index].field_3;
  const claiming = (rows: bigint) => (footer: any) => {
    footer.field_3 = footer.field_4[0].field_3 = chunk(footer).field_5 = chunk(footer, 1).field_5 = rows;
  };

  test.each<[string, (footer: any) => unknown]>([
    ['has fewer rows than the pages', claiming(2n)],
    ['has more rows than the pages', claiming(4n)],
    ['has other rows than its row groups', (footer) => (footer.field_3 = 4n)],
    ['has other rows than a chunk', (footer) => (footer.field_3 = footer.field_4[0].field_3 = 0n)],
    ['has the chunks in another order than the schema', (footer) => footer.field_4[0].field_1.reverse()],
    ['lacks a chunk', (footer) => footer.field_4[0].field_1.pop()],
    ['gives a chunk another type', (footer) => (chunk(footer).field_1 = 1)],
    ['puts a chunk past the end', (footer) => (chunk(footer).field_7 = 10_000n)],
    ['puts a chunk in another file', (footer) => (footer.field_4[0].field_1[0].field_1 = 'other.parquet')],
    ['counts its columns wrongly', (footer) => (footer.field_2[0].field_5 = 1)],
    ['has no schema', (footer) => delete footer.field_2],
    ['has a chunk with no description', (footer) => delete footer.field_4[0].field_1[0].field_3],
    ['gives a chunk a longer path', (footer) => chunk(footer).field_3.push(chunk(footer).field_3[0])],
    ['has a row group with no chunks', (footer) => delete footer.field_4[0].field_1],
    ['has a row group with fewer than no rows', claiming(-1n)],
  ])('that %s is damaged', async (_, edit) => {
    expect(await search(editFooter(file, edit))).toBe('damaged');
  });

  test.each([0n, 10_000n])('may give the offset %s to a dictionary that does not exist', async (offset) => {
    expect(await valuesOf(editFooter(file, (footer) => (chunk(footer).field_11 = offset)))).toHaveLength(3);
  });

  test('may have a row group with no rows, whose chunks are nowhere', async () => {
    const empty = editFooter(file, (footer) => (claiming(0n)(footer), (chunk(footer).field_9 = 0n)));
    expect(await valuesOf(empty)).toEqual([]);
  });

  test('whose last struct lacks a field is damaged', async () => {
    const cut = editFooter(fixture('nested'), (footer) => {
      footer.field_2.push({ field_3: 1, field_4: 'more', field_5: 1 });
      footer.field_2[0].field_5++;
    });
    expect(await search(cut)).toBe('damaged');
  });

  test.each<[string, (start: bigint, footerStart: bigint) => [bigint, bigint]]>([
    ['in the first four bytes', () => [3n, 10n]],
    ['that is empty', (start) => [start, 0n]],
    ['that reaches into the footer', (start, footerStart) => [start, footerStart - start + 1n]],
  ])('with a chunk %s is damaged, before any page is read', async (_, rangeOf) => {
    const libraries = await loadLibraries();
    const footerStart = BigInt(parseFooter(libraries, file).start);
    const edited = editFooter(file, (footer) => {
      [chunk(footer).field_9, chunk(footer).field_7] = rangeOf(chunk(footer).field_9, footerStart);
    });
    const footer = parseFooter(libraries, edited);
    expect(() => chunkOf(footer, footer.groups[0]!, footer.columns[0]!)).toThrow('The file is damaged.');
  });

  test('that hides a value of a column that is not the subject stops a rewrite', async () => {
    const longer = parquetOf(['a', 'b', 'c', 'd'].map((other) => ({ id: 'x', other })));
    const joined = editFooter(Buffer.concat([longer, file]), (footer) => {
      chunk(footer).field_9 += BigInt(longer.length);
      Object.assign(chunk(footer, 1), chunk(footerOf(longer), 1), { field_5: 3n });
    });
    expect(await search(joined)).toBe('accepted');
    expect(await refusalOf(without(joined))).toBe('damaged');
  });
});

describe('a page', () => {
  test.each<[string, Page[], object?]>([
    ['plain', [{ body: A }]],
    ['with a dictionary', [DICTIONARY, repeated(1)]],
    [
      'with a dictionary of version 1',
      [
        { ...DICTIONARY, encoding: OLD_INDEXES },
        { ...repeated(1), encoding: OLD_INDEXES },
      ],
    ],
    ['with indexes of 24 bits', [DICTIONARY, { body: [24, 2, 0, 0, 0], encoding: INDEXES }]],
    [
      'after an empty one with no bytes to decompress',
      [
        { body: [], values: 0, encoding: INDEXES },
        { body: gzipSync(Buffer.from(A)), size: 5 },
      ],
      { codec: GZIP },
    ],
    ['in Snappy, with a long form of its length', [{ body: [5, 61 << 2, 4, 0, ...A], size: 5 }], { codec: SNAPPY }],
    ['in Snappy, with a length in one more byte', [{ body: [5, 60 << 2, 4, ...A], size: 5 }], { codec: SNAPPY }],
    [
      'in Snappy, with a copy from far',
      [{ body: [5, 1 << 2, 1, 0, (1 << 2) | 3, 1, 0, 0, 0, 0, 97], size: 5 }],
      { codec: SNAPPY },
    ],
    ['in Snappy', [{ body: [5, 4 << 2, ...A], size: 5 }], { codec: SNAPPY }],
    ['in zstd', [{ body: zstdFrame(0), size: 5 }], { codec: ZSTD }],
    ['before an empty one', [{ body: A }, { body: [], values: 0 }]],
  ])('is read: %s', async (_, pages, options = {}) => {
    expect(await valuesOf(fileOfPages(pages, options))).toEqual([['a']]);
  });

  test.each<[string, Page[], object?]>([
    ['a value that reaches into the next bytes', [{ body: [3, 0, 0, 0, 97] }]],
    ['an index past the dictionary', [DICTIONARY, { body: [1, 2, 1], encoding: INDEXES }]],
    ['indexes but no dictionary', [repeated(1)]],
    ['a dictionary in another encoding', [{ ...DICTIONARY, encoding: DELTA }, repeated(1)]],
    ['fewer than no values', [{ ...DICTIONARY, values: -1 }, { body: A }]],
    ['fewer than no bytes', [{ body: [], values: 0, size: -1 }, { body: A }]],
    ['text in runs', [{ body: [2, 0, 0, 0, 2, 1], encoding: RUNS }]],
    ['text as deltas', [{ body: ONE, encoding: DELTA }]],
    ['numbers with lengths', [{ body: [...ONE, 97], encoding: DELTA_LENGTHS }], INT32],
    ['numbers with prefixes', [{ body: [128, 1, 4, 1, 0, ...ONE, 97], encoding: DELTA_PREFIXES }], INT32],
    ['deltas in blocks of no values', [{ body: [0, 4, 1, 2], encoding: DELTA }], INT32],
    ['deltas in miniblocks of 16 values', [{ body: [128, 1, 8, 1, 2], encoding: DELTA }], INT32],
    ['a second dictionary', [DICTIONARY, DICTIONARY, repeated(1)]],
    ['a page after the last row', [{ body: A }, { body: A }]],
    ['a null flag of 2', [{ body: [2, 0, 0, 0, 2, 2, ...A, ...A] }], { required: false }],
    ['fewer bytes than it says', [{ body: zstdFrame(0), size: 6 }], { codec: ZSTD }],
    ['more bytes than it says', [{ body: zstdFrame(0), size: 4 }], { codec: ZSTD }],
    ['a Snappy length that points back', [{ body: [5, 0xfc, 0xfa, 0xff, 0xff, 0xff, 0], size: 5 }], { codec: SNAPPY }],
    ['fewer deltas than rows', [{ body: [128, 1, 4, 1, 2, 0, 0, 0, 0, 0], encoding: DELTA }], { ...INT32, rows: 2 }],
    ['a prefix of nothing', [{ body: [128, 1, 4, 1, 2, 128, 1, 4, 1, 2, 97], encoding: DELTA_PREFIXES }]],
    ['byte streams of the wrong length', [{ body: [1, 0, 0, 0, 0, 0, 0, 0], encoding: SPLIT }], INT32],
  ])('is damaged if it has %s', async (_, pages, options = {}) => {
    expect(await search(fileOfPages(pages, options))).toBe('damaged');
  });

  test('is damaged if its checksum is wrong', async () => {
    const file = fixture('indexes');
    file.write('e', file.indexOf('annabel'));
    expect(await search(file)).toBe('damaged');
  });

  test('is refused for an encoding that we have not tested', async () => {
    const flags = { body: [2, 0, 0, 0, 2, 1, ...A], levelEncoding: BIT_PACKED };
    expect(await search(fileOfPages([{ body: A, encoding: ALP }]))).toBe('encoding');
    expect(await search(fileOfPages([DICTIONARY, { body: [25, 2, 0, 0, 0, 0], encoding: INDEXES }]))).toBe('encoding');
    expect(await search(fileOfPages([flags], { required: false }))).toBe('encoding');
  });
});

describe('size', () => {
  test.each([
    [GZIP, gzipSync],
    [BROTLI, brotliCompressSync],
  ])('a page of codec %d is decompressed only as far as its header says', async (codec, compress) => {
    const zlib = jest.requireActual('node:zlib');
    const spy = jest.spyOn(zlib, codec === GZIP ? 'gunzipSync' : 'brotliDecompressSync');
    expect(await search(fileOfPages([{ body: compress(Buffer.alloc(2 ** 20)), size: 5 }], { codec }))).toBe('damaged');
    expect(spy.mock.results).toMatchObject([{ type: 'throw', value: { code: 'ERR_BUFFER_TOO_LARGE' } }]);
    spy.mockRestore();
  });

  test.each<[string, Page[], object]>([
    ['a page of too many bytes', [{ body: A, size: limits.MAX_PAGE_BYTES + 1 }], { codec: GZIP }],
    ['a page of too many values', [DICTIONARY, repeated(limits.MAX_PAGE_VALUES + 1)], {}],
    ['a zstd window of 64 MiB', [{ body: zstdFrame(16 << 3), size: 5 }], { codec: ZSTD }],
    [
      'a prefix of too many bytes',
      [{ body: [128, 1, 4, 1, 128, 128, 128, 128, 2, ...ONE, 97], encoding: DELTA_PREFIXES }],
      {},
    ],
    ['too many rows', [{ body: A, values: 1 }], { rows: limits.SEARCH_TOTALS.values + 1 }],
  ])('a search refuses %s', async (_, pages, options = {}) => {
    expect(await search(fileOfPages(pages, options))).toBe('too-large');
  });

  test('a search refuses a footer that is too long', async () => {
    const file = Buffer.alloc(limits.MAX_FOOTER_BYTES + 100);
    file.writeUInt32LE(limits.MAX_FOOTER_BYTES, file.length - 8);
    file.write('PAR1', file.length - 4);
    expect(await search(file)).toBe('too-large');
  });

  test('the limits on values count each column', async () => {
    const withRows = (rows: number) =>
      editFooter(
        parquetOf([{ id: ERASED, other: 'b' }]),
        (footer) => (footer.field_3 = footer.field_4[0].field_3 = BigInt(rows)),
      );
    const searchOf = (rows: number) => refusalOf(valuesOf(withRows(rows), ['id', 'other']));
    const rewriteOf = (rows: number) => refusalOf(without(withRows(rows)));
    const [searched, rewritten] = [limits.SEARCH_TOTALS.values / 2, limits.REWRITE_TOTALS.values / 2];
    // Within the limit it goes on, and finds that the chunks have other rows.
    expect([await searchOf(searched), await searchOf(searched + 1)]).toEqual(['damaged', 'too-large']);
    expect([await rewriteOf(rewritten), await rewriteOf(rewritten + 1)]).toEqual(['damaged', 'too-large']);
  });

  test.each([
    [0, 'it was read'],
    [1, 'too large'],
  ])('a search of a chunk that is %i bytes over the limit: %s', async (more, message) => {
    const size = limits.MAX_SEARCH_GROUP_BYTES + more;
    const end = editFooter(
      parquetOf([{ id: 'a' }]),
      (footer) => (footer.field_4[0].field_1[0].field_3.field_7 = BigInt(size)),
    );
    const byteLength = 2 * size;
    const slice = (start: number, until: number) => {
      if (until < byteLength) throw new Error('it was read');
      return new Uint8Array(Buffer.concat([Buffer.alloc(until - start - end.length), end])).buffer;
    };
    await expect(readColumns({ byteLength, slice }, ['id'], () => {})).rejects.toThrow(message);
  });

  test('a rewrite refuses a file that is too long, and one of too many values', async () => {
    const many = fileOfPages([{ body: A, values: 1 }], { rows: limits.REWRITE_TOTALS.values + 1 });
    expect(await refusalOf(without(new Uint8Array(MAX_REWRITE_BYTES + 1)))).toBe('too-large');
    expect(await refusalOf(without(many))).toBe('too-large');
  });

  test('a rewrite refuses a row group of too many rows', async () => {
    const rows = limits.MAX_REWRITE_GROUP_ROWS + 1;
    const pages = [{ ...DICTIONARY, body: [7, 0, 0, 0] }, repeated(1), repeated(rows - 1)];
    let row = 0;
    const rewrite = rewriteWithout(fileOfPages(pages, { ...INT32, rows }), ['id'], () => row++ === 0);
    expect(await refusalOf(rewrite)).toBe('too-large');
  });

  test('a small file that repeats a long value can be searched, but not rewritten', async () => {
    expect(await search(fixture('expands'))).toBe('accepted');
    expect(await refusalOf(without(fixture('expands')))).toBe('too-large');
  });
});
