import { MAX_BYTES } from '../../lib/stores/offline/iceberg-metadata';
import { DAY_MS, ROOT, URI } from '../operations/offline-scene';
import { failed } from '../support/fake-athena';
import { REAL_FILES } from '../support/fake-iceberg-avro';
import { parquetOf } from '../support/parquet';
import { lastOf } from '../support/steps';
import { icebergFilesScene } from './scene';

const ID = "o'brien@example.com\n\\N";

test('queries stop showing the person at once, and it is clean only when the files have left S3', async () => {
  const { append, erase, visible, holds, clock } = icebergFilesScene();
  append('2027-01-31', 'ann', 'bob');
  append('2027-03-01', 'ann', 'ann');
  append('2027-03-02', 'cyd');

  const first = await erase(['ann']);
  expect(first).toMatchObject({ found: 3, erased: 0, left: 3, isClean: false, rules: ['erasure-needs-vacuum'] });
  expect([visible(), holds('value of ann'), first.vacuumAt]).toEqual([
    ['bob', 'cyd'],
    true,
    Date.parse('2027-03-20T11:00Z'),
  ]);

  append('2027-03-15', 'dee');
  clock.advance(4 * DAY_MS);
  expect(await erase(['ann'])).toMatchObject({ left: 3, isClean: false });
  clock.advance(2 * DAY_MS);
  expect(await erase(['ann'])).toMatchObject({ found: 3, erased: 3, left: 0, isClean: true, rules: [] });
  expect([visible(), holds('ann')]).toEqual([['bob', 'cyd', 'dee'], false]);
});

test('no statement has an identifier, and the table of identifiers has only those that were found, and goes', async () => {
  const { append, erase, athena, visible, s3, bucket } = icebergFilesScene({ versioning: 'Enabled' });
  append('2027-01-31', ID, 'bob');
  append('2027-03-01', ID);
  await erase([ID, 'never-here']);

  const subquery = 'to_hex(to_utf8(CAST("user_id" AS varchar))) IN (SELECT identifier FROM "IDENTIFIERS")';
  expect(athena.statements.map((sql) => sql.replace(/feature_ttl_identifiers_\w{16}/, 'IDENTIFIERS'))).toEqual([
    "ALTER TABLE `g_1700000000` SET TBLPROPERTIES ('optimize_rewrite_delete_file_threshold'='1')",
    `DELETE FROM "g_1700000000" WHERE "eventtime" >= '2027-03-01' AND "eventtime" < '2027-04-01' AND ${subquery}`,
    `DELETE FROM "g_1700000000" WHERE "eventtime" >= '2027-01-01' AND "eventtime" < '2027-02-01' AND ${subquery}`,
    'OPTIMIZE `g_1700000000` REWRITE DATA USING BIN_PACK',
    'VACUUM `g_1700000000`',
  ]);
  const written = s3.calls.filter(({ operation }) => operation === 'PutObject').map(({ input }) => input.Body);
  expect(written).toEqual([`${Buffer.from(ID).toString('hex').toUpperCase()}\n`]);
  expect([visible(), [...athena.textTables], bucket.keys().filter((key) => key.includes('identifiers'))]).toEqual([
    ['bob'],
    [],
    [],
  ]);
});

test("the identifiers are written under the group's key", async () => {
  const { append, erase, s3, group } = icebergFilesScene();
  group.OfflineStoreConfig.S3StorageConfig.KmsKeyId = 'arn:key';
  append('2027-03-01', 'ann');
  await erase(['ann']);
  expect(s3.calls.find(({ operation }) => operation === 'PutObject')!.input).toMatchObject({
    ServerSideEncryption: 'aws:kms',
    SSEKMSKeyId: 'arn:key',
  });
});

test.each([
  ['a count', ['ann'], { erases: false }],
  ['an erasure of someone who is not there', ['eve'], {}],
])('%s sends no statement, and writes nothing', async (_, identifiers, options) => {
  const { append, erase, athena, changes } = icebergFilesScene();
  append('2027-03-01', 'ann');
  await erase(identifiers, options);
  expect([athena.statements, changes()]).toEqual([[], []]);
});

describe('a manifest that still names the person', () => {
  test.each<[string, string, (string | bigint)[]]>([
    ['as the smallest value', 'String', ['ann', 'bob']],
    ['as the largest value', 'String', ['zoe', 'bob']],
    ['as a number', 'Integral', [-9007199254740993n, 5n]],
    ['cut to 16 characters', 'String', ['ann.long.name@example.com', 'bob']],
    ['cut and raised', 'String', ['zoe.long.name@example.com', 'bob']],
  ])('%s is not a pass, until a write has replaced it', async (_, type, [person, other]) => {
    const { append, erase, clock } = icebergFilesScene({}, type);
    const eraseAfter = (days: number) => (clock.advance(days * DAY_MS), erase([String(person)]));
    append('2027-03-01', person!, other!);
    await eraseAfter(0);
    expect(await eraseAfter(6)).toMatchObject({
      left: 0,
      isClean: false,
      text: expect.stringContaining('1 metadata file'),
    });
    append('2027-03-21', other!);
    expect(await eraseAfter(6)).toMatchObject({ isClean: true });
  });

  test('is not assumed from a start that other identifiers share', async () => {
    const { append, erase, table } = icebergFilesScene();
    const customer = (number: number) => `customer-00000000000${number}`;
    for (const number of [1, 2, 3, 4, 5]) append('2027-03-01', customer(number));
    table.optimize();
    expect(await erase([customer(9)])).toMatchObject({ isClean: true, wasAbsent: true });
  });

  test('is not assumed from a longer identifier that starts with a short bound', async () => {
    const { bucket, erase } = icebergFilesScene();
    const entry: any = { uri: `${URI}data/gone`, rows: [{ id: 'ann' }], isDeleted: true };
    bucket.put(`${ROOT}metadata/9-m0.avro`, REAL_FILES.manifest([entry]));
    const isClean = async (identifier: string) => (await erase([identifier], { erases: false })).isClean;
    expect([await isClean('anna'), await isClean('ann')]).toEqual([true, false]);
  });

  test.each([
    ['unreadable', 11, 'not a manifest'],
    ['too large', MAX_BYTES + 1, 'too large'],
  ])('cannot be ruled out if it is %s', async (_, size, text) => {
    const { bucket, erase } = icebergFilesScene();
    bucket.put(`${ROOT}metadata/9-m0.avro`, 'other bytes').body = Buffer.alloc(size);
    expect(await erase(['ann'])).toMatchObject({ rules: ['erasure-not-read'], text: expect.stringContaining(text) });
  });

  test.each([
    ['a file in use has the same start', 'customer-0000000-2', true],
    ['the files in use start otherwise', 'another-customer-2', false],
  ])('by the start of a file that has gone, if %s', async (_, other, isClean) => {
    const { bucket, erase } = icebergFilesScene();
    const entry = (id: string, isDeleted: boolean) => ({ uri: `${URI}data/${id}`, rows: [{ id }], isDeleted }) as any;
    const manifest = REAL_FILES.manifest([entry('customer-0000000-1', true), entry(other, false)]);
    bucket.put(`${ROOT}metadata/9-m0.avro`, manifest);
    expect((await erase(['customer-0000000-1'], { erases: false })).isClean).toBe(isClean);
    expect((await erase(['customer-0000000-1'], { erases: false }, ['Friend'])).isClean).toBe(true);
  });
});

test('files that VACUUM leaves as noncurrent versions are not a pass', async () => {
  const { append, erase, clock } = icebergFilesScene({ versioning: 'Enabled' });
  append('2027-03-01', 'abe', 'ann', 'bob');
  await erase(['ann']);
  clock.advance(6 * DAY_MS);
  expect(await erase(['ann'])).toMatchObject({
    erased: 0,
    left: 1,
    rules: ['erasure-needs-vacuum', 'offline-versions-kept'],
  });
});

test('a table that Athena may not work on gets no statement, and says why', async () => {
  const { append, erase, table, athena, changes } = icebergFilesScene();
  append('2027-03-01', 'ann');
  table.glueOverrides = { IsRegisteredWithLakeFormation: true };
  expect(await erase(['ann'])).toMatchObject({ left: 1, rules: ['erasure-left', 'offline-table-unsupported'] });
  expect([athena.statements, changes()]).toEqual([[], []]);
});

test('a failed DELETE is reported without its message, and the identifiers go', async () => {
  const { append, erase, athena } = icebergFilesScene();
  append('2027-03-01', 'ann');
  athena.statusOf = (sql) => (sql.startsWith('DELETE') ? failed('GENERIC_INTERNAL_ERROR: at ann') : undefined);
  const result = await erase(['ann']);
  expect(result).toMatchObject({ rules: ['erasure-left', 'offline-statement-failed'], vacuumAt: undefined });
  expect([/\bann\b/.test(result.text), athena.textTables.size]).toEqual([false, 0]);
});

test('a table of identifiers that a killed run left is found, and removed', async () => {
  const { erase, athena, bucket, holds } = icebergFilesScene();
  const name = 'feature_ttl_identifiers_0123456789abcdef';
  bucket.put(`${ROOT}athena-results/identifiers/${name}/identifiers.txt`, '616E6E\n');
  const other = bucket.put(`${ROOT}athena-results/identifiers/g_1700000000/notes.txt`, 'x');
  athena.textTables.set(`ml.${name}`, 'somewhere');
  expect(await erase(['ann'], { erases: false })).toMatchObject({ isClean: false });
  expect(await erase(['ann'])).toMatchObject({ isClean: true });
  expect([holds('616E6E'), athena.textTables.size, athena.tables.size, bucket.current(other.key)]).toEqual([
    false,
    0,
    1,
    other,
  ]);
});

test('a file with no date in its path gets a DELETE for all months', async () => {
  const { bucket, append, erase, athena } = icebergFilesScene();
  append('2027-03-01', 'bob');
  bucket.put(`${ROOT}data/moved.parquet`, parquetOf([{ user_id: 'ann' }]));
  await erase(['ann']);
  expect(athena.statements[1]).toMatch(/^DELETE FROM "g_1700000000" WHERE to_hex/);
});

test('the months go newest first, and each feature has a table of its own, in the Hive format for text', async () => {
  const { append, erase, athena, clients } = icebergFilesScene();
  for (const month of ['02', '03', '01']) append(`2027-${month}-01`, 'ann');
  const send = jest.spyOn(clients.glue, 'send');
  await erase(['ann'], {}, ['user_id', 'Friend']);
  const tables = send.mock.calls.flatMap(([{ input }]: any[]) => input.TableInput ?? []);
  expect([tables.length, new Set(tables.map(({ Name }) => Name)).size]).toEqual([2, 2]);
  expect(athena.statements.slice(1, 4).map((sql) => /'(.{7})/.exec(sql)![1])).toEqual([
    '2027-03',
    '2027-02',
    '2027-01',
  ]);
  expect(tables[0]).toMatchObject({
    TableType: 'EXTERNAL_TABLE',
    Parameters: { EXTERNAL: 'TRUE' },
    StorageDescriptor: {
      Columns: [{ Name: 'identifier', Type: 'string' }],
      InputFormat: expect.stringMatching(/\.TextInputFormat$/),
      OutputFormat: expect.stringMatching(/\.HiveIgnoreKeyTextOutputFormat$/),
      SerdeInfo: { SerializationLibrary: expect.stringMatching(/\.LazySimpleSerDe$/) },
    },
  });
});

test.each([
  ['bob', ['ann', 'bob']],
  ['eve', ['ann']],
])('a request for the friend %s deletes no record of that name, and the tables hold %j', async (friend, tables) => {
  const { append, eraseAll, bucket, visible, changes } = icebergFilesScene();
  const attributesOf = [['user_id'], ['Friend']];
  append('2027-03-01', 'ann', 'bob', 'eve');
  bucket.put(`${ROOT}data/friends.parquet`, parquetOf([{ user_id: 'cyd', friend: 'bob' }]));
  await eraseAll([['ann'], [friend]], { attributesOf }, attributesOf.flat());
  const written = changes().flatMap(({ input }) => (input.Body ? [String(Buffer.from(input.Body, 'hex'))] : []));
  expect([written, visible()]).toEqual([tables, ['bob', 'eve']]);
});

test('the identifiers stay while statements are left, over several steps, and are written once', async () => {
  const { append, erase, athena, visible, changes } = icebergFilesScene();
  append('2027-03-01', 'ann', 'bob');
  athena.statementMs = 5_000;
  await erase(['ann'], { stepMs: 2_000 });
  expect([visible(), changes().filter(({ operation }) => operation === 'PutObject').length]).toEqual([['bob'], 1]);
});

test('a run that ends early cancels its statement, and removes the identifiers', async () => {
  const { append, erase, athena, visible, bucket, clock } = icebergFilesScene();
  append('2027-03-01', 'ann');
  athena.statementMs = 5_000;
  const afterStep = () => athena.statements.some((sql) => sql.startsWith('DELETE'));
  const { progress, work } = await erase(['ann'], { stepMs: 2_000, afterStep });
  await work.cancel(progress.phases[0].parts[0]);
  expect(athena.textTables.size).toBe(1);
  await work.cancel(progress.phases[1].parts[0]);
  clock.advance(DAY_MS);
  athena.catchUp();
  expect([visible(), athena.textTables.size, bucket.keys().filter((key) => key.includes('identifiers'))]).toEqual([
    ['ann'],
    0,
    [],
  ]);
});

test('no statement starts if a hold was placed while its table was read', async () => {
  const { athena, clock, append, erase } = icebergFilesScene();
  append('2027-03-01', 'ann');
  const { progress, work } = await erase(['ann'], { stopAt: 'erase' });
  const context = { clock, deadline: Infinity, checkAgain: () => Promise.reject(new Error('Held.')) };
  const [part] = progress.phases[1].parts;
  await expect(lastOf(work.step(part, progress, context), part)).rejects.toThrow('Held.');
  expect(athena.statements).toEqual([]);
});
