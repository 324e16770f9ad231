import { randomBytes } from 'node:crypto';
import { failureOf } from '../../lib/engine/errors';
import { readColumns, sourceOf } from '../../lib/stores/offline/parquet/find';
import { parseFooter } from '../../lib/stores/offline/parquet/footer';
import { loadLibraries } from '../../lib/stores/offline/parquet/libraries';
import { parquetOf } from '../support/parquet';
import { editFooter, ERASED, fileOf, fixture, type RawColumn, refusalOf, textColumn, valuesOf } from './parquet-files';

const FIXTURE_IDS = ['ann', ERASED, 'anna', undefined, 'annabel', ERASED].map((id) => [id]);
const integer = (bits: number, isSigned: boolean) => ({ field_10: { field_1: bits, field_2: isSigned } });

describe('values', () => {
  test('come in the order asked for, with undefined for a null or a missing column', async () => {
    const file = parquetOf([
      { Id: 'ann', n: 1n, x: 1.5 },
      { Id: null, n: 2n, x: 2.5 },
    ]);
    const rows: unknown[] = [];
    const names = await readColumns(sourceOf(file), ['N', 'other', 'iD', 'n'], (values) => rows.push(values));
    expect(names).toEqual(['Id', 'n', 'x']);
    expect(rows).toEqual([
      ['1', undefined, 'ann', '1'],
      ['2', undefined, undefined, '2'],
    ]);
  });

  test('a file with none of the columns still has its rows counted', async () => {
    expect(await valuesOf(parquetOf([{ a: 1 }, { a: 2 }]))).toEqual([[undefined], [undefined]]);
  });

  test('files of different schemas are read in turn, and one schema is decoded once', async () => {
    const [first, second] = [parquetOf([{ id: 'a', n: 'b' }]), parquetOf([{ n: 'c', id: 'd' }])];
    expect((await Promise.all([first, second, first].map((file) => valuesOf(file)))).flat(2)).toEqual(['a', 'd', 'a']);
    const libraries = await loadLibraries();
    expect(parseFooter(libraries, first).columns).toBe(
      parseFooter(libraries, parquetOf([{ id: 'x', n: 'y' }])).columns,
    );
  });

  test('a file may have no rows', async () => {
    expect(await valuesOf(fileOf([textColumn('id', [])]))).toEqual([]);
  });

  test.each(['indexes', 'zstd-int96', 'delta', 'nested'])("are read from pyarrow's %s", async (name) => {
    expect(await valuesOf(fixture(name))).toEqual(FIXTURE_IDS);
  });

  test('text is exact', async () => {
    const ids = ['\ufeffann', 'ann ', '007', '', 'e\u0301', '😀', '\ufffd'];
    expect((await valuesOf(fileOf([textColumn('id', ids)]))).flat()).toEqual(ids);
  });

  test('invalid UTF-8 equals no valid text, and no other invalid text', async () => {
    const ids = ['61ff', '61fe', '61efbfbd'].map((hex) => Buffer.from(hex, 'hex'));
    expect((await valuesOf(fileOf([textColumn('id', ids)]))).flat()).toEqual(['\ud80061ff', '\ud80061fe', 'a\ufffd']);
  });

  test.each<[Omit<RawColumn, 'name'>, string[]]>([
    [{ type: 'INT64', data: [-(2n ** 63n), 2n ** 53n + 1n] }, ['-9223372036854775808', '9007199254740993']],
    [{ type: 'INT64', converted: 'UINT_64', data: [-1n] }, ['18446744073709551615']],
    [{ type: 'INT64', logical: integer(64, false), data: [-1n] }, ['18446744073709551615']],
    [{ type: 'INT64', converted: 'INT_64', logical: integer(64, true), data: [-1n] }, ['-1']],
    [{ type: 'INT32', data: [-1, 0] }, ['-1', '0']],
    [{ type: 'INT32', converted: 'UINT_32', data: [-1] }, ['4294967295']],
    [{ type: 'BYTE_ARRAY', data: ['ann'] }, ['ann']],
    [{ type: 'BYTE_ARRAY', logical: { field_4: {} }, data: ['ann'] }, ['ann']],
    [{ type: 'BYTE_ARRAY', converted: 'ENUM', data: ['ann'] }, ['ann']],
  ])('%p is %p', async (column, expected) => {
    expect((await valuesOf(fileOf([{ name: 'id', ...column }]))).flat()).toEqual(expected);
  });
});

describe('refusals', () => {
  test.each<Omit<RawColumn, 'name'>>([
    { type: 'DOUBLE', data: [7n] },
    { type: 'FLOAT', data: [7] },
    { type: 'BOOLEAN', data: [true] },
    { type: 'INT96', data: [new Uint8Array(12)] },
    { type: 'FIXED_LEN_BYTE_ARRAY', length: 1, data: [Uint8Array.of(55)] },
    { type: 'INT32', converted: 'DATE', data: [7] },
    { type: 'INT64', converted: 'DECIMAL', data: [7n] },
    { type: 'INT64', logical: { field_8: { field_1: true, field_2: { field_3: {} } } }, data: [7n] },
    { type: 'INT64', converted: 'INT_64', logical: integer(64, false), data: [7n] },
    { type: 'BYTE_ARRAY', converted: 'DECIMAL', data: ['7'] },
    { type: 'BYTE_ARRAY', converted: 'JSON', data: ['"7"'] },
    { type: 'BYTE_ARRAY', logical: { field_30: {} }, data: ['7'] },
  ])('a subject of %p', async (column) => {
    expect(await refusalOf(valuesOf(fileOf([{ name: 'id', ...column }])))).toBe('subject-type');
  });

  test('a subject that is a struct, a list or repeated', async () => {
    const repeated = editFooter(parquetOf([{ id: 'a' }]), (footer) => (footer.field_2[1].field_3 = 2));
    expect(await refusalOf(valuesOf(fixture('nested'), ['point']))).toBe('subject-type');
    expect(await refusalOf(valuesOf(fixture('nested'), ['tags']))).toBe('subject-type');
    expect(await refusalOf(valuesOf(repeated))).toBe('subject-type');
  });

  test("two columns with the subject's name, but not with another name", async () => {
    const file = parquetOf([{ id: 'a', ID: 'b', other: 'c' }]);
    expect(await refusalOf(valuesOf(file))).toBe('ambiguous-column');
    expect(await valuesOf(file, ['other'])).toEqual([['c']]);
  });

  test.each([
    ['not-parquet', Buffer.alloc(0)],
    ['not-parquet', Buffer.from('id\nann\n')],
    ['damaged', Buffer.from('PAR1')],
    ['damaged', fixture('indexes').subarray(0, -1)],
    ['encrypted', fixture('encrypted')],
    ['encrypted', fixture('encrypted-column')],
    ['codec', fixture('lz4')],
  ])('%s (%#)', async (reason, file) => {
    expect(await refusalOf(valuesOf(file))).toBe(reason);
  });

  test("an error has neither the library's message nor its error", async () => {
    const file = Buffer.from('PAR1\x1d\x00\x02\x00\x00\x00PAR1', 'latin1');
    const error = await valuesOf(file).catch((thrown) => thrown);
    expect(failureOf(error)).toEqual({ kind: 'other', error: 'UnsupportedFile', message: 'The file is damaged.' });
    expect(error.cause).toBeUndefined();
  });
});

describe('requests', () => {
  /** Each row has 100 kB in another column. */
  const wide = (rows: number, rowGroupSize: number) =>
    parquetOf(
      Array.from({ length: rows }, (_, row) => ({ id: `p${row}`, other: randomBytes(50_000).toString('hex') })),
      { rowGroupSize },
    );

  async function requestsFor(file: Buffer, failing = Infinity, failure?: Error) {
    const sizes: number[] = [];
    const ids: unknown[] = [];
    const slice = async (start: number, end: number) => {
      if (sizes.push(end - start) > failing) throw failure;
      return sourceOf(file).slice(start, end);
    };
    await readColumns({ byteLength: file.length, slice }, ['id'], ([id]) => ids.push(id));
    return { sizes, ids };
  }
  const idsTo = (length: number) => Array.from({ length }, (_, row) => `p${row}`);

  test('a small file takes one', async () => {
    const file = fixture('indexes');
    expect((await requestsFor(file)).sizes).toEqual([file.length]);
  });

  test('a large file takes one for the footer, and a small one for each row group', async () => {
    const { sizes, ids } = await requestsFor(wide(15, 5));
    expect(ids).toEqual(idsTo(15));
    expect(sizes).toHaveLength(4);
    expect(Math.max(...sizes.slice(1))).toBeLessThan(100);
  });

  test('small row groups are read together', async () => {
    const { sizes, ids } = await requestsFor(wide(15, 1));
    expect(ids).toEqual(idsTo(15));
    expect(sizes).toHaveLength(2);
  });

  test('a long footer takes one more', async () => {
    const { sizes, ids } = await requestsFor(parquetOf([{ id: 'p0' }], { metadata: { long: 'x'.repeat(300_000) } }));
    expect(ids).toEqual(['p0']);
    expect(sizes).toHaveLength(3);
  });

  test.each([0, 1, 3])('a failure after %d passes through', async (failing) => {
    const failure = new RangeError('from S3');
    await expect(requestsFor(wide(15, 5), failing, failure)).rejects.toBe(failure);
  });

  test("the caller's own error passes through", async () => {
    const failure = new RangeError('from the caller');
    const fail = () => {
      throw failure;
    };
    await expect(readColumns(sourceOf(fixture('indexes')), ['id'], fail)).rejects.toBe(failure);
  });

  test('an answer of another length is not used', async () => {
    const file = fixture('indexes');
    const source = { ...sourceOf(Buffer.concat([Buffer.alloc(9), file])), byteLength: file.length };
    const slice = () => source.slice(0, Infinity);
    expect(await refusalOf(readColumns({ ...source, slice }, [], () => {}))).toBe('damaged');
  });
});
