import { DynamoDB } from '@aws-sdk/client-dynamodb';
import type { TableSpec } from '../../lib/stores/table/inspect';
import { tableRetention } from '../../lib/operations/retention/table/work';
import type { RetentionJob as Job } from '../../lib/operations/retention/job';
import type { StepClock, StepContext } from '../../lib/engine/step';
import { FakeClock } from './fake-clock';
import { answeredBy, awsError } from './in-process';
import { lastOf, runWork, type RunOptions } from './steps';

export const DAY = 86_400;
export const NOW = Date.parse('2027-01-01T00:00:00Z') / 1_000;
export const LIMIT = 30 * DAY;
export const TABLE_ARN = 'arn:aws:dynamodb:us-east-1:123456789012:table/carts';

export const N = (value: number | string) => ({ N: String(value) });
export const S = (value: string) => ({ S: value });
export const daysAgo = (days: number) => N(NOW - days * DAY);
export const inDays = (days: number) => N(NOW + days * DAY);
export const throughJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));

const ITEM_METHODS: Record<string, string> = {
  Scan: 'scan',
  Query: 'query',
  GetItem: 'get',
  PutItem: 'replace',
  UpdateItem: 'update',
  DeleteItem: 'delete',
};

/**
 * A table with the key `id`, which answers in process and follows a fake clock.
 *
 * It evaluates only the expressions that a backfill or an erasure sends. The tests on dynalite check those against another engine.
 */
export class FakeTable {
  readonly items = new Map<string, any>();
  readonly calls: { operation: string; input: any; at: number; units: number }[] = [];
  description: any = {
    TableName: 'carts',
    TableArn: TABLE_ARN,
    TableId: 'first',
    TableStatus: 'ACTIVE',
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
    ProvisionedThroughput: { ReadCapacityUnits: 0, WriteCapacityUnits: 0 },
  };
  ttl: any = { TimeToLiveStatus: 'ENABLED', AttributeName: 'ttl' };
  recovery: any = { PointInTimeRecoveryStatus: 'DISABLED' };
  itemKilobytes = 0.25;
  /** Runs before each call takes effect. It may wait, change the table, or throw. */
  before: (operation: string, input: any) => unknown = () => undefined;
  readonly client = answeredBy(new DynamoDB(), (operation, input) => this.call(operation, input));

  constructor(readonly clock: StepClock = new FakeClock()) {}

  put(items: Record<string, object>): this {
    for (const [id, attributes] of Object.entries(items)) this.items.set(id, { id: S(id), ...attributes });
    return this;
  }

  /** Adds `count` items whose keys start with "secret". */
  fill(count: number, attributesOf: (index: number) => object = () => ({})): this {
    for (let index = 0; index < count; index++) this.put({ [`secret${10_000 + index}`]: attributesOf(index) });
    return this;
  }

  /** Fails the writes to the items for which `errorOf` gives an error, after or without taking effect. */
  failWrites(errorOf: (id: string) => Error | false, takesEffect = false): void {
    this.before = (operation, input) => {
      const error = operation === 'UpdateItem' && errorOf(input.Key.id.S);
      if (error && takesEffect) this.update(input);
      if (error) throw error;
    };
  }

  expiryOf = (id: string): number => Number(this.items.get(id).ttl?.N);
  callsOf = (operation: string) => this.calls.filter((call) => call.operation === operation);
  store = (target: Partial<TableSpec> = {}) => tableRetention(this.client, { name: 'carts', items: 'all', ...target });

  async call(operation: string, input: any): Promise<object> {
    const call = { operation, input, at: this.clock.now(), units: 0 };
    this.calls.push(call);
    await this.before(operation, input);
    if (!this.description) throw awsError('ResourceNotFoundException');
    if (operation === 'DescribeTable') return { Table: this.description };
    if (operation === 'DescribeTimeToLive') return { TimeToLiveDescription: this.ttl };
    if (operation === 'DescribeContinuousBackups') {
      return { ContinuousBackupsDescription: { PointInTimeRecoveryDescription: this.recovery } };
    }
    if (operation === 'UpdateTimeToLive') {
      const { Enabled, AttributeName } = input.TimeToLiveSpecification;
      this.ttl = Enabled ? { TimeToLiveStatus: 'ENABLED', AttributeName } : { TimeToLiveStatus: 'DISABLED' };
      return {};
    }
    const { units, ...output } = (this as any)[ITEM_METHODS[operation]!](input);
    call.units = units;
    return {
      ...output,
      ...(input.ReturnConsumedCapacity === 'TOTAL' && { ConsumedCapacity: { CapacityUnits: units } }),
    };
  }

  private scan({ Segment, TotalSegments, ExclusiveStartKey, Limit, ConsistentRead, ...input }: any) {
    const ids = [...this.items.keys()]
      .filter((id) => id.charCodeAt(id.length - 1) % TotalSegments === Segment && id > (ExclusiveStartKey?.id.S ?? ''))
      .sort()
      .slice(0, Limit);
    return {
      Items: ids.map((id) => this.projected(id, input)),
      LastEvaluatedKey: ids.length === Limit ? { id: S(ids.at(-1)!) } : undefined,
      units: Math.max(1, Math.ceil((ids.length * this.itemKilobytes) / 4)) / (ConsistentRead ? 1 : 2),
    };
  }

  /** It has one page, and its indexes are never behind. */
  private query({ ExpressionAttributeValues: values, ...input }: any) {
    const isWanted = (item: any) =>
      JSON.stringify(item[input.ExpressionAttributeNames['#subject']]) === JSON.stringify(values[':subject']);
    return {
      Items: [...this.items].filter(([, item]) => isWanted(item)).map(([id]) => this.projected(id, input)),
      units: 1,
    };
  }

  private replace({ Item }: any) {
    this.items.set(Item.id.S, Item);
    return { units: Math.ceil(this.itemKilobytes) };
  }

  private delete(input: any) {
    this.itemIfConditionHolds(input);
    this.items.delete(input.Key.id.S);
    return { units: Math.ceil(this.itemKilobytes) };
  }

  private get({ Key: { id }, ConsistentRead, ...input }: any) {
    const Item = this.items.has(id.S) ? this.projected(id.S, input) : undefined;
    return { Item, units: Math.ceil(this.itemKilobytes / 4) / (ConsistentRead ? 1 : 2) };
  }

  private projected(id: string, { ProjectionExpression, ExpressionAttributeNames }: any) {
    if (ProjectionExpression === undefined) return this.items.get(id);
    const names = ProjectionExpression.split(', ').map((name: string) => ExpressionAttributeNames[name]);
    return Object.fromEntries(Object.entries(this.items.get(id)).filter(([name]) => names.includes(name)));
  }

  private itemIfConditionHolds({
    Key,
    ExpressionAttributeNames: names,
    ExpressionAttributeValues: values,
    ...input
  }: any) {
    const item = this.items.get(Key.id.S) ?? {};
    const holds = (term: string) => {
      const [name, value] = term.match(/[#:]\w+/g)!;
      if (value) return JSON.stringify(item[names[name]]) === JSON.stringify(values[value]);
      return Object.hasOwn(item, names[name]) === term.startsWith('attribute_exists(');
    };
    if (!input.ConditionExpression.split(' AND ').every(holds)) throw awsError('ConditionalCheckFailedException');
    return item;
  }

  private update(input: any) {
    const { Key, ExpressionAttributeNames: names, ExpressionAttributeValues: values } = input;
    const item = this.itemIfConditionHolds(input);
    const [, name = '', value = ''] = /^SET (#\w+) = (:\w+)$/.exec(input.UpdateExpression)!;
    this.items.set(Key.id.S, { ...item, ...Key, [names[name]]: values[value] });
    return { units: Math.ceil(this.itemKilobytes) };
  }
}

export function jobOf(overrides: Partial<Job> = {}): Job {
  const limits = { limitSeconds: LIMIT, enforcedSeconds: LIMIT };
  return { startedAt: NOW * 1_000, ...limits, mayRepair: true, scans: true, rate: 1_000, workers: 4, ...overrides };
}

export function backfill(
  table: FakeTable,
  target: Partial<TableSpec> = {},
  job: Partial<Job> = {},
  options?: RunOptions,
) {
  return runWork(table.store(target), jobOf(job), table.clock, options);
}

/** A function that runs one step of the only segment of a phase. `onState` gets each state that a host could store. */
export async function stepOf(table: FakeTable, phase: string, job = {}, onState?: (state: any) => unknown) {
  const { clock } = table;
  const { progress } = await backfill(table, {}, { workers: 1, ...job }, { stopAt: phase });
  const [first] = progress.phases.at(-1)!.parts;
  await clock.sleep(first.notBefore - clock.now());
  table.calls.length = 0;
  return (ms = 60_000, part = first, context: Partial<StepContext> = {}) =>
    lastOf(table.store().step(part, progress, { clock, deadline: clock.now() + ms, ...context }), part, onState);
}
