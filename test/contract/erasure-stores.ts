import type { AwsCall } from '../support/account';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { REAL_FILES } from '../support/fake-iceberg-avro';
import { S } from '../support/fake-table';
import { parquetOf, rowsOf } from '../support/parquet';
import type { Datum } from './data';
import { IcebergStore, LAKE, OfflineStore } from './offline-stores';
import { GROUP_NAME, OnlineStore, TableStore } from './stores';

// For an erasure, a store's "old" data is that of the people in the request, and its "young" data is everyone else's.

/** The other feature or attribute that can name a person. */
export const BUYER = 'buyer_id';

/** Someone else's order has a person's identifier as its key, so that an erasure by the wrong column shows. */
function asOrders(data: Datum[]): (Datum & { key: string })[] {
  const stranger = data.find(({ isOld }) => !isOld);
  return data.map((one) => ({ ...one, key: one === stranger ? data[0]!.id : `${one.id}-order` }));
}

export class RecordsById extends OnlineStore {}

export class RecordsByFeature extends OnlineStore {
  protected override async put(data: Datum[]): Promise<void> {
    for (const { key, id, eventTime, isOld } of asOrders(data)) {
      this.ids[isOld ? 'old' : 'young'].add(key);
      const values = { user_id: key, [BUYER]: id, event_time: new Date(eventTime).toISOString() };
      const Record = Object.entries(values).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
      await this.account.store.call('PutRecord', { FeatureGroupName: GROUP_NAME, Record });
    }
  }
}

export class ItemsByKey extends TableStore {}

export class ItemsByScan extends TableStore {
  protected override async put(data: Datum[]): Promise<void> {
    const orders = asOrders(data);
    await super.put(orders.map((order) => ({ ...order, id: order.key })));
    for (const { key, id } of orders) this.account.table(this.name).items.get(key)[BUYER] = S(id);
  }
}

const parsed = new WeakMap<Buffer, Promise<Record<string, unknown>[]>>();

/** Parquet files. The folder of a deleted group is out of an erasure's reach, so only the present one counts. */
abstract class ParquetStore extends OfflineStore {
  protected readonly people = new Set<unknown>();

  override effectOf({ operation, input }: AwsCall): 'read' | 'change' | undefined {
    if (input.Bucket !== LAKE) return undefined;
    if (/^(Delete|Put)/.test(operation)) return 'change';
    return /\.parquet$/.test(input.Key ?? input.Prefix) || input.KeyMarker ? 'read' : undefined;
  }

  /** Each of the people's rows, in any version of any file. */
  async old(): Promise<string[]> {
    const rows = (await this.storedRows()).filter(({ row }) => this.people.has(row.user_id));
    return rows.map(({ key, version, row }) => `${row.user_id} in ${key} ${version}`);
  }

  protected async storedRows() {
    const keys = this.dataKeys().filter((key) => key.startsWith(this.root));
    const rows = [];
    for (const { key, id, body } of keys.flatMap((one) => this.bucket.versionsOf(one))) {
      if (body === undefined) continue;
      const bytes = body as Buffer;
      if (!parsed.has(bytes)) parsed.set(bytes, rowsOf(bytes));
      const isCurrent = this.bucket.current(key)?.id === id;
      for (const row of await parsed.get(bytes)!) rows.push({ key, version: id, isCurrent, row });
    }
    return rows;
  }

  protected override async replace(): Promise<void> {
    await super.replace();
    await this.locate();
  }

  protected override async contents(): Promise<string> {
    return JSON.stringify([await super.contents(), await this.old()]);
  }

  /** Two people and a bystander for each day. The first day has only the people. */
  protected daysOf(data: Datum[]): { time: string; ids: string[] }[] {
    const [people, others] = [data.filter(({ isOld }) => isOld), data.filter(({ isOld }) => !isOld)];
    for (const { id } of people) this.people.add(id);
    return Array.from({ length: people.length / 2 }, (_, day) => {
      const [first, second] = people.slice(2 * day) as [Datum, Datum];
      const between = day === 0 ? [] : [others[day % others.length]!.id];
      return { time: new Date(first.eventTime).toISOString(), ids: [first.id, ...between, second.id] };
    });
  }
}

/** The bucket has versioning, and every third file has an earlier version. */
export class GlueFiles extends ParquetStore {
  async young(): Promise<string[]> {
    const rows = (await this.storedRows()).filter(({ row, isCurrent }) => isCurrent && !this.people.has(row.user_id));
    return rows.map(({ key, row }) => JSON.stringify([key, row]));
  }

  override isMidway(_call: AwsCall, earlierChanges: number): boolean {
    return earlierChanges >= 3;
  }

  protected async put(data: Datum[]): Promise<void> {
    await this.locate();
    for (const [index, { time, ids }] of this.daysOf(data).entries()) {
      const [year, month, day, hour] = time.split(/\D/);
      const key = `${this.root}data/year=${year}/month=${month}/day=${day}/hour=${hour}/${index}.parquet`;
      const rows = ids.map((user_id, position) => ({ user_id, event_time: time, score: position / 3 }));
      if (index % 3 === 1) this.bucket.put(key, parquetOf(rows.slice(0, 2)));
      this.bucket.put(key, parquetOf(rows));
    }
  }
}

export class IcebergFiles extends ParquetStore {
  override readonly needsDays = true;
  override readonly isMidway = IcebergStore.prototype.isMidway;
  override readonly ignore = IcebergStore.prototype.ignore;

  private table!: FakeIcebergTable;

  override effectOf(call: AwsCall) {
    return /^(Start|Get)QueryExecution$/.test(call.operation) ? 'change' : super.effectOf(call);
  }

  /** A row counts only while queries show it, and a file in S3 holds it. */
  async young(): Promise<string[]> {
    const stored = new Set((await this.storedRows()).map(({ row }) => row.value));
    const others = this.table.rows.filter(({ id, value }) => !this.people.has(id) && stored.has(value));
    return others.map((row) => JSON.stringify(row));
  }

  override async undone(): Promise<number> {
    return this.table.rows.filter(({ id }) => this.people.has(id)).length;
  }

  /** The application goes on writing. Without a newer snapshot, Iceberg keeps the manifests that name the people. */
  override async passDays(days: number): Promise<void> {
    const eventTime = new Date(this.account.clock.now()).toISOString();
    this.table.append({ id: 'newcomer', eventTime, value: eventTime });
    await super.passDays(days);
  }

  protected async put(data: Datum[]): Promise<void> {
    const name = await this.locate();
    const { athena, clock } = this.account;
    this.table = new FakeIcebergTable(clock, this.bucket, `s3://${LAKE}/${this.root}`, 'event_time', REAL_FILES);
    athena.tables.set(name, this.table);
    const rows = this.daysOf(data).flatMap(({ time, ids }) =>
      ids.map((id, position) => ({ id, eventTime: time, value: `${time} ${position}` })),
    );
    this.table.append(...rows);
  }
}
