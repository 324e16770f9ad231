import { checkRewrite } from '../../lib/stores/offline/parquet/compare';
import { loadLibraries } from '../../lib/stores/offline/parquet/libraries';
import { rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import { type Cell, parquetOf, type ParquetOptions, rowsOf } from '../support/parquet';
import {
  chunksOf,
  editFooter,
  ERASED,
  fileOf,
  firstDataPageOf,
  fixture,
  footerOf,
  inHex,
  type RawColumn,
  refusalOf,
  storedRowsOf,
  textColumn,
  without,
} from './parquet-files';

const ROWS = ['ann', ERASED, 'bob', ERASED].map((id, row) => ({ id, n: BigInt(row) }));
const KEPT = ROWS.filter(({ id }) => id !== ERASED);
const erase = (file: Uint8Array) => rewriteWithout(file, ['id'], ([id]) => id === ERASED);

/** A file in which the last row is erased, and has the column's first value. */
function fileWith({ data, ...column }: Omit<RawColumn, 'name'>): Buffer {
  const ids = textColumn('id', [...data.map(() => 'ann'), ERASED]);
  return fileOf([ids, { name: 'value', encoding: 'PLAIN', ...column, data: [...data, data[0]] }]);
}

afterEach(() => jest.restoreAllMocks());

describe('rows', () => {
  test('are removed and counted, with one call for each', async () => {
    const isErased = jest.fn(([, id]) => id === ERASED);
    const file = parquetOf(ROWS);
    const { bytes, ...counts } = await rewriteWithout(file, ['N', 'ID'], isErased);
    expect(counts).toEqual({ removed: 2, kept: 2 });
    expect(await rowsOf(bytes!)).toEqual(KEPT);
    expect(isErased.mock.calls).toEqual(ROWS.map(({ id, n }) => [[String(n), id]]));
    expect(file).toEqual(parquetOf(ROWS));
  });

  test.each([false, true])('no bytes are made if none or all are removed (nested: %p)', async (nested) => {
    expect(await erase(parquetOf(KEPT, { nested }))).toEqual({ removed: 0, kept: 2 });
    expect(await erase(parquetOf([{ id: ERASED }], { nested }))).toEqual({ removed: 1, kept: 0 });
  });

  test('stay in their row groups, and an empty group is dropped', async () => {
    const rows = ['a', 'b', ERASED, ERASED, ERASED, 'c'].map((id) => ({ id }));
    const bytes = await without(parquetOf(rows, { rowGroupSize: 2 }));
    expect(chunksOf(bytes).map(([chunk]) => chunk.num_values)).toEqual([2n, 1n]);
    expect(await rowsOf(bytes)).toEqual([{ id: 'a' }, { id: 'b' }, { id: 'c' }]);
  });

  test('may fill several pages', async () => {
    const rows = Array.from({ length: 30 }, (_, row) => ({ id: `${row}`, text: `${row}`.repeat(50_000) }));
    const bytes = await without(parquetOf(rows, { codec: 'SNAPPY' }), '3');
    expect(firstDataPageOf(bytes, chunksOf(bytes)[0]![1]).data_page_header_v2.num_rows).toBeLessThan(29);
    expect(await rowsOf(bytes)).toEqual(rows.filter(({ id }) => id !== '3'));
  });

  test("the caller's own error passes through", async () => {
    const failure = new RangeError('from the caller');
    const fail = () => {
      throw failure;
    };
    await expect(rewriteWithout(parquetOf(ROWS), ['id'], fail)).rejects.toBe(failure);
  });
});

describe('what is kept', () => {
  test.each(['indexes', 'zstd-int96', 'delta'])("the values and the description of pyarrow's %s", async (name) => {
    const [source, bytes] = [fixture(name), await without(fixture(name))];
    const kept = (await storedRowsOf(source)).filter(({ id }) => id !== inHex(Buffer.from(ERASED)));
    expect(kept).toHaveLength(4);
    expect(await storedRowsOf(bytes)).toEqual(kept);
    const { field_2, field_5, field_6 } = footerOf(source);
    expect(footerOf(bytes)).toMatchObject({ field_2, field_5, field_6 });
  });

  test("the schema's own bytes, with its field ids and the one-byte width of an integer", async () => {
    const source = fixture('indexes');
    const start = source.lastIndexOf('\x06schema');
    const schema = source.subarray(start, source.indexOf('is_deleted', start));
    expect(footerOf(source).field_2[3]).toMatchObject({ field_9: 12, field_10: { field_10: { field_1: 8 } } });
    expect((await without(source)).includes(schema)).toBe(true);
  });

  // Repeated, so that the writer chooses a dictionary.
  test.each<Omit<RawColumn, 'name'>>([
    { type: 'DOUBLE', data: [0n, -(2n ** 63n), 0x7ff0000000000001n, 0x7ff800000000beefn, -1n] },
    { type: 'FLOAT', data: [0, -(2 ** 31), 0x7f800001, 0x7fc0beef, -1] },
  ])('both zeros and the payloads of NaN, as $type', async (column) => {
    const data = Array(20).fill(column.data).flat();
    const bytes = await without(fileWith({ ...column, data }));
    expect((await storedRowsOf(bytes)).map(({ value }) => value)).toEqual(data);
  });

  const bytesOf = (...texts: string[]) => texts.map((text) => new TextEncoder().encode(text));

  test.each<Omit<RawColumn, 'name'>>([
    { type: 'INT64', required: true, data: [1n, 2n] },
    { type: 'FIXED_LEN_BYTE_ARRAY', length: 2, encoding: 'BYTE_STREAM_SPLIT', data: bytesOf('ab', 'cd') },
    { type: 'INT32', encoding: 'BYTE_STREAM_SPLIT', data: [1, null, -2] },
  ])('a column of $type in $encoding', async (column) => {
    const bytes = await without(fileWith(column));
    expect((await storedRowsOf(bytes)).map(({ value }) => value)).toEqual(column.data.map(inHex));
  });

  test('repeated values get a dictionary, and a row group has the size of its chunks', async () => {
    const bytes = await without(fileWith({ type: 'INT64', data: Array(40).fill(7n) }));
    const [chunks] = chunksOf(bytes);
    expect(chunks![1].dictionary_page_offset).toBeDefined();
    expect(footerOf(bytes).field_4[0].field_2).toBe(
      chunks![0].total_uncompressed_size + chunks![1].total_uncompressed_size,
    );
  });

  test.each(['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI'] as const)('the codec %s', async (codec) => {
    const bytes = await without(parquetOf(ROWS, { codec }));
    expect(chunksOf(bytes)).toMatchObject([[{ codec }, { codec }]]);
    expect(await rowsOf(bytes)).toEqual(KEPT);
  });

  test('but zstd becomes gzip', async () => {
    expect(chunksOf(await without(fixture('zstd-int96')))[0]![0].codec).toBe('GZIP');
  });

  test('the sort order', async () => {
    const sorting = [{ field_1: 1, field_2: false, field_3: true }];
    const file = editFooter(parquetOf(ROWS), (footer) => (footer.field_4[0].field_4 = sorting));
    expect(footerOf(await without(file)).field_4[0].field_4).toEqual(sorting);
  });

  test('booleans are plain, which every Spark reads', async () => {
    const bytes = await without(fileWith({ type: 'BOOLEAN', data: Array(40).fill(false), encoding: 'RLE' }));
    expect(firstDataPageOf(bytes, chunksOf(bytes)[0]![1]).data_page_header_v2.encoding).toBe('PLAIN');
  });
});

describe('what is gone', () => {
  test('the dictionaries, statistics, page indexes and bloom filters that had the erased row', async () => {
    const [source, bytes] = [fixture('indexes'), await without(fixture('indexes'))];
    const leftovers = (file: Buffer) => {
      const [chunk] = footerOf(file).field_4[0].field_1;
      const indexes = [chunk.field_4, chunk.field_6, chunk.field_3.field_14].map((offset) => offset !== undefined);
      return [file.includes('zz-erased'), file.includes('zz-secret'), ...indexes];
    };
    expect(leftovers(source)).toEqual(Array(5).fill(true));
    expect(leftovers(bytes)).toEqual(Array(5).fill(false));
  });

  test('the memory behind the result has nothing else', async () => {
    const { bytes } = await erase(fixture('indexes'));
    expect(Buffer.from(bytes!.buffer).includes('zz-')).toBe(false);
  });
});

describe('statistics', () => {
  const statisticsOf = async (column: Omit<RawColumn, 'name'>) =>
    footerOf(await without(fileWith(column))).field_4[0].field_1[1].field_3.field_12;

  test('are whole values of kept rows', async () => {
    const ids = ['customer-000000a-1', 'customer-000000b', 'customer-000000a-2'].map((id) => ({ id }));
    const bytes = await without(parquetOf([...ids, { id: null }]), 'customer-000000b');
    const statistics = { min_value: 'customer-000000a-1', max_value: 'customer-000000a-2', null_count: 1n };
    expect(chunksOf(bytes)[0]![0].statistics).toEqual(statistics);
  });

  test.each<Omit<RawColumn, 'name'>>([
    { type: 'INT32', converted: 'DATE', data: [-1, 1] },
    { type: 'INT64', data: [-1n, 1n] },
    { type: 'BOOLEAN', data: [false, true] },
    { type: 'BYTE_ARRAY', data: ['a', 'z'.repeat(256)] },
  ])('have bounds for $type $converted', async (column) => {
    const { field_5: max, field_6: min } = await statisticsOf(column);
    expect(new Set([inHex(min), inHex(max), undefined]).size).toBe(3);
  });

  test.each<Omit<RawColumn, 'name'>>([
    { type: 'INT64', converted: 'UINT_64', logical: { field_10: { field_1: 64, field_2: true } }, data: [-1n, 1n] },
    { type: 'BYTE_ARRAY', logical: { field_5: { field_1: 0, field_2: 2 } }, data: [Uint8Array.of(255)] },
    { type: 'DOUBLE', data: [-1n, 1n] },
    { type: 'FLOAT', data: [-1, 1] },
    { type: 'INT64', converted: 'UINT_64', data: [-1n, 1n] },
    { type: 'INT32', logical: { field_10: { field_1: 32, field_2: false } }, data: [-1, 1] },
    { type: 'INT96', data: [new Uint8Array(12)] },
    { type: 'BYTE_ARRAY', converted: 'DECIMAL', data: [Uint8Array.of(255), Uint8Array.of(1)] },
    { type: 'FIXED_LEN_BYTE_ARRAY', length: 1, converted: 'DECIMAL', data: [Uint8Array.of(255)] },
    { type: 'BYTE_ARRAY', data: ['a', 'z'.repeat(257)] },
  ])('have no bounds that could be wrong or long: $type $converted', async (column) => {
    expect(await statisticsOf({ ...column, data: [...column.data, null] })).toEqual({ field_3: 1n });
  });
});

describe('refusals', () => {
  test('a nested column', async () => {
    expect(await refusalOf(erase(fixture('nested')))).toBe('nested');
    expect(await refusalOf(erase(parquetOf(ROWS, { nested: true })))).toBe('nested');
  });

  test.each<[string, object]>([
    ['geometry', { field_10: { field_17: {} } }],
    ['a logical type from the future', { field_10: { field_30: {} } }],
    ['a converted type from the future', { field_6: 99 }],
    ['a physical type from the future', { field_1: 99 }],
  ])('%s', async (_, fields) => {
    const file = editFooter(parquetOf(ROWS), (footer) => Object.assign(footer.field_2[2], fields));
    expect(await refusalOf(erase(file))).toBe('column-type');
  });

  test('a codec of a column that is not the subject', async () => {
    const file = editFooter(parquetOf(ROWS), (footer) => (footer.field_4[0].field_1[1].field_3.field_4 = 3));
    expect(await refusalOf(erase(file))).toBe('codec');
  });
});

describe('the comparison', () => {
  const [ann, bob] = [
    { id: 'ann', n: 1n, x: 0, is: true },
    { id: 'bob', n: 2n, x: 1, is: false },
  ];
  const metadata = { key: 'value' };
  const source = parquetOf([ann, { ...ann, id: ERASED }, bob], { metadata });
  const outputOf = (rows: Record<string, Cell>[], options?: ParquetOptions) =>
    parquetOf(rows, { metadata, ...options });
  const good = outputOf([ann, bob]);
  const compare = (output: Uint8Array) =>
    refusalOf(loadLibraries().then((libraries) => checkRewrite(libraries, source, Uint8Array.of(0, 1, 0), output)));

  test('accepts the kept rows', async () => {
    expect(await compare(good)).toBe('accepted');
  });

  test.each([
    ['other text', outputOf([ann, { ...bob, id: 'boc' }])],
    ['longer text', outputOf([ann, { ...bob, id: 'bobby' }])],
    ['another integer', outputOf([ann, { ...bob, n: 3n }])],
    ['the other zero', outputOf([{ ...ann, x: -0 }, bob])],
    ['a null', outputOf([ann, { ...bob, is: null }])],
    ['another order', outputOf([bob, ann])],
    ['text for a null', outputOf([ann, { ...bob, id: null }])],
    ['a lost row', outputOf([ann])],
    ['the erased row at the end', outputOf([ann, bob, { ...ann, id: ERASED }])],
    ['the erased row in a row group of its own', outputOf([ann, bob, { ...ann, id: ERASED }], { rowGroupSize: 2 })],
    ['other metadata', outputOf([ann, bob], { metadata: { key: 'other' } })],
    ['another annotation', editFooter(good, (footer) => (footer.field_2[2].field_6 = 9))],
    ['another writer', editFooter(good, (footer) => (footer.field_6 = 'other'))],
    ['no start', Buffer.concat([Buffer.alloc(4), good.subarray(4)])],
    ['no end', good.subarray(0, -1)],
  ])('finds %s', async (_, output) => {
    expect(await compare(output)).toBe('changed');
  });

  test('stops a rewrite whose writer changes a value', async () => {
    const libraries = await loadLibraries();
    const { writeColumn } = libraries;
    jest.spyOn(libraries, 'writeColumn').mockImplementation((options) => {
      options.pageData.values.reverse();
      return writeColumn(options);
    });
    expect(await refusalOf(erase(source))).toBe('changed');
  });

  test("the writer's own error, which can quote a value, is not passed on", async () => {
    jest.spyOn(await loadLibraries(), 'writeColumn').mockImplementation(() => {
      throw new Error('expected a number, got ann');
    });
    expect(await refusalOf(erase(source))).toBe('changed');
  });
});
