import { SageMaker } from '@aws-sdk/client-sagemaker';
import { OfflineRetention } from '../../lib/operations/retention/offline/work';
import type { RetentionJob as Job } from '../../lib/operations/retention/job';
import { FakeAthena } from '../support/fake-athena';
import type { BucketOptions } from '../support/fake-bucket';
import { FakeClock } from '../support/fake-clock';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { FakeS3 } from '../support/fake-s3';
import { answeredBy, awsError } from '../support/in-process';
import { runWork, type RunOptions } from '../support/steps';

export const DAY = 86_400;
export const DAY_MS = DAY * 1_000;
export const NOW = '2027-03-15T10:30:00Z';
/** An Iceberg day is old 12 hours after it has ended, so its scene starts after noon. */
export const ICEBERG_NOW = '2027-03-15T12:30:00Z';
export const STORES = 'lake/123456789012/sagemaker/us-east-1/offline-store/';
export const ROOT = `${STORES}g-1700000000/`;
export const URI = `s3://bucket/${ROOT}`;
export const DAILY = { isEnforcing: true, intervalSeconds: DAY, fullScanIntervalSeconds: 7 * DAY };
export const REPORT_ONLY = { enforcedSeconds: undefined, schedule: { ...DAILY, isEnforcing: false } };

/** The name that SageMaker gives a file whose latest event is at the start of `hour`. */
export function fileName(hour: string, random = 'rows'): string {
  return `${hour.replaceAll('-', '')}0000Z_${random}.parquet`;
}

/** The key of a file in the Glue format, for an hour such as `2027-01-31T23`. */
export function glueKey(hour: string, file = fileName(hour), root = ROOT): string {
  const [year, month, day, hh] = hour.split(/[-T]/);
  return `${root}data/year=${year}/month=${month}/day=${day}/hour=${hh}/${file}`;
}

/** A job that deletes by 30 days, once a day. */
export function jobAt(now: number, changes: Partial<Job> = {}): Job {
  const limits = { limitSeconds: 30 * DAY, enforcedSeconds: 30 * DAY };
  return {
    startedAt: now,
    ...limits,
    mayRepair: true,
    scans: true,
    rate: 1_000,
    workers: 8,
    schedule: DAILY,
    ...changes,
  };
}

/** A group named `g` with an offline store in the Glue format. */
export function glueScene(bucketOptions: BucketOptions = {}) {
  const clock = new FakeClock(Date.parse(NOW));
  const s3 = new FakeS3(clock);
  const athena = new FakeAthena(clock);
  athena.workGroups.set('ours', {});
  const group: any = {
    FeatureGroupName: 'g',
    FeatureGroupArn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/g',
    FeatureGroupStatus: 'Created',
    EventTimeFeatureName: 'EventTime',
    OfflineStoreConfig: {
      S3StorageConfig: { S3Uri: 's3://bucket/lake', ResolvedOutputS3Uri: `${URI}data` },
      DataCatalogConfig: { Catalog: 'AwsDataCatalog', Database: 'ML', TableName: 'G_1700000000' },
    },
  };
  const sagemaker = answeredBy(new SageMaker(), (operation, { FeatureGroupName }) => {
    if (operation === 'ListTags') return { Tags: [] };
    if (FeatureGroupName !== group.FeatureGroupName) throw awsError('ResourceNotFound');
    return group;
  });
  const clients = { sagemaker, s3: s3.client, glue: athena.glue };
  const store = new OfflineRetention(clients, 'g', { client: athena.client, name: 'ours' });
  const bucket = s3.createBucket('bucket', bucketOptions);
  return {
    clock,
    s3,
    athena,
    group,
    clients,
    store,
    bucket,
    run: (changes?: Partial<Job>, options?: RunOptions) => runWork(store, jobAt(clock.now(), changes), clock, options),
    /** Whether any version of any object holds `text`. */
    holds: (text: string) =>
      bucket.keys().some((key) => bucket.versionsOf(key).some(({ body }) => body?.includes(text))),
  };
}

export function icebergScene(bucketOptions: BucketOptions = {}) {
  const scene = glueScene(bucketOptions);
  scene.clock.advance(Date.parse(ICEBERG_NOW) - scene.clock.now());
  const table = new FakeIcebergTable(scene.clock, scene.bucket, URI, 'EventTime');
  scene.group.OfflineStoreConfig.TableFormat = 'Iceberg';
  scene.athena.tables.set('ml.g_1700000000', table);
  /** Adds one file for each time, with the time as its value, a while before the next run. */
  const append = (...times: string[]) => {
    scene.clock.advance(-1_000);
    for (const eventTime of times) table.append({ eventTime, value: `value of ${eventTime}` });
    scene.clock.advance(1_000);
  };
  return { ...scene, table, append };
}
