import fc from 'fast-check';
import { rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import {
  ERASED,
  fileOf,
  fixture,
  footerOf,
  inHex,
  type RawColumn,
  refusalOf,
  storedRowsOf,
  textColumn,
} from './parquet-files';

interface Kind extends Omit<RawColumn, 'name' | 'data'> {
  readonly value: fc.Arbitrary<unknown>;
  readonly encodings: readonly string[];
}

// As floats, these are both zeros, a signalling NaN and a NaN with a payload.
const bits32 = fc.oneof(fc.integer(), fc.constantFrom(0, -(2 ** 31), 0x7f800001, -1));
const bits64 = fc.oneof(
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  fc.constantFrom(0n, -(2n ** 63n), 0x7ff0000000000001n, -1n),
);
const bytesOf = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });
const ANY = ['PLAIN', 'RLE_DICTIONARY'];
const FLOATS = [...ANY, 'BYTE_STREAM_SPLIT'];
const INTEGERS = [...FLOATS, 'DELTA_BINARY_PACKED'];
const TEXT = [...ANY, 'DELTA_LENGTH_BYTE_ARRAY', 'DELTA_BYTE_ARRAY'];
const NANOS = { field_8: { field_1: true, field_2: { field_3: {} } } };

const KINDS: Kind[] = [
  { type: 'BOOLEAN', value: fc.boolean(), encodings: ['PLAIN', 'RLE'] },
  { type: 'INT32', value: bits32, encodings: INTEGERS },
  { type: 'INT32', converted: 'DATE', value: bits32, encodings: INTEGERS },
  { type: 'INT64', value: bits64, encodings: INTEGERS },
  { type: 'INT64', converted: 'UINT_64', value: bits64, encodings: INTEGERS },
  { type: 'INT64', converted: 'TIMESTAMP_MICROS', value: bits64, encodings: INTEGERS },
  { type: 'INT64', logical: NANOS, value: bits64, encodings: INTEGERS },
  { type: 'INT96', value: bytesOf(12), encodings: ANY },
  { type: 'FLOAT', value: bits32, encodings: FLOATS },
  { type: 'DOUBLE', value: bits64, encodings: FLOATS },
  { type: 'BYTE_ARRAY', converted: 'UTF8', value: fc.uint8Array({ maxLength: 40 }), encodings: TEXT },
  { type: 'BYTE_ARRAY', converted: 'JSON', value: fc.uint8Array(), encodings: TEXT },
  { type: 'FIXED_LEN_BYTE_ARRAY', length: 5, converted: 'DECIMAL', value: bytesOf(5), encodings: FLOATS },
];

const PEOPLE = ['person-ann', 'person-bob', 'person-eve', 'person-zoë'];
const exactly = <Value>(length: number, value: fc.Arbitrary<Value>) =>
  fc.array(value, { minLength: length, maxLength: length });

function columnOf(rows: number) {
  return fc.tuple(fc.constantFrom(...KINDS), fc.boolean()).chain(([{ value, encodings, ...kind }, required]) => {
    const cell = required ? value : fc.option(value);
    const fewValues = exactly(3, cell).chain((few) => exactly(rows, fc.constantFrom(...few)));
    return fc
      .record({ data: fc.oneof(exactly(rows, cell), fewValues), encoding: fc.constantFrom(...encodings) })
      .map((drawn) => ({ ...kind, required, ...drawn }));
  });
}

const cases = fc.integer({ min: 1, max: 80 }).chain((rows) =>
  fc.record({
    ids: exactly(rows, fc.option(fc.constantFrom(...PEOPLE))),
    columns: fc.array(columnOf(rows), { minLength: 1, maxLength: 5 }),
    erased: fc.subarray(PEOPLE, { minLength: 1, maxLength: 3 }),
    options: fc.record({
      codec: fc.constantFrom('UNCOMPRESSED', 'UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI'),
      rowGroupSize: fc.constantFrom(2, 17, 100),
      pageSize: fc.constantFrom(64, 2 ** 20),
    }),
  }),
);

/** Checks that each minimum and maximum is that of its row group's values. */
function expectTrueBounds(file: Uint8Array, columns: readonly RawColumn[]): void {
  const comparable = (value: unknown) => inHex(typeof value === 'string' ? Buffer.from(value) : value) as any;
  let first = 0;
  for (const group of footerOf(file).field_4) {
    const [start, end] = [first, (first += Number(group.field_3))];
    columns.forEach(({ type, data }, index) => {
      const { field_3: nulls, field_5: max, field_6: min } = group.field_1[index].field_3.field_12;
      const values = data.slice(start, end).filter((value) => value !== null);
      expect(Number(nulls)).toBe(end - start - values.length);
      if (!min) return;
      const decoded = [min, max]
        .map((bound) => Buffer.from(bound))
        .map((bound) => {
          if (type === 'BYTE_ARRAY') return inHex(bound);
          return type === 'BOOLEAN' ? bound[0] === 1 : type === 'INT32' ? bound.readInt32LE() : bound.readBigInt64LE();
        });
      const sorted = values.map(comparable).sort((one, other) => (one < other ? -1 : 1));
      expect(decoded).toEqual([sorted[0], sorted.at(-1)]);
    });
  }
}

test('a rewrite keeps every other value bit for bit, and nothing of the erased people', async () => {
  let rewritten = 0;
  const property = fc.asyncProperty(cases, async ({ ids, columns: drawn, erased, options }) => {
    const columns = [textColumn('id', ids), ...drawn.map((column, index) => ({ ...column, name: `c${index}` }))];
    const file = fileOf(columns, options);
    const { bytes, ...counts } = await rewriteWithout(file, ['id'], ([id]) => erased.includes(id!));

    const isKept = (_: unknown, row: number) => !erased.includes(ids[row]!);
    const kept = ids.filter(isKept).length;
    expect(counts).toEqual({ kept, removed: ids.length - kept });
    expect(bytes !== undefined).toBe(kept > 0 && kept < ids.length);
    if (!bytes) return;
    rewritten++;
    const expected = columns.map((column) => ({ ...column, data: column.data.filter(isKept) }));
    const rows = await storedRowsOf(bytes);
    for (const { name, data } of expected) {
      const stored = data.map((value) => inHex(typeof value === 'string' ? Buffer.from(value) : value));
      expect(rows.map((row) => row[name])).toEqual(stored);
    }
    expect(footerOf(bytes).field_2).toEqual(footerOf(file).field_2);
    expect(erased.filter((id) => Buffer.from(bytes).includes(id))).toEqual([]);
    expectTrueBounds(bytes, expected);
  });
  await fc.assert(property, { seed: 20261231, numRuns: 300 });
  expect(rewritten).toBeGreaterThan(200);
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
