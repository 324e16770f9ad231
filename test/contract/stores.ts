import type { StoreKind } from '../../lib/core/report';
import type { EnforcerAccount } from '../enforcer/account';
import type { AwsCall } from '../support/account';
import { DAY, LIMIT_DAYS, type Datum } from './data';

export const GROUP_NAME = 'sessions';
export const TABLE_NAME = 'carts';

/** One kind of store: how to fill it, and what is really in it. It reads the doubles, and never asks the product. */
export abstract class Store {
  abstract readonly kind: StoreKind;
  /** The command that removes its old data, without `--yes`. */
  abstract readonly command: string[];
  /** Whether the command keeps a checkpoint, and so gives the total of both runs when it has resumed. */
  readonly resumes: boolean = true;
  /** Whether old data stays in it for days after a run that did all it could. */
  readonly needsDays: boolean = false;
  readonly name: string = GROUP_NAME;

  private readonly written: Datum[] = [];
  private readonly everOld = new Set<string>();
  private goneEarlier = 0;
  private asCreated?: string;

  constructor(protected readonly account: EnforcerAccount) {}

  /** Whether a call reads or changes the data. Calls about settings do neither. */
  abstract effectOf(call: AwsCall): 'read' | 'change' | undefined;
  /** The old data that is left and will not expire by itself, by the names that a read shows. */
  abstract old(): Promise<string[]>;
  /** Each piece of young data, with all that a change could affect. */
  abstract young(): Promise<string[]>;
  protected abstract put(data: Datum[]): Promise<void>;
  protected abstract replace(): Promise<void>;

  async write(data: Datum[]): Promise<void> {
    this.written.push(...data);
    await this.put(data);
    await this.gone();
  }

  /** How much old data has really gone, or has really been given an expiry. */
  async gone(): Promise<number> {
    const left = await this.old();
    for (const name of left) this.everOld.add(name);
    return this.goneEarlier + this.everOld.size - left.length;
  }

  /** Deletes the store, and creates another with the same name and the data that this one started with. */
  async createAgain(): Promise<void> {
    await this.uncounted(() => this.replace());
    await this.write(this.written.splice(0));
    this.asCreated = await this.contents();
  }

  /** Whether the store that was created again is still as it was then. */
  async isUntouched(): Promise<boolean> {
    return this.asCreated === (await this.contents());
  }

  /** Removes by hand what the deleted store has left behind. */
  async removeRemains(): Promise<void> {}

  /** What a run that nothing disturbs would still change. */
  async undone(): Promise<number> {
    return (await this.old()).length;
  }

  /** Whether this change comes when some are made and others are not. */
  isMidway(_call: AwsCall, earlierChanges: number): boolean {
    return earlierChanges >= 8;
  }

  /** Makes AWS accept a change, and do nothing. */
  ignore(call: AwsCall): void {
    call.answerWith(() => ({}));
  }

  async passDays(days: number): Promise<void> {
    this.account.clock.advance(days * DAY);
  }

  protected async contents(): Promise<string> {
    return JSON.stringify([await this.old(), await this.young()]);
  }

  /** For removals that are the test's, and not the product's. */
  protected async uncounted(remove: () => unknown): Promise<void> {
    this.goneEarlier = await this.gone();
    await remove();
    this.everOld.clear();
    await this.gone();
  }
}

export abstract class GroupStore extends Store {
  protected async replace(): Promise<void> {
    const { store, resources } = this.account;
    await store.call('DeleteFeatureGroup', { FeatureGroupName: GROUP_NAME });
    await store.call('CreateFeatureGroup', resources.find(({ physicalId }) => physicalId === GROUP_NAME)!.properties);
    await this.account.setTtl(GROUP_NAME, { Unit: 'Days', Value: LIMIT_DAYS });
  }
}

/** The old records have a TTL of their own, of ten years. */
export class OnlineStore extends GroupStore {
  readonly kind = 'online';
  readonly command = ['sweep', GROUP_NAME, '--delete', '--rate', '5'];

  protected readonly ids = { old: new Set<string>(), young: new Set<string>() };

  effectOf({ service, operation }: AwsCall) {
    if (service !== 'records') return undefined;
    return /^(List|Get|BatchGet)/.test(operation) ? 'read' : 'change';
  }

  async old(): Promise<string[]> {
    return (await this.read(this.ids.old)).map((record) => record.RecordIdentifierValueAsString);
  }

  async young(): Promise<string[]> {
    return (await this.read(this.ids.young)).map((record) => JSON.stringify(record));
  }

  protected async put(data: Datum[]): Promise<void> {
    for (const { id, eventTime, isOld } of data) {
      this.ids[isOld ? 'old' : 'young'].add(id);
      await this.account.store.call('PutRecord', {
        FeatureGroupName: GROUP_NAME,
        Record: [
          { FeatureName: 'user_id', ValueAsString: id },
          { FeatureName: 'event_time', ValueAsString: new Date(eventTime).toISOString() },
        ],
        TtlDuration: isOld ? { Unit: 'Days', Value: 3_650 } : undefined,
      });
    }
  }

  private async read(ids: Set<string>): Promise<any[]> {
    const records = [];
    for (const left = [...ids]; left.length > 0;) {
      const Identifiers = [{ FeatureGroupName: GROUP_NAME, RecordIdentifiersValueAsString: left.splice(0, 100) }];
      const input = { Identifiers, ExpirationTimeResponse: 'Enabled' };
      records.push(...((await this.account.store.call('BatchGetRecord', input)) as any).Records);
    }
    return records;
  }
}

/** The old items have no expiry, and the young ones have the right one. */
export class TableStore extends Store {
  readonly kind = 'table';
  override readonly name = TABLE_NAME;
  readonly command = [
    ...['backfill', TABLE_NAME, '--ttl', `${LIMIT_DAYS}d`, '--from', 'at', '--all-items'],
    ...['--write', '--rate', '5'],
  ];

  effectOf({ service, operation }: AwsCall) {
    if (service !== 'dynamoDb' || /^(Describe|List)/.test(operation)) return undefined;
    return /^(Scan|Query|Get|BatchGet)/.test(operation) ? 'read' : 'change';
  }

  async old(): Promise<string[]> {
    const hasExpired = ({ ttl }: any) => ttl?.N * 1_000 <= this.account.clock.now();
    return this.items.filter((item) => item.isOld.BOOL && !hasExpired(item)).map(({ id }) => id.S);
  }

  async young(): Promise<string[]> {
    return this.items.filter(({ isOld }) => !isOld.BOOL).map((item) => JSON.stringify(item));
  }

  protected async put(data: Datum[]): Promise<void> {
    // DynamoDB may end a page before its limit.
    this.account.table(TABLE_NAME).before = (_, input) => (input.Limit &&= Math.min(input.Limit, 4));
    const seconds = (time: number) => ({ N: String(Math.floor(time / 1_000)) });
    for (const { id, eventTime, isOld } of data) {
      const expiry = isOld ? {} : { ttl: seconds(eventTime + LIMIT_DAYS * DAY) };
      this.account.table(TABLE_NAME).put({ [id]: { at: seconds(eventTime), isOld: { BOOL: isOld }, ...expiry } });
    }
  }

  protected async replace(): Promise<void> {
    const { properties } = this.account.resources.find(({ physicalId }) => physicalId === TABLE_NAME)!;
    this.account.createTable(TABLE_NAME, properties).description.TableId = 'second';
  }

  private get items(): any[] {
    return [...this.account.table(TABLE_NAME).items.values()];
  }
}
