import { leftGlueScene, leftIcebergScene } from '../operations/left-scene';
import { DAY_MS, glueKey, ROOT, STORES, URI } from '../operations/offline-scene';
import type { AwsCall } from '../support/account';
import { runCommand } from '../support/command';
import { FakeIcebergTable } from '../support/fake-iceberg';

const OLD = [glueKey('2026-01-01T00'), glueKey('2027-02-13T09')];
const YOUNG = glueKey('2027-02-13T10');
const OFFLINE = ['--offline', '--older-than', '30d'];
const DELETE = ['--delete', '--yes'];
const [OLD_TIME, YOUNG_TIME] = ['2027-02-12T23:59:59Z', '2027-02-13T00:00:00Z'];

function connect<Scene extends ReturnType<typeof leftGlueScene>>(scene: Scene) {
  const run = (args: string[], typed?: string) =>
    runCommand(scene.clock, [scene.account], ['sweep', ...args], { typed });
  const sweep = (args: string[] = [], typed?: string) => run([URI, ...OFFLINE, ...args], typed);
  const json = async (args: string[] = []) => {
    const { code, stdout, stderr } = await sweep([...args, '--json']);
    const result = JSON.parse(stdout);
    return { ...result, code, stderr, rules: result.findings.map(({ level, rule }: any) => `${level} ${rule}`) };
  };
  /** Does `change` once, just before the first call that `matches`. */
  const before = (matches: (call: AwsCall) => boolean, change: () => unknown) => {
    scene.account.intercept = (call) => {
      if (!matches(call)) return;
      scene.account.intercept = undefined;
      change();
    };
  };
  return { ...scene, run, sweep, json, before };
}

function glue() {
  const scene = connect(leftGlueScene({ versioning: 'Enabled' }));
  for (const key of [...OLD, YOUNG]) scene.bucket.put(key);
  return scene;
}

function iceberg(...times: string[]) {
  const scene = connect(leftIcebergScene({ versioning: 'Enabled' }));
  scene.append(...times);
  const keysIn = (folder: string) => scene.bucket.keys().filter((key) => key.startsWith(ROOT + folder));
  return { ...scene, keysIn };
}

/** Only the count and the deletion list the hours of a day. */
const isCounting = ({ input }: AwsCall) => String(input.Prefix).endsWith('day=13/');

describe('the Glue format', () => {
  test('it counts by default, and gives the command that deletes', async () => {
    const { sweep, bucket } = glue();
    const { code, stdout } = await sweep();
    expect([code, bucket.keys().length]).toEqual([2, 3]);
    expect(stdout).toContain('The deleted group g, offline store in the Glue format');
    expect(stdout).toContain(`feature-ttl sweep ${URI} --offline --older-than 30d --delete`);
    expect(stdout).not.toContain('waiting period');
  });

  test('--delete removes every old version in this folder only, and young history is no failure', async () => {
    const { json, bucket } = glue();
    const other = glueKey('2020-01-01T00', undefined, `${STORES}g-17000000001/`);
    for (const key of [OLD[0], other]) bucket.put(key);
    expect(await json(DELETE)).toMatchObject({
      ...{ code: 0, complete: true, name: 'g', arn: null, format: 'Glue', location: URI },
      ...{ old: 3, deleted: 3, remaining: 0, rules: ['note offline-history-left'] },
      stderr: expect.stringContaining('Account 123456789012, region us-east-1'),
    });
    expect(bucket.keys()).toEqual([YOUNG, other]);
  });

  test.each([
    ['notes.txt', 'Glue', 2],
    ['0.metadata.json', 'Iceberg', 0],
  ])('with metadata/%s it is in the %s format, and loses %i objects', async (file, format, deleted) => {
    const { json, bucket } = glue();
    bucket.put(`${ROOT}metadata/${file}`);
    expect(await json(DELETE)).toMatchObject({ code: 2, format, deleted });
  });

  test('a folder that the sweep has emptied has no finding', async () => {
    const { json, bucket, clock } = glue();
    clock.advance(DAY_MS);
    expect(await json(DELETE)).toMatchObject({ code: 0, deleted: 3, rules: [] });
    expect(bucket.keys()).toEqual([]);
  });

  test.each([
    [['--delete'], 'g\n', 0, 1],
    [['--delete'], `${URI}\n`, 2, 3],
    [[...DELETE, '--max-delete', '1'], undefined, 1, 3],
    [[...DELETE, '--max-delete', '2'], undefined, 0, 1],
  ])('%j and typing %j exits with %i, and leaves %i objects', async (args, typed, code, left) => {
    const { sweep, bucket } = glue();
    expect([(await sweep(args, typed)).code, bucket.keys().length]).toEqual([code, left]);
  });
});

describe('the argument', () => {
  test.each([
    URI.slice(0, -1),
    `${URI}data`,
    `${URI}data/`,
    `  ${URI} \n`,
    URI.replace('s3', 'S3'),
    URI.replace('s3', 's3a'),
  ])('%j is the folder', async (typed) => {
    const { stdout } = await glue().run([typed, ...OFFLINE, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ location: URI, old: 2 });
  });

  test.each([
    ...[
      's3://',
      's3://bucket',
      `s3://bucket/${STORES}`,
      `s3://bucket/${STORES}g/`,
      `s3://bucket/${STORES}*-1700000000/`,
      's3://bucket/g-1700000000/',
      `s3:/bucket/${ROOT}`,
      `${URI}data/year=2026/`,
      `${URI}metadata/`,
      `${URI}..`,
      `${URI} ${URI}`,
    ].map((uri): [string[], string] => [
      [uri, ...OFFLINE],
      'is not the folder of one feature group. Pass s3://BUCKET/',
    ]),
    [[URI], 'Add --offline and the age limit'],
    [[URI, '--offline'], 'needs the age limit'],
    [[URI, ...OFFLINE, '--region', 'eu-west-1'], 'The folder is from us-east-1, but --region is eu-west-1'],
    [[URI, ...OFFLINE, ...DELETE, '--work-group', 'a'], 'Leave out --work-group'],
  ])('%j is refused before any call', async (args, message) => {
    const { run, account } = glue();
    account.intercept = jest.fn();
    expect(await run(args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
    expect(account.intercept).not.toHaveBeenCalled();
  });

  test('a mistyped folder is an error, and not a pass', async () => {
    const outcome = await glue().run([URI.replace('g-17', 'g-18'), ...OFFLINE]);
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('There is nothing in') });
  });

  test('the group is looked for in the region of the path', async () => {
    const { run, account, bucket, addGroup } = glue();
    const root = ROOT.replace('us-east-1', 'eu-west-1');
    Object.assign(account, { region: 'eu-west-1' });
    bucket.put(glueKey('2020-01-01T00', undefined, root));
    addGroup('g', `s3://bucket/${root}`);
    expect((await run([`s3://bucket/${root}`, ...OFFLINE, ...DELETE])).stderr).toContain('which still exists');
  });
});

describe('the guards', () => {
  type Scene = ReturnType<typeof glue>;
  test.each<[string, (scene: Scene) => unknown, string]>([
    ['a live group', ({ addGroup }) => addGroup('g'), 'the group g, which still exists'],
    ['a name in another case', ({ addGroup }) => addGroup('G'), 'the group G, which still exists'],
    ['another name of the bucket', ({ addGroup }) => addGroup('g', URI.replace('bucket', 'a-s3alias')), 'still exists'],
    ['a namesake with no known folder', ({ addGroup }) => addGroup('g', null), 'may belong to the group g'],
    ['a denied description', ({ account }) => account.denied.add('DescribeFeatureGroup'), 'DescribeFeatureGroup'],
    ['a denied list', ({ account }) => account.denied.add('ListFeatureGroups'), 'sagemaker:ListFeatureGroups'],
  ])('%s refuses, also if it appears during the count', async (_, change, message) => {
    const [atStart, later] = [glue(), glue()];
    change(atStart);
    expect(await atStart.sweep(DELETE)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
    later.before(isCounting, () => change(later));
    expect(await later.json(DELETE)).toMatchObject({ code: 1, complete: false, old: 2, deleted: 0 });
    expect([atStart, later].map(({ bucket }) => bucket.keys().length)).toEqual([3, 3]);
  });

  test('a live group that the list does not show yet refuses', async () => {
    const { sweep, account, addGroup, bucket } = glue();
    addGroup('g');
    account.intercept = (call) =>
      call.operation === 'ListFeatureGroups' && call.answerWith(() => ({ FeatureGroupSummaries: [] }));
    expect([(await sweep(DELETE)).code, bucket.keys().length]).toEqual([1, 3]);
  });

  test("another account's folder is refused", async () => {
    const { run, bucket } = glue();
    const root = ROOT.replace('123456789012', '999999999999');
    bucket.put(glueKey('2020-01-01T00', undefined, root));
    const { code, stderr } = await run([`s3://bucket/${root}`, ...OFFLINE, ...DELETE]);
    expect([code, bucket.keys().length]).toEqual([1, 4]);
    expect(stderr).toContain('from the account 999999999999, but the credentials are for 123456789012');
  });

  test('a newer group with the same name is no obstacle', async () => {
    const { json, addGroup, groups } = glue();
    addGroup('g', URI.replace('g-17', 'g-18'));
    groups.push({ FeatureGroupName: 'G', OnlineStoreConfig: { EnableOnlineStore: true } });
    expect(await json(DELETE)).toMatchObject({ code: 0, deleted: 2 });
  });
});

describe('Iceberg', () => {
  test('when all is old, the metadata goes too, and counts toward the maximum and the question', async () => {
    const { sweep, json, bucket, athena } = iceberg(OLD_TIME);
    bucket.put(`${ROOT}athena-results/1.metadata`);
    const total = bucket.keys().flatMap((key) => bucket.versionsOf(key)).length;
    expect((await sweep([...DELETE, '--max-delete', `${total - 1}`])).stderr).toContain(`found ${total} objects`);
    expect(await json()).toMatchObject({
      code: 2,
      format: 'Iceberg',
      old: 1,
      metadata: { found: total - 1, deleted: 0 },
    });

    const { code, stdout, stderr } = await sweep(['--delete'], 'g\n');
    expect(stderr).toContain(`About to delete ${total} objects`);
    expect(stdout).toContain(`Gone from S3: 1 object, and ${total - 1} objects of metadata.`);
    expect([code, bucket.keys(), athena.statements]).toEqual([0, [], []]);
  });

  test('young days keep their files and the metadata, and old values in a manifest are never a pass', async () => {
    const { sweep, json, keysIn, holds, clock } = iceberg(OLD_TIME, YOUNG_TIME);
    const metadata = keysIn('metadata/');
    const first = await sweep(['--delete'], 'g\n');
    expect(first.stderr).toMatch(/About to delete 1 object.*\n.*can no longer be read as an Iceberg table/);
    expect([first.code, keysIn('metadata/')]).toEqual([2, metadata]);
    expect(keysIn('data/')).toEqual([expect.stringContaining('=2027-02-13/')]);
    expect(await json()).toMatchObject({
      code: 2,
      old: 0,
      rules: ['note offline-history-left', 'problem offline-left-manifests'],
    });

    clock.advance(DAY_MS);
    expect(await json(DELETE)).toMatchObject({ code: 0, deleted: 1, rules: [] });
    expect(holds('value of')).toBe(false);
  });

  test('a young folder passes only if every manifest is known to be young', async () => {
    const { json, bucket, keysIn } = iceberg(YOUNG_TIME, '2027-03-01T00:00:00Z');
    expect(await json(DELETE)).toMatchObject({ code: 0, deleted: 0, metadata: { deleted: 0 } });
    const unchecked = { code: 2, rules: expect.arrayContaining(['not-checked offline-left-manifests']) };

    const { id } = bucket.put(`${ROOT}metadata/vacuumed-m0.avro`);
    bucket.delete(`${ROOT}metadata/vacuumed-m0.avro`);
    expect(await json()).toMatchObject(unchecked);
    bucket.delete(`${ROOT}metadata/vacuumed-m0.avro`, id);
    expect((await json()).code).toBe(0);
    for (const key of keysIn('metadata/snap-')) bucket.put(key, 'damaged');
    expect(await json()).toMatchObject(unchecked);
  });

  test('manifests with no data file are a finding until they are deleted', async () => {
    const { json, bucket, keysIn } = iceberg(OLD_TIME);
    for (const key of keysIn('data/')) bucket.delete(key, bucket.current(key)!.id);
    expect((await json()).rules).toContain('problem offline-left-manifests');
    expect([(await json(DELETE)).code, bucket.keys()]).toEqual([0, []]);
  });

  test.each([{ Parameters: {} }, { StorageDescriptor: {} }])(
    'a table with %j stops every deletion',
    async (overrides) => {
      const { json, register, table, athena, bucket, clock } = iceberg(OLD_TIME);
      const other = new FakeIcebergTable(clock, bucket, URI.replace('g-17', 'g-18'), 'EventTime');
      athena.tables.set('a.other', other).set('mine.other', other);
      table.glueOverrides = overrides;
      register('mine.renamed');
      const keys = bucket.keys();
      const result = await json(DELETE);
      expect([result.code, result.complete, bucket.keys()]).toEqual([2, true, keys]);
      expect(result.findings.at(-1)).toMatchObject({
        rule: 'offline-left-table',
        details: { tables: ['mine.renamed'] },
      });
      athena.tables.delete('mine.renamed');
      expect((await json(DELETE)).code).toBe(0);
    },
  );

  test('a table that is registered after the count stops the deletion', async () => {
    const { json, register, account, keysIn } = iceberg(OLD_TIME);
    account.intercept = (call) =>
      call.operation === 'GetDatabases' && call.answerWith((carryOut) => carryOut().finally(register));
    expect(await json(DELETE)).toMatchObject({ code: 1, stderr: expect.stringContaining('in use by ml.g_1700000000') });
    expect(keysIn('data/')).toHaveLength(1);
  });

  test('a catalog that cannot be read stops the deletion, and a count does not need it', async () => {
    const { json, sweep, account, keysIn } = iceberg(OLD_TIME);
    account.denied.add('GetDatabases');
    expect((await json()).rules).toEqual(['note offline-history-left', 'problem offline-past-limit']);
    expect(await json(DELETE)).toMatchObject({
      code: 2,
      rules: expect.arrayContaining(['not-checked offline-left-table']),
    });
    account.denied.clear();
    account.intercept = (call) => call.operation === 'GetDatabases' && call.answerWith(() => ({}));
    expect(await sweep(DELETE)).toMatchObject({ code: 1, stderr: expect.stringContaining('not from AWS') });
    expect(keysIn('data/')).toHaveLength(1);
  });

  test('a young file that arrives after the count keeps the metadata', async () => {
    const { json, before, bucket, keysIn } = iceberg(OLD_TIME);
    const [metadata, late] = [keysIn('metadata/'), `${ROOT}data/0/EventTime_trunc=2027-03-15/late.parquet`];
    before(
      ({ operation }) => operation === 'DeleteObjects',
      () => bucket.put(late),
    );
    expect(await json(DELETE)).toMatchObject({ code: 2, deleted: 1, metadata: { deleted: 0 } });
    expect(bucket.keys()).toEqual([late, ...metadata]);
  });

  test('metadata that was not counted stays, even if the young files go away', async () => {
    const { json, before, bucket, keysIn } = iceberg(OLD_TIME, YOUNG_TIME);
    const [metadata, young] = [keysIn('metadata/'), keysIn('data/').find((key) => key.includes('02-13'))!];
    before(
      ({ operation }) => operation === 'DeleteObjects',
      () => bucket.delete(young, bucket.current(young)!.id),
    );
    expect([(await json(DELETE)).code, bucket.keys()]).toEqual([2, metadata]);
  });

  test('an error among the metadata gives true counts, and the next run finishes', async () => {
    const { json, before, account, bucket } = iceberg(OLD_TIME);
    bucket.put(`${ROOT}athena-results/1.metadata`);
    before(
      ({ input }) => input.Delete?.Objects[0].Key.startsWith(`${ROOT}metadata/`),
      () => account.denied.add('DeleteObjects'),
    );
    expect(await json(DELETE)).toMatchObject({ code: 1, complete: false, deleted: 1, metadata: { deleted: 1 } });
    account.denied.clear();
    expect([(await json(DELETE)).code, bucket.keys()]).toEqual([0, []]);
  });

  test.each([
    'metadata/notes.txt',
    'backup/a/EventTime_trunc=2020-01-01/1.parquet',
    'data/123456789012/sagemaker/us-east-1/offline-store/h-1700000000/data/a/EventTime_trunc=2020-01-01/1.parquet',
  ])('%s stays, keeps the metadata, and is no pass', async (path) => {
    const { json, bucket, keysIn } = iceberg(OLD_TIME);
    bucket.put(ROOT + path);
    const result = await json([...DELETE, '--max-delete', '1']);
    expect(result).toMatchObject({ code: 2, deleted: 1, metadata: { deleted: 0 } });
    expect([keysIn(path).length, result.rules]).toEqual([
      1,
      expect.arrayContaining(['not-checked offline-unknown-layout']),
    ]);
  });

  test('a new, unknown file in metadata/ stays', async () => {
    const { json, before, bucket } = iceberg(OLD_TIME);
    bucket.put(`${ROOT}athena-results/1.metadata`);
    before(
      ({ input }) => input.Delete?.Objects[0].Key.includes('athena-results/'),
      () => bucket.put(`${ROOT}metadata/notes.txt`),
    );
    expect([(await json(DELETE)).code, bucket.keys()]).toEqual([2, [`${ROOT}metadata/notes.txt`]]);
  });

  test('with partitions by two features, no date is trusted', async () => {
    const { json, bucket, keysIn } = iceberg(YOUNG_TIME);
    bucket.put(`${ROOT}data/0/born_trunc=1990-01-01/1.parquet`);
    expect([(await json(DELETE)).code, keysIn('data/').length]).toEqual([2, 2]);
  });
});
