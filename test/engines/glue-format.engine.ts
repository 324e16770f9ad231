import { Glue } from '@aws-sdk/client-glue';
import { mapConcurrently } from '../../lib/engine/concurrency';
import { OfflineRetention } from '../../lib/operations/retention/offline/work';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { glueKey, jobAt, NOW, ROOT, STORES } from '../operations/offline-scene';
import { runWork } from '../support/steps';
import { describing, filesOnDisk, pathsThatHold, s3 } from './servers';

const MARKER = 'old-marker@example.com';
// The limit of 30 days falls at 10:30 on 13 February.
const OLD = glueKey('2027-02-13T09');
const YOUNG = glueKey('2027-02-13T10');

function run(bucket: string) {
  const store = new OfflineRetention({ sagemaker: describing(bucket, ROOT), s3, glue: new Glue() }, 'g');
  return runWork(store, jobAt(Date.parse(NOW)), SYSTEM_CLOCK);
}

async function versionsIn(Bucket: string): Promise<string[]> {
  const { Versions = [], DeleteMarkers = [] } = await s3.listObjectVersions({ Bucket, Prefix: ROOT });
  return [...Versions, ...DeleteMarkers].map(({ Key }) => Key!).sort();
}

test('in a bucket with versioning, every old version leaves the disk, and nothing else changes', async () => {
  const Bucket = 'versioned';
  const put = (Key: string, Body = MARKER) => s3.putObject({ Bucket, Key, Body });
  await s3.createBucket({ Bucket });
  await put(OLD);
  await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
  // Three versions of each key, so that the first page of 1,000 ends inside a key.
  const many = Array.from({ length: 1_200 }, (_, index) => glueKey(`2026-06-0${1 + (index % 4)}T00`, `${index % 400}`));
  await mapConcurrently([...many, OLD, glueKey('2025-12-31T23', 'a b+é&<.parquet')], 8, (key) => put(key));
  await s3.deleteObject({ Bucket, Key: OLD });

  const stray = `${ROOT}data/year=2020/month=1/day=1/hour=0/rows`;
  for (const key of [YOUNG, YOUNG, stray]) await put(key, 'kept');
  const neighbors = ['g-v2-1700000000/', 'g-1600000000/'].map((folder) => STORES + folder);
  for (const root of neighbors) await put(glueKey('2020-01-01T00', 'rows', root));
  const neighborFiles = neighbors.map((root) => filesOnDisk(Bucket, root));
  expect(pathsThatHold(MARKER, Bucket, ROOT)).toHaveLength(402);

  const { rules, figures } = await run(Bucket);
  expect(rules).toEqual(['offline-earlier-history', 'offline-unknown-layout']);
  expect(figures).toMatchObject({ counts: { pastLimit: 1_203 }, deleted: 1_203, backlog: 0 });
  expect(pathsThatHold(MARKER, Bucket, ROOT)).toEqual([]);
  expect(await versionsIn(Bucket)).toEqual([stray, YOUNG, YOUNG]);
  expect(neighbors.map((root) => filesOnDisk(Bucket, root))).toEqual(neighborFiles);
});

test('in a bucket without versioning, the old hours leave the disk', async () => {
  const Bucket = 'plain';
  await s3.createBucket({ Bucket });
  await s3.putObject({ Bucket, Key: OLD, Body: MARKER });
  await s3.putObject({ Bucket, Key: YOUNG, Body: 'kept' });

  expect(await run(Bucket)).toMatchObject({
    findings: [],
    figures: { deleted: 1, oldestEventTime: '2027-02-13T10:00:00Z' },
  });
  expect(pathsThatHold(MARKER, Bucket, ROOT)).toEqual([]);
  expect(await versionsIn(Bucket)).toEqual([YOUNG]);
});

test('a legal hold is a finding, and the rest of the same call is deleted', async () => {
  const Bucket = 'locked';
  await s3.createBucket({ Bucket, ObjectLockEnabledForBucket: true });
  const { VersionId } = await s3.putObject({ Bucket, Key: OLD, Body: MARKER });
  await s3.putObjectLegalHold({ Bucket, Key: OLD, VersionId, LegalHold: { Status: 'ON' } });
  await s3.putObject({ Bucket, Key: OLD.replace('rows', 'other'), Body: MARKER });

  const { findings, figures } = await run(Bucket);
  expect(findings).toContainEqual({ rule: 'offline-object-lock', level: 'problem', details: { count: 1 } });
  expect(figures).toMatchObject({ deleted: 1, backlog: 1 });
  expect(await versionsIn(Bucket)).toEqual([OLD]);
});

test('a redacted file stays while the version that it replaced is locked', async () => {
  const Bucket = 'redacted';
  await s3.createBucket({ Bucket, ObjectLockEnabledForBucket: true });
  const { VersionId } = await s3.putObject({ Bucket, Key: OLD, Body: MARKER });
  const hold = (Status: 'ON' | 'OFF') => s3.putObjectLegalHold({ Bucket, Key: OLD, VersionId, LegalHold: { Status } });
  await hold('ON');
  await s3.putObject({ Bucket, Key: OLD, Body: 'redacted' });

  expect((await run(Bucket)).rules).toContain('offline-object-lock');
  expect(await (await s3.getObject({ Bucket, Key: OLD })).Body?.transformToString()).toBe('redacted');
  await hold('OFF');
  expect(await run(Bucket)).toMatchObject({ findings: [], figures: { deleted: 2 } });
  expect(await versionsIn(Bucket)).toEqual([]);
});
