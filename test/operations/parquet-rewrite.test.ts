import { rewriteWithout } from '../../lib/stores/offline/parquet/rewrite';
import { parquetOf, rowsOf } from '../support/parquet';

test.each(['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI'] as const)('removes rows with %s', async (codec) => {
  const rows = ['ann', 'bob', 'eve'].map((id, n) => ({ Id: id, n: BigInt(n), x: n ? -0 : null, b: n > 1 }));
  const { bytes, ...counts } = await rewriteWithout(parquetOf(rows, { codec }), ['id'], ([id]) => id === 'bob');
  expect(counts).toEqual({ removed: 1, kept: 2 });
  expect(await rowsOf(bytes!)).toEqual([rows[0], rows[2]]);
});
