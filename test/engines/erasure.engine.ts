import { SageMaker } from '@aws-sdk/client-sagemaker';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { runErasure } from '../erase/scene';
import { ROOT } from '../operations/offline-scene';
import { answeredBy } from '../support/in-process';
import { AthenaOnTrino } from './athena-on-trino';
import {
  download,
  INTEGER_COLUMN,
  readWithPyarrow,
  readWithTrino,
  ROWS_FOR_EACH_PERSON,
  TEXT_COLUMN,
  writeWithPyarrow,
  writeWithTrino,
  type EngineRow,
} from './parquet-engines';
import { filesOnDisk, pathsThatHold, s3, trino } from './servers';

function erase(bucket: string, column: string, identifiers: string[], table?: { athena: AthenaOnTrino; name: string }) {
  const DataCatalogConfig = { Catalog: 'AwsDataCatalog', Database: 'erasure', TableName: table?.name };
  const sagemaker = answeredBy(new SageMaker(), () => ({
    ...{ FeatureGroupName: 'g', EventTimeFeatureName: 'EventTime', RecordIdentifierFeatureName: TEXT_COLUMN },
    FeatureDefinitions: [
      { FeatureName: TEXT_COLUMN, FeatureType: 'String' },
      { FeatureName: INTEGER_COLUMN, FeatureType: 'Integral' },
    ],
    OfflineStoreConfig: {
      S3StorageConfig: { ResolvedOutputS3Uri: `s3://${bucket}/${ROOT}data` },
      ...(table && { TableFormat: 'Iceberg', DataCatalogConfig }),
    },
  }));
  const spec = { store: 'offline' as const, name: 'g', attributes: [column] };
  const workGroup = table && { client: table.athena.client, name: 'ours' };
  return runErasure({ sagemaker, s3, ...(table && { glue: table.athena.glue }) }, spec, SYSTEM_CLOCK, [identifiers], {
    workGroup,
  });
}

test("after an erasure beside a writer, the people are in no byte on disk, and both engines read the others' rows as before", async () => {
  const bucket = 'erasure-glue';
  const folder = (day: string) => ({ bucket, folder: `${ROOT}data/year=2027/month=01/day=${day}/hour=00/` });
  const [byText, byNumber] = [
    { text: 'zz-erased@example.com', number: 2n ** 63n - 2n },
    { text: 'aa-erased@example.com', number: 2n ** 53n + 1n },
  ];
  const others = [
    { text: 'ann', number: 2n ** 53n },
    { text: 'zz-erased@example.co', number: -7n },
  ];
  await s3.createBucket({ Bucket: bucket });
  await s3.putBucketVersioning({ Bucket: bucket, VersioningConfiguration: { Status: 'Enabled' } });
  const people = [others[0]!, byText, byNumber, others[1]!];
  const keys = [...(await writeWithPyarrow(folder('01'), people)), ...(await writeWithTrino(folder('01'), people))];
  const [clean] = await writeWithPyarrow(folder('02'), others);
  const originals = await Promise.all(keys.map((key) => download(bucket, key)));
  // One file has a noncurrent version, and another is only under a delete marker.
  await s3.putObject({
    Bucket: bucket,
    Key: keys[0],
    Body: originals[0],
    Tagging: 'team=ml%20%2B%20ai',
    Metadata: { job: '7' },
  });
  await s3.putObject({ Bucket: bucket, Key: `${keys[1]}.copy`, Body: originals[1] });
  await s3.deleteObject({ Bucket: bucket, Key: `${keys[1]}.copy` });
  const before = [await readWithPyarrow(folder('01')), await readWithTrino(folder('01'))];
  // Compression hides an identifier from a search, so each original is also looked for as a whole.
  const isOnDisk = (original: Buffer) =>
    [...filesOnDisk(bucket, '').values()].some((bytes) => bytes.includes(original));
  expect([originals.every(isOnDisk), pathsThatHold(byText.text, bucket, '').length > 0]).toEqual([true, true]);

  const Body = await download(bucket, clean!);
  const written: string[] = [];
  let isErasing = true;
  const writer = (async () => {
    for (; isErasing && written.length < 100; await SYSTEM_CLOCK.sleep(20)) {
      written.push(`${folder('01').folder}written-${written.length}.parquet`);
      await s3.putObject({ Bucket: bucket, Key: written.at(-1), Body });
    }
  })();
  const results = [
    await erase(bucket, TEXT_COLUMN, [byText.text]),
    await erase(bucket, INTEGER_COLUMN, [String(byNumber.number)]),
  ];
  isErasing = false;
  await writer;

  expect(results.map(({ found, erased, isClean }) => [found / ROWS_FOR_EACH_PERSON, erased - found, isClean])).toEqual([
    [keys.length + 2, 0, true],
    [keys.length, 0, true],
  ]);
  expect([
    keys.filter((_, index) => isOnDisk(originals[index]!)),
    [byText, byNumber].flatMap(({ text }) => pathsThatHold(text, bucket, '')),
  ]).toEqual([[], []]);
  const isKept = ({ customer_id }: EngineRow) => others.some(({ text }) => text === customer_id);
  const after = [await readWithPyarrow(folder('01')), await readWithTrino(folder('01'))];
  expect(after.map((rows) => rows.filter(({ file }) => keys.includes(file)))).toEqual(
    before.map((rows) => rows.filter(isKept)),
  );
  expect([written.length > 1, new Set(after[0]!.map(({ file }) => file)).size]).toEqual([
    true,
    keys.length + written.length,
  ]);
  const first = { Bucket: bucket, Key: keys[0] };
  expect([(await s3.getObjectTagging(first)).TagSet, (await s3.headObject(first)).Metadata]).toEqual([
    [{ Key: 'team', Value: 'ml + ai' }],
    { job: '7' },
  ]);
});

test("an Iceberg table loses the people by a table of identifiers, and is clean once Trino's files and manifests have", async () => {
  const [bucket, name, athena] = ['erasure-iceberg', 'g_1700000000', new AthenaOnTrino()];
  const person = "zoë.o'erased@example.com";
  await s3.createBucket({ Bucket: bucket });
  await trino('CREATE SCHEMA erasure');
  const sql = (text: string) => trino(text, 'erasure');
  await sql(
    `CREATE TABLE ${name} (${TEXT_COLUMN} varchar, ${INTEGER_COLUMN} bigint, EventTime varchar) ` +
      `WITH (partitioning = ARRAY['truncate(eventtime, 10)'], location = 's3://${bucket}/${ROOT.slice(0, -1)}')`,
  );
  const insert = (day: string, ...rows: [string, number][]) =>
    sql(
      `INSERT INTO ${name} VALUES ${rows.map(([id, number]) => `('${id.replaceAll("'", "''")}', ${number}, '${day}T10:00:00Z')`)}`,
    );
  await insert('2027-01-31', [person, 1], ['ann', 2]);
  await insert('2027-02-01', [person, 1], ['by-number', -42], ['bob', 42]);
  const eraseBoth = async () => [
    await erase(bucket, TEXT_COLUMN, [person], { athena, name }),
    await erase(bucket, INTEGER_COLUMN, ['-42'], { athena, name }),
  ];

  const first = await eraseBoth();
  expect(first.map(({ rules }) => rules)).toEqual([['erasure-needs-vacuum'], ['erasure-needs-vacuum']]);
  // -42 is the smallest number in its file, so Trino's manifests have it.
  expect(first[1]!.text).toMatch(/\d metadata files?/);
  expect((await sql(`SELECT ${TEXT_COLUMN} FROM ${name}`)).flat().sort()).toEqual(['ann', 'bob']);
  expect(pathsThatHold(person, bucket, ROOT)).not.toEqual([]);

  await insert('2027-02-02', ['cyd', 3]);
  athena.expiresBefore = Date.now();
  expect((await eraseBoth()).map(({ isClean, text }) => [isClean, text])).toEqual([
    [true, ''],
    [true, ''],
  ]);
  const hex = Buffer.from(person).toString('hex').toUpperCase();
  expect([person, 'by-number', hex].flatMap((text) => pathsThatHold(text, bucket, ''))).toEqual([]);
  expect(athena.queries.filter((query) => /erased|-42/.test(query.sql) || query.sql.includes(hex))).toEqual([]);
  expect((await sql(`SELECT ${TEXT_COLUMN} FROM ${name}`)).flat().sort()).toEqual(['ann', 'bob', 'cyd']);
});
