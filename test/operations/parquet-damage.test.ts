import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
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
const [BIT_PACKED, DELTA, DELTA_PREFIXES, INDEXES, SPLIT, ALP] = [4, 5, 7, 8, 9, 10];
const INT32 = { type: 'INT32', converted: undefined, data: [1] } as const;
/** The text `a`, in PLAIN. */
const A = [1, 0, 0, 0, 97];
const DICTIONARY: Page = { body: A, values: 1, isDictionary: true };
/** Any number of rows with the dictionary's first value. */
const repeated = (values: number): Page => ({ body: [0, 0xfe, 0xff, 0xff, 0xff, 0x07], encoding: INDEXES, values });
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
  ])('that %s is damaged', async (_, edit) => {
    expect(await search(editFooter(file, edit))).toBe('damaged');
  });

  test('may give the offset 0 to a dictionary that does not exist', async () => {
    expect(await valuesOf(editFooter(file, (footer) => (chunk(footer).field_11 = 0n)))).toHaveLength(3);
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

test.each(['indexes', 'zstd-int96', 'delta'])('changed bytes in %s cause no error but a refusal', async (name) => {
  const { length } = fixture(name);
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(length - 1)), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const outcomes = new Set<string>();
  const property = fc.asyncProperty(changes, async (bytes) => {
    const file = fixture(name);
    for (const [position, value] of bytes) file[position] = value;
    outcomes.add(await refusalOf(rewriteWithout(file, ['id'], ([id]) => id === ERASED)));
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
  expect([...outcomes]).toEqual(expect.arrayContaining(['accepted', 'damaged']));
});
