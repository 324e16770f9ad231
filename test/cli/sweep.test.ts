import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ServiceError } from '../../lib/testing';
import { callsOf, CHECKPOINT, daysAgo, many, put, remaining, softDelete } from './records';
import { eachWorld, OFFLINE, online, type World } from './world';
import { withClockAhead } from './wrong-clock';

let world: World;
eachWorld((next) => (world = next), { recordsPerBatch: 60, lineBreaks: 'accepted' });

const DELETE = ['sweep', 'sessions', '--delete', '--yes', '--rate=9999'];
const refuse = (name: string, status?: number) => Promise.reject(new ServiceError(name, 'No.', status));

describe('a group with a TTL of 30 days', () => {
  beforeEach(() => world.createGroup('sessions', { ...online(30), ...OFFLINE }));

  test('is only counted by default', async () => {
    await put(world, {
      ...many('old', 150, daysAgo(45)),
      ancient: daysAgo(400),
      kept: daysAgo(29),
      early: daysAgo(-2),
    });
    await put(world, many('young', 60, daysAgo(2)), {});
    const { code, stdout, stderr } = await world.run(['sweep', 'sessions']);
    expect([code, stderr]).toEqual([2, '']);
    expect(stdout.replace(/\d{4}-[\d-]+T[\d:]+Z/g, 'TIME')).toMatchSnapshot();
    expect(await world.json('sweep', 'sessions', '--older-than', '52 weeks')).toMatchObject({
      code: 2,
      scanned: 213,
      old: 1,
    });
    expect(await world.json('sweep', 'sessions', '--older-than', '500d')).toMatchObject({
      code: 2,
      old: 0,
      future: 1,
      complete: true,
    });
    expect(await remaining(world)).toHaveLength(213);
  });

  test('is clean if no record is old or in the future', async () => {
    await put(world, { young: daysAgo(29) });
    expect(await world.json('sweep', 'sessions')).toMatchObject({ code: 0, old: 0, future: 0, complete: true });
  });

  test('has a finding for an event time in 2099, which --delete does not remove', async () => {
    await put(world, { early: Date.parse('2099-01-01') / 1_000 }, {});
    for (const args of [['sweep', 'sessions'], DELETE]) {
      const result = await world.json(...args);
      expect(result).toMatchObject({ code: 2, complete: true, future: 1, old: 0, deleted: 0 });
      expect(result.notes.at(-1)).toMatch(/event time in the future: 1 record/);
    }
  });

  test('has a note for soft-deleted identifiers, and --delete removes the old ones', async () => {
    await softDelete(world, { old: daysAgo(31), recent: daysAgo(29) });
    const counted = await world.json('sweep', 'sessions');
    expect(counted).toMatchObject({ code: 0, scanned: 0, softDeleted: 2 });
    expect(counted.notes.at(-1)).toMatch(/^Soft-deleted: 2 identifiers.*--delete removes/);

    const { code, stdout, stderr } = await world.run(['sweep', 'sessions', '--delete', '--json'], {}, 'sessions\n');
    expect(stderr).toMatch(/hard-delete 0 records and up to 2 soft-deleted identifiers/);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { softDeletedResults: { accepted: 1, refused: 1 } }]);
    expect(await world.json('sweep', 'sessions')).toMatchObject({ softDeleted: 1 });
  });

  test('loses nothing if more records are old than --max-delete allows', async () => {
    await put(world, many('old', 3, daysAgo(31)));
    const refused = await world.json(...DELETE, '--max-delete', '2');
    expect(refused).toMatchObject({ code: 1, complete: false, old: 3, deleted: 0 });
    expect(refused.stderr).toMatch(/found 3 old records to change, but --max-delete is 2.*raise --max-delete.\n$/);
    expect([callsOf(world, 'DeleteRecord'), readdirSync(world.folder)]).toEqual([[], []]);
    expect(await world.json(...DELETE, '--max-delete', ' 3 ')).toMatchObject({ code: 0, deleted: 3 });
  });

  test('is not touched if it is unclear which credentials to use', async () => {
    await put(world, { old: daysAgo(31) });
    const { code, stderr } = await world.run(DELETE, { AWS_PROFILE: 'other' });
    expect([code, stderr, callsOf(world, 'ListRecords')]).toEqual([1, expect.stringMatching(/Pass --profile/), []]);
    expect((await world.run(DELETE)).stderr).toMatch(/^Account 123456789012, region us-east-1/);
  });

  test('says when the limit is below that TTL, and then gives no end to the sweeping', async () => {
    await put(world, { young: daysAgo(1), old: daysAgo(20) });
    const result = await world.json('sweep', 'sessions', '--older-than', '10d');
    expect(result).toMatchObject({ mode: 'count', old: 1, outliving: 1, sweepUntil: null });
    expect(result.notes[0]).toMatch(/default TTL, 30 days, keeps records for longer than this limit of 10 days/);
  });

  test('that is empty is fine', async () => {
    expect(await world.json(...DELETE)).toMatchObject({ code: 0, scanned: 0, deleted: 0 });
    expect((await world.run(['sweep', 'sessions'])).stdout).toMatch(/0 of 0 records/);
  });

  test('loses its old records, whatever their identifiers, and only online', async () => {
    const time = daysAgo(31);
    await put(world, {
      ...many('old', 120, time),
      'a/b?c=d&e #é\n\u2028\u2029\r"': `${time}.123456`,
      young: daysAgo(29.99),
    });
    const result = await world.json(...DELETE);
    expect(result).toMatchObject({
      code: 0,
      complete: true,
      old: 121,
      deleted: 121,
      spared: 0,
      failed: 0,
      outliving: 1,
    });
    expect(result.notes.join(' ')).toMatch(/overrides a longer TTL.*offline store remains.*Sweep regularly until/);
    expect(await remaining(world)).toEqual(['young']);
    expect(
      new Set(
        callsOf(world, 'DeleteRecord').map((call) => `${call.DeletionMode} ${call.TargetStores} ${call.EventTime}`),
      ),
    ).toEqual(new Set([`HardDelete OnlineStore ${time}.001`, `HardDelete OnlineStore ${time}.124`]));
    expect(existsSync(join(world.folder, CHECKPOINT))).toBe(false);
  });

  test('is listed to its end before anything is deleted', async () => {
    await put(world, many('old', 110, daysAgo(31)));
    await world.json(...DELETE);
    const operations = world.calls.map(({ operation }) => operation);
    expect(operations.lastIndexOf('ListRecords')).toBeLessThan(operations.indexOf('DeleteRecord'));
  });

  test('keeps a record that is rewritten meanwhile, unless it is still old', async () => {
    await put(world, { fresh: daysAgo(60), backfilled: daysAgo(60), plain: daysAgo(60) });
    let rewriting: Promise<void> | undefined;
    world.intercept = ({ operation }) =>
      operation === 'DeleteRecord' && (rewriting ??= put(world, { fresh: daysAgo(0), backfilled: daysAgo(40) }));
    expect(await world.json(...DELETE)).toMatchObject({ code: 0, deleted: 2, spared: 1, failed: 0 });
    expect(await remaining(world)).toEqual(['fresh']);
  });

  test('is swept by a service that compares whole seconds', async () => {
    await put(world, { old: daysAgo(60) });
    world.intercept = ({ input }) => String(input.EventTime).includes('.') && refuse('ValidationError');
    expect(await world.json(...DELETE)).toMatchObject({ code: 0, deleted: 1 });
    expect(await remaining(world)).toEqual([]);
  });

  test('reports a refused deletion as failed, never as spared', async () => {
    await put(world, { stuck: daysAgo(60), old: daysAgo(60) });
    world.intercept = ({ input }) => input.RecordIdentifierValueAsString === 'stuck' && refuse('ValidationError');
    const result = await world.json(...DELETE);
    expect(result).toMatchObject({ code: 1, deleted: 1, spared: 0, failed: 1, failures: [{ id: 'stuck' }] });
    expect(result.stderr).toMatch(/^error: 1 record could not be read or deleted/m);
  });

  test('is an error if every deletion fails', async () => {
    await put(world, many('old', 60, daysAgo(60)));
    world.intercept = ({ operation }) => operation === 'DeleteRecord' && refuse('Unheard');
    expect(await world.json(...DELETE)).toMatchObject({
      code: 1,
      failed: 60,
      stderr: expect.stringMatching(/60 records could not be read or deleted/),
    });
  });

  test('gives one error, and leaves no file, if it may not be read', async () => {
    await put(world, { old: daysAgo(60) });
    world.intercept = ({ operation }) => operation === 'BatchGetRecord' && refuse('AccessForbidden', 403);
    expect(await world.run(DELETE)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^Account .*\nerror: Access was denied to sagemaker:BatchGetRecord.*\n$/),
    });
    expect(existsSync(join(world.folder, CHECKPOINT))).toBe(false);
  });

  test("is judged by AWS's time on a machine whose clock is a year ahead", async () => {
    await put(world, { young: daysAgo(1), old: daysAgo(31) });
    await withClockAhead(365, () => world.run(DELETE));
    expect(await remaining(world)).toEqual(['young']);
  });

  test.each([
    ['sessions\n', 0, []],
    [' sessions \r\n', 0, []],
    ['y\n', 2, ['old']],
    ['', 2, ['old']],
  ])('on a terminal, the answer %j exits with %d', async (answer, exit, left) => {
    await put(world, { old: daysAgo(31) });
    const { code, stderr } = await world.run(['sweep', 'sessions', '--delete'], {}, answer);
    expect(stderr).toMatch(/offline store remains.*hard-delete 1 record.*Type the group's name/s);
    expect([code, await remaining(world)]).toEqual([exit, left]);
    expect(existsSync(join(world.folder, CHECKPOINT))).toBe(false);
  });

  test.each([
    [['--delete'], /no terminal. Add --yes/],
    [['--yes'], /Add --delete/],
    [['--older-than', '6m', '--delete', '--yes'], /minutes or months/],
    [['--rate', '0'], /whole number/],
    [['--max-delete', '5'], /--max-delete has no effect on a count/],
    [['--delete', '--yes', '--max-delete', '1,000'], /whole number, such as/],
    [['--delete', '--yes', '--max-delete', '-1'], /whole number, such as/],
    [['--delete', '--yes', '--checkpoint', '.'], /is not a file/],
    [['--delete', '--yes', '--checkpoint', 'no/such/folder'], /can't be written/],
  ])('is not touched with %j', async (args, said) => {
    expect(await world.run(['sweep', 'sessions', ...args])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(said),
    });
    expect(callsOf(world, 'ListRecords')).toEqual([]);
  });
});

test('a String event time is deleted with the next millisecond', async () => {
  const FeatureDefinitions = ['id', 'at'].map((FeatureName) => ({ FeatureName, FeatureType: 'String' }));
  await world.createGroup('sessions', { FeatureDefinitions });
  await put(world, { a: '2020-01-02T03:04:05Z', b: '2020-01-02T03:04:05.999999999Z' }, {});
  expect(await world.json(...DELETE, '--older-than', '30d')).toMatchObject({ deleted: 2 });
  expect(
    callsOf(world, 'DeleteRecord')
      .map(({ EventTime }) => EventTime)
      .sort(),
  ).toEqual(['2020-01-02T03:04:05.001Z', '2020-01-02T03:04:06Z']);
});

test('a page is no longer than one second of reads', async () => {
  const ThroughputConfig = {
    ThroughputMode: 'Provisioned',
    ProvisionedReadCapacityUnits: 20,
    ProvisionedWriteCapacityUnits: 20,
  };
  await world.createGroup('sessions', { ...online(30), ThroughputConfig });
  await world.json('sweep', 'sessions');
  await world.json('sweep', 'sessions', '--rate', '50/s');
  expect(callsOf(world, 'ListRecords').map(({ MaxResults }) => MaxResults)).toEqual([10, 50]);
});

test.each([
  [{}, /no default TTL.*--older-than 30d/],
  [{ ...OFFLINE, OnlineStoreConfig: undefined }, /no online store/],
])('a group made with %j is refused', async (request, said) => {
  await world.createGroup('sessions', request);
  expect(await world.run(['sweep', 'sessions'])).toMatchObject({ code: 1, stderr: expect.stringMatching(said) });
});
