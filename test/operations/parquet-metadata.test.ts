import { parseFooter } from '../../lib/stores/offline/parquet/footer';
import { loadLibraries } from '../../lib/stores/offline/parquet/libraries';
import { MAX_METADATA_SEARCH_BYTES } from '../../lib/stores/offline/parquet/limits';
import { CopiedMetadata } from '../../lib/stores/offline/parquet/metadata';
import { rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import { parquetOf } from '../support/parquet';
import { editFooter, ERASED, footerOf, refusalOf, without } from './parquet-files';

const ROWS = ['ann', ERASED].map((id) => ({ id, n: 1n }));

describe('key-value metadata', () => {
  const pandas = (fields: object) => ({ pandas: JSON.stringify(fields) });
  const range = { kind: 'range', start: 0, stop: 3, step: 1 };
  const outcomeOf = (erased: string, metadata: Record<string, string>) => {
    const rows = [erased, 'ann', 'bob'].map((id) => ({
      id,
      source: 'web-shop-eu',
      note: `note of ${id.length}${id[0]}`,
    }));
    return refusalOf(without(parquetOf(rows, { metadata }), erased));
  };

  test.each<[string, string, Record<string, string>]>([
    ['the identifier', '42', { last_id: '[41,42]' }],
    ['the identifier as a key', 'zoë', { 'zoë.rows': '1' }],
    ['a long identifier in a standard key', ERASED, pandas({ attributes: { owner: ERASED } })],
    ["a long identifier in Arrow's schema", ERASED, { 'ARROW:schema': btoa(`x${ERASED}`) }],
    ['another value of the erased row', '42', { sample: 'note of 24' }],
    ['a RangeIndex with a name', '42', pandas({ index_columns: [{ ...range, name: 'order' }] })],
    ['such an index among others', '42', pandas({ index_columns: ['id', { ...range, name: 'order' }] })],
    ['ordered categories', '42', pandas({ columns: [{}, { metadata: { ordered: true } }] })],
    ['an identifier of 8 characters inside another word', '12345678', { job: 'x12345678' }],
    ['the identifier as the last of two values', '42', { a: '4', 42: 'b' }],
    ["pandas' key with no JSON", '42', { pandas: '{' }],
  ])('is refused if it has %s', async (_, erased, metadata) => {
    expect(await outcomeOf(erased, metadata)).toBe('metadata');
  });

  test.each<[string, string, Record<string, string>]>([
    ['a short identifier inside another word', '42', { job: '1420' }],
    ['one word of a short identifier', 'a-42', { job: 'a-420' }],
    ['a short identifier in a standard key', '3', { 'org.apache.spark.version': '3.5.1' }],
    ['a value that kept rows have too', '42', { source: 'web-shop-eu' }],
    ['a RangeIndex with no name', '3', pandas({ index_columns: [{ ...range, name: null }, 'id'], columns: [{}] })],
  ])('is copied if it has %s', async (_, erased, metadata) => {
    expect(await outcomeOf(erased, metadata)).toBe('accepted');
  });

  test('is refused for the first of several erased people, and not for an empty or missing identifier', async () => {
    const outcomeFor = (...erased: (string | null)[]) => {
      const file = parquetOf(
        [...erased, 'kept'].map((id) => ({ id })),
        { metadata: { last: '42' } },
      );
      return refusalOf(rewriteWithout(file, ['id'], ([id]) => id !== 'kept'));
    };
    expect([await outcomeFor('42', '43'), await outcomeFor('', null)]).toEqual(['metadata', 'accepted']);
  });

  test.each([
    [
      'each is in a kept row',
      [
        { a: 'shared-1', b: 'another value' },
        { a: 'third value', b: 'shared-2' },
      ],
      'accepted',
    ],
    ['only one is', [{ a: 'shared-1', b: 'shared-3' }], 'metadata'],
  ])('with two erased values of 8 characters, if %s', async (_, kept, outcome) => {
    const rows = [{ id: ERASED, a: 'shared-1', b: 'shared-2' }, ...kept.map((row) => ({ id: 'ann', ...row }))];
    const file = parquetOf(rows, { metadata: { sources: 'shared-1 shared-2 shared-3' } });
    expect(await refusalOf(without(file))).toBe(outcome);
  });

  describe('is too large if it would be searched too often', () => {
    const SIZE = 2 ** 20;
    const SEARCHES = MAX_METADATA_SEARCH_BYTES / SIZE;
    /** It starts with what is looked for, so that each search ends at once. */
    async function metadata() {
      const file = parquetOf(ROWS, { metadata: { '12345678': 'x'.repeat(SIZE - 9) } });
      return new CopiedMetadata(parseFooter(await loadLibraries(), file));
    }

    test('for identifiers', async () => {
      const copied = await metadata();
      for (let search = 0; search < SEARCHES; search++) copied.noteErasedSubjects(['1']);
      copied.checkCanBeCopied();
      copied.noteErasedSubjects(['1']);
      expect(() => copied.checkCanBeCopied()).toThrow('too large');
    });

    test('for other values', async () => {
      const copied = await metadata();
      for (let search = 0; search < SEARCHES; search++) copied.noteErasedValue(Buffer.from('12345678'));
      expect(() => copied.noteErasedValue(Buffer.from('12345678'))).toThrow('too large');
    });
  });

  test('is copied as bytes, with a key that has no value', async () => {
    const entries = [{ field_1: Uint8Array.of(255), field_2: Uint8Array.of(254) }, { field_1: Uint8Array.of(97) }];
    const file = editFooter(parquetOf(ROWS), (footer) => (footer.field_5 = entries));
    expect(footerOf(await without(file)).field_5).toEqual(entries);
  });

  test('of a chunk is refused', async () => {
    const file = editFooter(parquetOf(ROWS, { rowGroupSize: 1 }), (footer) => {
      footer.field_4[0].field_1[1].field_3.field_8 = [{ field_1: 'sum', field_2: '6' }];
    });
    expect(await refusalOf(without(file))).toBe('metadata');
  });
});
