import type { AwsCall } from '../support/account';
import type { FakeBucket } from '../support/fake-bucket';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { DAY, LIMIT_DAYS, type Datum } from './data';
import { GROUP_NAME, GroupStore } from './stores';

export const LAKE = 'lake';

/** The history of a deleted group stays in S3, and still counts as this store's. */
export abstract class OfflineStore extends GroupStore {
  readonly kind = 'offline';
  readonly command = ['sweep', GROUP_NAME, '--offline', '--older-than', `${LIMIT_DAYS}d`, '--delete'];
  override readonly resumes = false;

  /** The folder of the group that has the name now. */
  root = '';

  get bucket(): FakeBucket {
    return this.account.s3.bucket(LAKE);
  }

  effectOf({ operation, input }: AwsCall): 'read' | 'change' | undefined {
    if (input.Bucket !== LAKE) return undefined;
    if (/^(Delete|Put)/.test(operation)) return 'change';
    return operation.startsWith('ListObject') && input.Prefix.startsWith(this.root) ? 'read' : undefined;
  }

  override removeRemains(): Promise<void> {
    const earlier = this.bucket.keys().filter((key) => !key.startsWith(this.root));
    return this.uncounted(() => earlier.forEach((key) => this.bucket.delete(key)));
  }

  protected override async contents(): Promise<string> {
    return this.bucket
      .keys()
      .filter((key) => key.startsWith(this.root))
      .join();
  }

  /** Finds the folder, and gives the name of the group's Glue table. */
  protected async locate(): Promise<string> {
    const group: any = await this.account.store.call('DescribeFeatureGroup', { FeatureGroupName: GROUP_NAME });
    const { S3StorageConfig, DataCatalogConfig } = group.OfflineStoreConfig;
    this.root = S3StorageConfig.ResolvedOutputS3Uri.slice(`s3://${LAKE}/`.length, -'data'.length);
    return `${DataCatalogConfig.Database}.${DataCatalogConfig.TableName}`;
  }

  protected dataKeys(): string[] {
    return this.bucket.keys().filter((key) => key.includes('/data/'));
  }
}

/** One file for each datum, with the identifier in its name. */
export class GlueStore extends OfflineStore {
  async old(): Promise<string[]> {
    return this.dataKeys().filter((key) => this.bucket.versionsOf(key).some(({ body }) => body === 'old'));
  }

  async young(): Promise<string[]> {
    return this.dataKeys().filter((key) => this.bucket.current(key)?.body === 'young');
  }

  override isMidway(_call: AwsCall, earlierChanges: number): boolean {
    return earlierChanges >= 1;
  }

  protected async put(data: Datum[]): Promise<void> {
    await this.locate();
    for (const { id, eventTime, isOld } of data) {
      const [year, month, day, hour] = new Date(eventTime).toISOString().split(/\D/);
      const file = `${year}${month}${day}T${hour}0000Z_${id}.parquet`;
      const key = `${this.root}data/year=${year}/month=${month}/day=${day}/hour=${hour}/${file}`;
      this.bucket.put(key, isOld ? 'old' : 'young');
    }
  }
}

/**
 * One row for each datum, and it counts the files of old days.
 *
 * A third of the old rows were deleted long ago, so that the first VACUUM already has files to remove.
 */
export class IcebergStore extends OfflineStore {
  override readonly needsDays = true;

  private table!: FakeIcebergTable;

  override effectOf(call: AwsCall) {
    return /^(Start|Get)QueryExecution$/.test(call.operation) ? 'change' : super.effectOf(call);
  }

  async old(): Promise<string[]> {
    return this.dataKeys().filter((key) => this.isOld(/_trunc=([\d-]+)/.exec(key)?.[1]));
  }

  /** A row counts only while a file in S3 holds it. */
  async young(): Promise<string[]> {
    const stored = this.dataKeys().map((key) => this.bucket.current(key)?.body);
    const rows = [...this.account.athena.tables.values()]
      .flatMap((table) => table.rows)
      .filter(({ eventTime }) => !this.isOld(eventTime))
      .map((row) => JSON.stringify(row));
    return rows.filter((row) => stored.some((body) => body?.includes(row)));
  }

  override async undone(): Promise<number> {
    return this.table.rows.filter(({ eventTime }) => this.isOld(eventTime)).length;
  }

  override isMidway({ input }: AwsCall): boolean {
    return input.QueryString?.startsWith('DELETE') === true;
  }

  override ignore(call: AwsCall): void {
    call.answerWith(async (carryOut) => {
      const output = await carryOut();
      this.account.athena.queries.at(-1)!.status ??= { State: 'SUCCEEDED' };
      return output;
    });
  }

  /** The application goes on writing. Without a newer snapshot, Iceberg keeps the manifests that name old files. */
  override async passDays(days: number): Promise<void> {
    this.table.append({ eventTime: new Date(this.account.clock.now()).toISOString(), value: 'later' });
    await super.passDays(days);
  }

  protected async put(data: Datum[]): Promise<void> {
    const name = await this.locate();
    const { athena, clock } = this.account;
    const rowOf = ({ id, eventTime }: Datum) => ({ eventTime: new Date(eventTime).toISOString(), value: id });
    if (athena.tables.has(name)) return this.table.append(...data.map(rowOf));

    this.table = new FakeIcebergTable(clock, this.bucket, `s3://${LAKE}/${this.root}`, 'event_time');
    athena.tables.set(name, this.table);
    const old = data.filter(({ isOld }) => isOld);
    const deleted = old.slice(0, old.length / 3);
    if (deleted.length > 0) {
      this.table.append(...deleted.map(rowOf));
      this.table.delete(() => true);
      this.table.properties.optimize_rewrite_delete_file_threshold = '1';
      this.table.optimize();
      delete this.table.properties.optimize_rewrite_delete_file_threshold;
    }
    // Old and young rows come in commits of their own, as they would over time.
    for (const some of [old.slice(deleted.length), data.filter(({ isOld }) => !isOld)])
      this.table.append(...some.map(rowOf));
  }

  private isOld(time = ''): boolean {
    return Date.parse(time) < this.account.clock.now() - LIMIT_DAYS * DAY;
  }
}
