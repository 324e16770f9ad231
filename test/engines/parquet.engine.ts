import { readColumns, sourceOf } from '../../lib/stores/offline/parquet/find';
import { rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import {
  download,
  type EngineRow,
  INTEGER_COLUMN,
  readWithPyarrow,
  readWithTrino,
  ROWS_FOR_EACH_PERSON,
  TEXT_COLUMN,
  writeWithPyarrow,
  writeWithTrino,
} from './parquet-engines';
import { s3 } from './servers';

const PLACE = { bucket: 'parquet', folder: 'data/' };
// The two who are erased are the minimum and the maximum of both columns, so they are in the statistics.
const BY_TEXT = { text: 'zz-erased@example.com', number: 2n ** 63n - 2n };
const BY_NUMBER = { text: 'aa-erased@example.com', number: -(2n ** 53n) - 1n };
const PEOPLE = [
  { text: 'ann', number: -(2n ** 53n) },
  BY_TEXT,
  { text: 'bob', number: 7n },
  BY_NUMBER,
  { text: "o'brien", number: 0n },
];
const FILTERS = [
  "customer_id = 'bob'",
  'big < 0 AND small > 0',
  'score = 0 AND ratio = 0',
  'price < 0',
  "time_ns < TIMESTAMP '1970-01-01 00:00:00' AND day IS NOT NULL",
  'is_deleted AND label IS NOT NULL',
];

const isKept = (row: EngineRow) => row.customer_id !== BY_TEXT.text && row.customer_id !== BY_NUMBER.text;
const readFiltered = async () => {
  const results = [];
  for (const where of FILTERS) results.push(await readWithTrino(PLACE, where));
  return results;
};

let keys: string[];
let before: { pyarrow: EngineRow[]; trino: EngineRow[]; filtered: EngineRow[][] };
const found: object[] = [];
const rewritten = new Map<string, { source: Buffer; bytes: Buffer }>();

beforeAll(async () => {
  await s3.createBucket({ Bucket: PLACE.bucket });
  keys = [...(await writeWithPyarrow(PLACE, PEOPLE)), ...(await writeWithTrino(PLACE, PEOPLE))];
  before = { pyarrow: await readWithPyarrow(PLACE), trino: await readWithTrino(PLACE), filtered: await readFiltered() };
  for (const file of keys) {
    const source = await download(PLACE.bucket, file);
    await readColumns(sourceOf(source), [TEXT_COLUMN, INTEGER_COLUMN], (values) => found.push([file, ...values]));
    // Twice, so that a file that we wrote is rewritten too.
    const first = await rewriteWithout(source, [TEXT_COLUMN], ([id]) => id === BY_TEXT.text);
    const { bytes } = await rewriteWithout(first.bytes!, [INTEGER_COLUMN], ([id]) => id === String(BY_NUMBER.number));
    rewritten.set(file, { source, bytes: Buffer.from(bytes!) });
    await s3.putObject({ Bucket: PLACE.bucket, Key: file, Body: bytes });
  }
});

test('the files have the values that are easy to change', () => {
  expect(keys).toHaveLength(11);
  for (const file of keys) {
    const rows = before.pyarrow.filter((row) => row.file === file && isKept(row));
    const all = (column: string) => rows.map((row) => row[column]);
    expect(rows).toHaveLength(3 * ROWS_FOR_EACH_PERSON);
    expect(all('score')).toEqual(expect.arrayContaining(['0', String(-(2n ** 63n)), String(0x7ff8n << 48n), null]));
    expect(all('big')).toEqual(expect.arrayContaining([String(-(2n ** 63n)), String(2n ** 63n - 1n), null]));
    expect(all('time_ns')).toContain(file.includes('iceberg') ? '1700000000123457' : '1700000000123456789');
    expect(rows[0]!.schema).toMatch(/int96|trino-(?!iceberg)/.test(file) ? /int96 .*time_ns/ : /int64 .*time_ns/);
  }
});

test('we find the identifiers that pyarrow reads', () => {
  expect(found).toEqual(before.pyarrow.map((row) => [row.file, row.customer_id, row.customer_number]));
});

test('pyarrow reads every other row, the schema and the metadata as before', async () => {
  expect(await readWithPyarrow(PLACE)).toEqual(before.pyarrow.filter(isKept));
});

test('Trino reads every other row as before', async () => {
  expect(before.trino).toHaveLength(keys.length * PEOPLE.length * ROWS_FOR_EACH_PERSON);
  expect(await readWithTrino(PLACE)).toEqual(before.trino.filter(isKept));
});

test('the new statistics make Trino skip no row', async () => {
  const expected = before.filtered.map((rows) => rows.filter(isKept));
  for (const rows of expected) expect(rows).not.toEqual([]);
  expect(await readFiltered()).toEqual(expected);
});

test('the erased people are in no byte', () => {
  for (const { source, bytes } of rewritten.values()) {
    for (const { text, number } of [BY_TEXT, BY_NUMBER]) {
      const stored = Buffer.from(BigInt64Array.of(number).buffer);
      expect([source.includes(text), source.includes(stored)]).toEqual([true, true]);
      expect([bytes.includes(text), bytes.includes(stored)]).toEqual([false, false]);
    }
  }
});
