import { TableEraser } from '../../lib/operations/erase/table';
import { Erasure } from '../../lib/operations/erase/work';
import { N, S } from '../support/fake-table';
import { awsError } from '../support/in-process';
import { tableScene } from './table-scene';

// What a table's settings mean for an erasure.

const ANN = { a: { user: S('ann') } };
const reads = (ReadCapacityUnits: number) => ({ ProvisionedThroughput: { ReadCapacityUnits } });

test('a table that is missing is not a pass', async () => {
  const { table, erase } = tableScene();
  table.description = undefined;
  expect(await erase()).toMatchObject({ isClean: false, rules: ['table-missing'] });
});

test.each([
  ['UPDATING', { erased: 1, isClean: true }],
  ['ARCHIVED', { erased: 0, rules: ['table-not-active'], text: expect.stringContaining('ARCHIVED') }],
])('a table that is %s', async (status, result) => {
  const { table, erase } = tableScene(ANN);
  table.description.TableStatus = status;
  expect(await erase()).toMatchObject(result);
});

test('a table that was created again has another identity', async () => {
  const { table, erase } = tableScene();
  const first = (await erase()).progress.inspection.identity;
  table.description.TableId = 'second';
  expect((await erase()).progress.inspection.identity).not.toBe(first);
});

test("an index's key is a known attribute, even if no item has it", async () => {
  const { erase, addIndex } = tableScene({ a: { payer: S('bob') } });
  addIndex('user');
  expect(await erase({}, ['user', 'payer'])).toMatchObject({ isClean: true });
});

test.each([
  ['S', S('007'), { erased: 1, rules: [] }],
  ['N', N(7), { erased: 0, rules: ['erasure-number-spelling'] }],
])('007 and an index of the type %s', async (type, user, result) => {
  const { eraseAll, addIndex } = tableScene({ a: { user } });
  addIndex('user', type);
  expect(await eraseAll([['007']])).toMatchObject(result);
});

describe('half of a provisioned capacity stays free', () => {
  async function secondsOfDeletions(ReadCapacityUnits: number, WriteCapacityUnits: number) {
    const { table, erase } = tableScene();
    table.fill(60, () => ({ user: S('ann') })).itemKilobytes = 2;
    table.description.ProvisionedThroughput = { ReadCapacityUnits, WriteCapacityUnits };
    expect(await erase({ stepMs: 5_000, workers: 1 })).toMatchObject({ found: 60, erased: 60 });
    const times = table.callsOf('DeleteItem').map(({ at }) => at);
    return (times.at(-1)! - times[0]!) / 1_000;
  }

  test('of writes, in short and repeated steps', async () => {
    expect(await secondsOfDeletions(100, 4)).toBeCloseTo(60, -1);
  });

  test('of reads, since each deleted item is read twice', async () => {
    expect(await secondsOfDeletions(8, 100)).toBeCloseTo(60, -1);
  });

  test.each([
    ['the table', 100, 400, 2],
    ['the index that is queried', 400, 100, 2],
    ['neither, and the workers', 400, 400, 3],
  ])('so %s can limit the number of parts', async (_, ofTable, ofIndex, parts) => {
    const { table, erase, addIndex } = tableScene();
    Object.assign(table.description, reads(ofTable));
    addIndex('other', 'S', reads(2));
    addIndex('user', 'S', reads(ofIndex));
    expect((await erase({ workers: 3 })).progress.phases[0].parts).toHaveLength(parts);
  });
});

describe('the copies that are out of reach', () => {
  test('are none for a plain table', async () => {
    expect((await tableScene().erase()).progress.inspection.copies).toEqual([]);
  });

  test('include point-in-time recovery and the stream', async () => {
    const { table, erase } = tableScene();
    table.recovery = { PointInTimeRecoveryStatus: 'ENABLED', RecoveryPeriodInDays: 14 };
    table.description.StreamSpecification = { StreamEnabled: true };
    expect((await erase()).progress.inspection.copies).toEqual([
      expect.stringContaining('14 days'),
      expect.stringContaining('stream'),
    ]);
  });

  test('include the recovery of each replica, which has a setting of its own', async () => {
    const { table, erase } = tableScene();
    table.description.Replicas = [{ RegionName: 'eu-west-1' }];
    expect((await erase()).progress.inspection.copies).toEqual([expect.stringMatching(/eu-west-1.*35 days/)]);
  });

  test('are not read in a recheck, which gives the same identity', async () => {
    const { table, erase } = tableScene();
    const eraser = new TableEraser(table.client, 'carts', ['user']);
    const { identity } = await new Erasure(eraser, {} as any).recheck({ clock: table.clock });
    expect(table.calls.map(({ operation }) => operation)).toEqual(['DescribeTable']);
    expect(identity).toBe((await erase()).progress.inspection.identity);
  });

  test('include a recovery whose setting cannot be read', async () => {
    const { table, erase } = tableScene();
    table.before = (operation) =>
      operation === 'DescribeContinuousBackups' && Promise.reject(awsError('AccessDeniedException'));
    expect((await erase()).progress.inspection.copies).toEqual([expect.stringContaining('was not read')]);
  });
});
