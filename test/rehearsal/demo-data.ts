import { paginateListRecords } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { currentRows } from '../erase/scene';
import { N, S } from '../support/fake-table';
import type { StepClock } from '../support/fake-clock';
import { parquetOf } from '../support/parquet';
import type { Rehearsal } from './rehearsal';
import { DAY } from './skipping-clock';

export const DEMO_GROUP = 'sessions';
const RECORDS_A_DAY = 4;
const ITEMS_A_DAY = 2;
const CUSTOMERS = 12;

/** The data in examples/retention: what its writers add each day, and what is there now. */
export class DemoData {
  /** The TTL that the table's writer gives an item. */
  itemTtlDays = 90;
  /** Each user comes once, and the first of each day have a cart. */
  readonly visits: { user: string; time: number; hasCart: boolean }[] = [];

  constructor(
    private readonly rehearsal: Rehearsal,
    private readonly clock: StepClock,
  ) {}

  /** They share the carts' table, are over a year old, and have no expiry. */
  writeCustomers(): void {
    const updated_at = N(Math.floor((this.clock.now() - 400 * DAY) / 1_000));
    for (let count = 0; count < CUSTOMERS; count++) this.table.put({ [`CUSTOMER#${count}`]: { updated_at } });
  }

  customers(): { count: number; withExpiry: number } {
    const customers = this.itemsOf('CUSTOMER#');
    return { count: customers.length, withExpiry: customers.filter((item) => item.expires_at).length };
  }

  /** Records take the group's default TTL. */
  async writeDay(daysAgo: number): Promise<void> {
    const time = this.clock.now() - daysAgo * DAY - DAY / 2;
    const seconds = Math.floor(time / 1_000);
    const rows = [];
    for (let count = 0; count < RECORDS_A_DAY; count++) {
      const [user, hasCart] = [`user-${this.visits.length}`, count < ITEMS_A_DAY];
      this.visits.push({ user, time, hasCart });
      rows.push({ user_id: user, event_time: seconds });
      const values = Object.entries({ user_id: user, event_time: String(seconds) });
      const Record = values.map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
      await this.rehearsal.records.putRecord({ FeatureGroupName: DEMO_GROUP, Record });
      const cart = { user_id: S(user), updated_at: N(seconds), expires_at: N(seconds + this.itemTtlDays * 86_400) };
      if (hasCart) this.table.put({ [`CART#${this.visits.length}`]: cart });
    }
    // SageMaker would write this file.
    const { bucket, folder } = await this.offlineStore();
    const [year, month, day, hour] = new Date(time).toISOString().split(/[-T:]/);
    bucket.put(
      `${folder}/year=${year}/month=${month}/day=${day}/hour=${hour}/${year}${month}${day}T${hour}0000Z_rows.parquet`,
      parquetOf(rows),
    );
  }

  /** The age in days of everything that each store holds, read without the enforcer. */
  async ages(): Promise<Record<string, number[]>> {
    const { bucket, folder } = await this.offlineStore();
    const endOfHour = (key: string) => {
      const [year, month, day, hour] = key.slice(folder.length).match(/\d+/g)!.map(Number);
      return Date.UTC(year, month - 1, day, hour + 1);
    };
    const toAges = (times: number[]) => times.map((time) => (this.clock.now() - time) / DAY);
    return {
      'online records': toAges((await this.records()).map(({ time }) => time)),
      'offline files': toAges(
        bucket
          .keys()
          .filter((key) => bucket.current(key))
          .map(endOfHour),
      ),
      'table carts': toAges(this.itemsOf('CART#').map((item) => item.updated_at.N * 1_000)),
    };
  }

  /** The users in each store, read without the enforcer. */
  async users(): Promise<Record<string, unknown[]>> {
    const { bucket } = await this.offlineStore();
    return {
      'online records': (await this.records()).map(({ user }) => user),
      'offline rows': (await currentRows(bucket)).map(({ user_id }) => user_id),
      'table carts': this.itemsOf('CART#').map(({ user_id }) => user_id.S),
    };
  }

  /** Whether any version of any object has this text, in the enforcer's buckets too. */
  isInS3(text: string): boolean {
    return [...this.rehearsal.account.data.s3.buckets.values()].some((bucket) =>
      bucket.keys().some((key) => bucket.versionsOf(key).some(({ body }) => body?.includes(text))),
    );
  }

  /** Does what DynamoDB does within a few days of an item's expiry. */
  removeExpiredItems(): void {
    const { items, ttl } = this.table;
    for (const [id, item] of items) if (item[ttl.AttributeName]?.N * 1_000 <= this.clock.now()) items.delete(id);
  }

  private itemsOf(prefix: string) {
    return [...this.table.items.values()].filter(({ id }) => id.S.startsWith(prefix));
  }

  private get table() {
    return this.rehearsal.account.data.tables.get('carts')!;
  }

  private async offlineStore() {
    const { OfflineStoreConfig } = await this.rehearsal.sagemaker.describeFeatureGroup({
      FeatureGroupName: DEMO_GROUP,
    });
    const { host, pathname } = new URL(OfflineStoreConfig!.S3StorageConfig!.ResolvedOutputS3Uri!);
    return { bucket: this.rehearsal.account.data.s3.bucket(host), folder: pathname.slice(1) };
  }

  private async records(): Promise<{ user: string; time: number }[]> {
    const { records } = this.rehearsal;
    const found = [];
    for await (const page of paginateListRecords(
      { client: records, pageSize: 100 },
      { FeatureGroupName: DEMO_GROUP },
    )) {
      if (!page.RecordIdentifiers?.length) continue;
      const ids = { RecordIdentifiersValueAsString: page.RecordIdentifiers };
      const { Records } = await records.batchGetRecord({
        Identifiers: [{ FeatureGroupName: DEMO_GROUP, ...ids, FeatureNames: ['event_time'] }],
      });
      for (const { RecordIdentifierValueAsString: user, Record } of Records!) {
        found.push({ user: user!, time: Number(Record![0].ValueAsString) * 1_000 });
      }
    }
    return found;
  }
}
