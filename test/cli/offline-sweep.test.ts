import { glueKey, glueScene, icebergScene, ROOT, URI } from '../operations/offline-scene';
import { Account } from '../support/account';
import { runCommand } from '../support/command';
import { failed } from '../support/fake-athena';
import { awsError } from '../support/in-process';

const OLD = [glueKey('2026-01-01T00'), glueKey('2027-02-13T09')];
const YOUNG = glueKey('2027-02-13T10');
const LIMIT = ['--older-than', '30d'];

afterEach(() => jest.restoreAllMocks());

/** Points the command's clients and its clock at `scene`. */
function connect<Scene extends ReturnType<typeof glueScene>>(scene: Scene) {
  const { clients, s3, athena, clock } = scene;
  const account = Object.assign(new Account(clock), { s3, athena, intercept: jest.fn() });
  account.services.sagemaker = (operation, input) =>
    operation === 'ListTags' ? clients.sagemaker.listTags(input) : clients.sagemaker.describeFeatureGroup(input);
  const sweep = (args: string[], typed?: string) => runCommand(clock, [account], ['sweep', 'g', ...args], { typed });
  return {
    ...scene,
    account,
    sweep,
    offline: (args: string[] = [], typed?: string) => sweep(['--offline', ...LIMIT, ...args], typed),
  };
}

function glue() {
  const scene = connect(glueScene());
  for (const key of [...OLD, YOUNG]) scene.bucket.put(key);
  return scene;
}

function iceberg() {
  const scene = connect(icebergScene());
  scene.append('2026-01-01T00:00:00Z', '2027-03-01T00:00:00Z');
  return scene;
}

describe('the Glue format', () => {
  test('it counts by default, and old history is a finding', async () => {
    const { offline, bucket } = glue();
    const { code, stdout, stderr } = await offline();
    expect([code, stderr, bucket.keys().length]).toEqual([2, '', 3]);
    expect(stdout).toMatchSnapshot();
    expect((await offline(['--older-than', '500d'])).code).toBe(0);
  });

  test('--delete --yes --json deletes, and says what is left', async () => {
    const { offline, bucket } = glue();
    const { code, stdout, stderr } = await offline(['--delete', '--yes', '--json']);
    expect([code, bucket.keys()]).toEqual([0, [YOUNG]]);
    expect(stderr).toContain('Account 123456789012');
    expect(JSON.parse(stdout)).toEqual({
      formatVersion: 1,
      complete: true,
      mode: 'delete',
      store: 'offline',
      name: 'g',
      arn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/g',
      format: 'Glue',
      location: URI,
      olderThan: { text: '30 days', seconds: 2_592_000 },
      cutoff: '2027-02-13T10:00:00Z',
      old: 2,
      deleted: 2,
      remaining: 0,
      oldestEventTime: '2027-02-13T10:00:00Z',
      ages: expect.any(Array),
      findings: [],
      notes: [],
    });
  });

  test.each([
    ['g\n', 0, 1],
    ['yes\n', 2, 3],
    ['', 2, 3],
  ])('typing %j exits with %i, and leaves %i objects', async (typed, code, left) => {
    const { offline, bucket } = glue();
    const outcome = await offline(['--delete'], typed);
    expect(outcome.stderr).toContain('About to delete 2 objects');
    expect([outcome.code, bucket.keys().length]).toEqual([code, left]);
  });

  test.each([
    [{ TtlDuration: { Unit: 'Days', Value: 365 } }, 'has a TTL of 365 days'],
    [{}, 'has no TTL'],
    [{ TtlDuration: { Unit: 'Days', Value: 30 } }, undefined],
    [{ EnableOnlineStore: false }, undefined],
  ])('with the online store %j, the question and the result say that it %s', async (online, words) => {
    const { offline, group } = glue();
    group.OnlineStoreConfig = { EnableOnlineStore: true, ...online };
    const { code, stdout, stderr } = await offline(['--delete'], 'g\n');
    const said = [stderr, stdout].map((text) => /The online store (.*), so.*lose their only history/.exec(text)?.[1]);
    expect([code, ...said]).toEqual([0, words, words]);
  });

  test('--max-delete deletes nothing if more is old', async () => {
    const { offline, bucket } = glue();
    const { code, stderr } = await offline(['--delete', '--yes', '--max-delete', '1']);
    expect([code, bucket.keys().length]).toEqual([1, 3]);
    expect(stderr).toContain('found 2 objects to change, but --max-delete is 1');
    expect((await offline(['--delete', '--yes', '--max-delete', '2'])).code).toBe(0);
  });

  test('a refusal and an unknown path are findings, each with its fix', async () => {
    const { offline, s3, bucket } = glue();
    bucket.put(`${ROOT}export.csv`);
    s3.refusalOf = (key) => (key === OLD[0] ? 'AccessDenied' : undefined);
    const { code, stdout } = await offline(['--delete', '--yes', '--json']);
    expect(code).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({
      deleted: 1,
      remaining: 1,
      findings: ['offline-past-limit', 'offline-delete-refused', 'offline-unknown-layout'].map((rule) => ({
        rule,
        fix: expect.any(String),
      })),
    });
  });

  test('an error while deleting gives what was done, and one while counting gives no result', async () => {
    const { offline, s3, bucket } = glue();
    s3.beforeCall = (operation) => {
      if (operation === 'DeleteObjects' && bucket.keys().length < 3) throw awsError('ExpiredToken');
    };
    const deleting = await offline(['--delete', '--yes', '--json']);
    expect([deleting.code, JSON.parse(deleting.stdout).complete]).toEqual([1, false]);
    expect(deleting.stderr).toContain('Run the same command again');

    s3.beforeCall = (_operation, { Prefix }) => Prefix === ROOT && Promise.reject(awsError('AccessDenied', 403));
    expect(await offline()).toMatchObject({ code: 1, stdout: '' });
  });
});

describe('Iceberg', () => {
  test('a count starts no statement and creates no workgroup', async () => {
    const { offline, athena } = iceberg();
    expect((await offline()).code).toBe(2);
    expect([athena.statements, athena.workGroups.has('feature-ttl')]).toEqual([[], false]);
  });

  test('--delete says what it changes, hides the rows, and removes the bytes when it is run again', async () => {
    const { offline, athena, clock, holds, table, append } = iceberg();
    const first = await offline(['--delete'], 'g\n');
    expect(first.stderr).toMatch(
      /before 2027-02-13T00:00:00Z from ml.g_1700000000.*\n.*delete_file_threshold to 1.*5 days/,
    );
    expect([first.code, table.rows.length, holds('value of 2026')]).toEqual([2, 1, true]);
    expect(athena.workGroups.get('feature-ttl')).toMatchObject({ EnforceWorkGroupConfiguration: false });

    append('2027-03-15T00:00:00Z');
    const [, after] = /again after (\S+),/.exec(first.stdout)!;
    clock.advance(Date.parse(after) - clock.now());
    expect(await offline(['--delete', '--yes'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Gone from S3: 2 objects'),
    });
    expect(holds('value of 2026')).toBe(false);
  });

  test('--work-group uses the settings of that workgroup, and never creates it', async () => {
    const { offline, athena } = iceberg();
    const args = ['--delete', '--yes', '--work-group', 'team'];
    expect(await offline(args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no Athena workgroup "team"'),
    });
    athena.workGroups.set('team', { ResultConfiguration: {} });
    await offline(args);
    expect(athena.queries[0].input).toMatchObject({ WorkGroup: 'team', ResultConfiguration: undefined });
  });

  test("a workgroup with no result location gives Athena's reason, once", async () => {
    const { offline, athena } = iceberg();
    athena.workGroups.set('primary', {});
    const { code, stdout } = await offline(['--delete', '--yes', '--work-group', 'primary']);
    expect([code, stdout.match(/InvalidRequestException.*/g)]).toEqual([
      1,
      ['InvalidRequestException: No output location. [offline-statement-failed]'],
    ]);
  });

  test('a failed statement is an error that gives the query', async () => {
    const { offline, athena } = iceberg();
    athena.statusOf = (sql) => (sql.startsWith('DELETE') ? failed('ICEBERG_BAD_DATA: secret') : undefined);
    const { code, stdout } = await offline(['--delete', '--yes']);
    expect(code).toBe(1);
    expect(stdout).toContain('--query-execution-id query-1');
  });

  test('Ctrl-C stops the statement in progress', async () => {
    const { offline, athena } = iceberg();
    const listeners = jest.spyOn(process, 'on');
    athena.beforeCall = (operation) => {
      if (operation === 'GetQueryExecution')
        (listeners.mock.calls.find(([name]) => name === 'SIGINT')![1] as () => void)();
    };
    expect(await offline(['--delete', '--yes'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('interrupted'),
    });
    expect(athena.queries.map(({ status }) => status)).toEqual([{ State: 'CANCELLED' }]);
  });
});

test.each([
  [['--offline'], 'needs the age limit'],
  [['--offline', ...LIMIT, '--rate', '5'], '--rate is for the online store'],
  [['--offline', ...LIMIT, '--delete', '--yes', '--checkpoint', 'a'], 'needs no --checkpoint'],
  [['--offline', ...LIMIT, '--yes'], '--yes has no effect on a count'],
  [['--offline', ...LIMIT, '--work-group', 'a'], '--work-group has no effect on a count'],
  [['--offline', ...LIMIT, '--delete'], 'there is no terminal'],
  [[...LIMIT, '--delete', '--yes', '--work-group', 'a'], '--work-group is for --offline'],
])('%j is refused before any call', async (args, message) => {
  const { sweep, account } = glue();
  expect(await sweep(args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  expect(account.intercept).not.toHaveBeenCalled();
});

test('a group with no offline store, or no known folder, is an error', async () => {
  const { offline, group } = glue();
  delete group.OfflineStoreConfig.S3StorageConfig;
  expect(await offline()).toMatchObject({ code: 1, stderr: expect.stringContaining('ResolvedOutputS3Uri') });
  delete group.OfflineStoreConfig;
  expect(await offline()).toMatchObject({ code: 1, stderr: expect.stringContaining('g has no offline store') });
});
