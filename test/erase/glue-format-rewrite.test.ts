import { eraseFromFile } from '../../lib/operations/erase/offline/rewrite-file';
import { People } from '../../lib/operations/erase/people';
import { parquetOf } from '../support/parquet';

/** One file with `bytes`. In each round, the search counts the next of `counts` as the person's rows. */
async function erase(bytes: Buffer, counts: number[]) {
  const objects = { readCurrent: async () => ({ bytes }), deleteCurrent: jest.fn() };
  const version = { key: 'file', isCurrent: true, size: bytes.length };
  const reader: any = {
    objects,
    columns: ['user_id'],
    people: new People([{ attributes: ['user_id'], identifiers: ['ann'] }]),
    versionsOf: async () => [version],
    holdersAmong: async () => counts.splice(0, 1).map((rows) => ({ version, matches: { rows: { 0: rows } } })),
  };
  const take = jest.fn();
  await eraseFromFile(reader, 'file', { allowance: { take } } as any);
  return { deletions: objects.deleteCurrent.mock.calls.length, taken: take.mock.calls.flat() };
}

test.each([
  ['ann', 1],
  ['bob', 0],
])(
  'a file in which the search saw Ann, and whose only row is that of %s, gets %i deletions',
  async (user_id, count) => {
    expect((await erase(parquetOf([{ user_id }]), [1])).deletions).toBe(count);
  },
);

test('the rows of a file count towards the maximum once, and so do those that it gains between rounds', async () => {
  expect((await erase(parquetOf([{ user_id: 'ann' }]), [2, 2, 1, 5])).taken).toEqual([2, 3]);
});
