import type { Account } from '../support/account';
import type { FakeBucket } from '../support/fake-bucket';
import { S } from '../support/fake-table';
import { setHold } from '../support/holds';
import { parquetOf } from '../support/parquet';
import { currentRows } from './scene';

/** Every identifier starts with this, so that a test can search for any of them. */
export const PERSON = 'person-';
export const id = (name: string) => PERSON + name;
/** What `Shop.names` gives if all three stores have these people. */
export const everywhere = (...names: string[]) => [names, names, names];

/** The data of an account that has the group `sessions`, with history in the Glue format, and the table `carts`. */
export class Shop {
  private written = 0;

  constructor(private readonly account: Account) {}

  async write(name: string, stores = ['online', 'offline', 'table']): Promise<void> {
    const { account } = this;
    const user_id = id(name);
    const event_time = new Date(account.clock.now()).toISOString();
    this.written++;
    if (stores.includes('online')) {
      const Record = Object.entries({ user_id, event_time }).map(([FeatureName, ValueAsString]) => ({
        FeatureName,
        ValueAsString,
      }));
      await account.store.call('PutRecord', { FeatureGroupName: 'sessions', Record, TargetStores: ['OnlineStore'] });
    }
    if (stores.includes('offline')) {
      const [year, month, day, hour] = event_time.split(/[-T:]/);
      const { bucket, root } = await this.history();
      const rows = [user_id, 'bystander'].map((one) => ({ user_id: one, event_time }));
      bucket.put(
        `${root}/year=${year}/month=${month}/day=${day}/hour=${hour}/${this.written}.parquet`,
        parquetOf(rows),
      );
    }
    if (stores.includes('table')) account.table('carts').put({ [`cart-${this.written}`]: { user_id: S(user_id) } });
  }

  async history(): Promise<{ bucket: FakeBucket; root: string }> {
    const group: any = await this.account.store.call('DescribeFeatureGroup', { FeatureGroupName: 'sessions' });
    const [, name, root] = /^s3:\/\/([^/]+)\/(.*)$/.exec(group.OfflineStoreConfig.S3StorageConfig.ResolvedOutputS3Uri)!;
    return { bucket: this.account.s3.bucket(name!), root: root! };
  }

  /** The names in the online store, the current files and the table. */
  async names(): Promise<string[][]> {
    const listing = { FeatureGroupName: 'sessions', MaxResults: 100, IncludeSoftDeletedRecords: true };
    const { RecordIdentifiers }: any = await this.account.store.call('ListRecords', listing);
    const rows = await currentRows((await this.history()).bucket);
    const items = [...this.account.table('carts').items.values()];
    return [RecordIdentifiers, rows.map(({ user_id }) => user_id), items.map(({ user_id }) => user_id?.S)].map((ids) =>
      ids.flatMap((one: string) => (one?.startsWith(PERSON) ? [one.slice(PERSON.length)] : [])).sort(),
    );
  }

  hold(isHeld = true): Promise<void> {
    return setHold(this.account, 'sessions', 'LH-42', isHeld);
  }
}
