import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { report, type Figure } from './figure';
import { BIN, bundle, measureProcess, overBareCalls, type Measurement } from './measure-process';

/** To try the benchmark quickly, give a smaller number as its argument. */
const LARGE = Number(process.argv[2] ?? 1_000_000);
const ROOT = '123456789012/sagemaker/us-east-1/offline-store/sessions-1700000000/';
const HOUR_MS = 3_600_000;
const FILES_PER_HOUR = 100;
const PAGE_SIZE = 1_000;

const GROUP = {
  FeatureGroupName: 'sessions',
  FeatureGroupArn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/sessions',
  OfflineStoreConfig: { S3StorageConfig: { ResolvedOutputS3Uri: `s3://lake/${ROOT}data` } },
};

/** A bucket in the Glue format whose keys are computed from their numbers, oldest first, so it can be of any size. */
class GeneratedBucket {
  public readonly deleted: Uint8Array;
  public listings = 0;
  private readonly lastOldHour = Math.floor(Date.now() / HOUR_MS) - 31 * 24;

  public constructor(
    private readonly old: number,
    young: number,
  ) {
    this.deleted = new Uint8Array(old + young);
  }

  public async answer(request: IncomingMessage): Promise<string> {
    const query = new URL(request.url ?? '', 'http://127.0.0.1').searchParams;
    const body = await text(request);
    if (query.has('replication')) return '<ReplicationConfiguration></ReplicationConfiguration>';
    if (query.has('versions')) {
      return this.list(query.get('prefix') ?? '', query.get('key-marker') ?? '', query.has('delimiter'));
    }
    if (!query.has('delete')) return JSON.stringify(GROUP);
    for (const [, number] of body.matchAll(/(\d+)\.parquet</g)) this.deleted[Number(number)] = 1;
    return '<DeleteResult></DeleteResult>';
  }

  private list(prefix: string, marker: string, byFolder: boolean): string {
    this.listings++;
    const entries: string[] = [];
    for (let at = this.firstAfter(marker || prefix); at < this.deleted.length && entries.length < PAGE_SIZE; at++) {
      if (this.deleted[at]) continue;
      const key = this.keyOf(at);
      if (!key.startsWith(prefix)) break;
      const folder = byFolder ? key.slice(0, key.indexOf('/', prefix.length) + 1) : '';
      if (folder) at = this.firstAfter(`${folder}~`) - 1;
      entries.push(
        folder
          ? `<CommonPrefixes><Prefix>${folder}</Prefix></CommonPrefixes>`
          : `<Version><Key>${key}</Key><VersionId>null</VersionId><IsLatest>true</IsLatest><Size>1</Size>` +
              '<LastModified>2020-01-01T00:00:00.000Z</LastModified></Version>',
      );
    }
    return `<ListVersionsResult><IsTruncated>${entries.length === PAGE_SIZE}</IsTruncated>${entries.join('')}</ListVersionsResult>`;
  }

  private firstAfter(key: string): number {
    let [low, high] = [0, this.deleted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.keyOf(middle) > key) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The young objects are all in one hour, 11 days ago. */
  private keyOf(number: number): string {
    const hoursBefore = number < this.old ? Math.floor((this.old - number) / FILES_PER_HOUR) : -20 * 24;
    const [year, month, day, hour] = new Date((this.lastOldHour - hoursBefore) * HOUR_MS).toISOString().split(/[-T:]/);
    const name = `${year}${month}${day}T${hour}5959Z_${String(number).padStart(16, '0')}.parquet`;
    return `${ROOT}data/year=${year}/month=${month}/day=${day}/hour=${hour}/${name}`;
  }
}

const COMMAND = [BIN, 'sweep', 'sessions', '--offline', '--older-than=30d', '--delete', '--yes', '--json'];

/** Runs a program against a new bucket, and checks that exactly the old objects went. */
async function sweep(old: number, young: number, args = COMMAND): Promise<Measurement & { listings: number }> {
  const bucket = new GeneratedBucket(old, young);
  const measured = await measureProcess(args, (request) => bucket.answer(request));
  const isExact = bucket.deleted.every((isDeleted, number) => Boolean(isDeleted) === number < old);
  if ((JSON.parse(measured.stdout) as { deleted: number }).deleted !== old || !isExact) {
    throw new Error(`A wrong result: ${measured.stdout}`);
  }
  return { ...measured, listings: bucket.listings };
}

report(async (): Promise<Figure[]> => {
  const [few, many] = [LARGE / 10, LARGE].map((size) => size.toLocaleString('en-US'));
  const small = await sweep(LARGE / 10, 1_000);
  const large = await sweep(LARGE, 1_000);
  const mostlyYoung = await sweep(1_000, LARGE);
  const bare = [bundle('offline-bare-calls.ts'), `${ROOT}data/`];
  return [
    { name: `sweep --offline --delete of ${few} old objects: peak memory`, value: small.megabytes, unit: 'MB' },
    {
      name: `sweep --offline --delete of ${many} old objects: peak memory`,
      value: large.megabytes,
      unit: 'MB',
      atMost: 200,
    },
    {
      name: `sweep --offline: peak memory of ${many} over that of ${few}`,
      value: large.megabytes / small.megabytes,
      unit: 'times',
      atMost: 1.2,
    },
    { name: `sweep --offline --delete of ${many} old objects on loopback`, value: large.seconds, unit: 's' },
    {
      name: `sweep --offline --delete of 1,000 old objects among ${many}: listings`,
      value: mostlyYoung.listings,
      unit: 'calls',
      atMost: 30,
    },
    await overBareCalls(`sweep --offline --delete of ${many}`, () =>
      Promise.all([sweep(LARGE, 1_000), sweep(LARGE, 1_000, bare)]),
    ),
  ];
});
