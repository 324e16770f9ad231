import type { LocalFeatureStoreOptions } from '../../lib/testing';
import { TaggedTable } from './tagged-table';
import { FakeAthena } from './fake-athena';
import type { FakeClock, StepClock } from './fake-clock';
import { FakeS3 } from './fake-s3';
import { FakeStacks } from './fake-stacks';
import { awsError, inProcessStore, protocolDate } from './in-process';

export const ACCOUNT = '123456789012';
export const REGION = 'us-east-1';

/** Who makes a call, as far as the layer that passes it on knows. */
export interface Origin {
  /** An access key or a role. */
  caller?: string;
  region?: string;
  /** The SDK client whose `send` was replaced. */
  client?: { config: { maxAttempts(): Promise<number> } };
}

export interface AwsCall extends Origin {
  service: string;
  operation: string;
  input: any;
  /** Answers in place of the double. `carryOut` passes the call on to it. */
  answerWith(answer: (carryOut: () => Promise<any>) => unknown): void;
}

export type Table = TaggedTable;

/** One account and region in process. It holds the doubles, and routes each call to one of them. */
export class Account<Clock extends StepClock = FakeClock> {
  readonly store: ReturnType<typeof inProcessStore>;
  readonly s3: FakeS3;
  /** It is also the Glue catalog. */
  readonly athena: FakeAthena;
  readonly tables = new Map<string, Table>();
  readonly stacks = new FakeStacks();
  /** The operations that are refused to every caller. */
  readonly denied = new Set<string>();
  /** The hook for faults. It runs before each call, and may wait, throw, change a store or call `answerWith`. */
  intercept?: (call: AwsCall) => unknown;

  /** The answers of STS and Step Functions, by operation. */
  readonly answers: Record<string, (input: any) => unknown> = {
    GetCallerIdentity: () => ({ Account: this.account, Arn: `arn:aws:iam::${this.account}:user/test` }),
    AssumeRole: () => ({ Credentials: { AccessKeyId: 'assumed', SecretAccessKey: 'test', SessionToken: 'test' } }),
    ListStateMachines: () => ({ stateMachines: [] }),
  };

  /** The double of each service. A layer that has a fuller one puts it here. */
  readonly services: Record<string, (operation: string, input: any) => unknown> = {
    sagemaker: (...call) => this.store.call(...call),
    records: (...call) => this.store.call(...call),
    s3: (...call) => this.s3.call(...call),
    dynamoDb: (...call) => this.callDynamoDb(...call),
    athena: (...call) => this.athena.call(...call),
    glue: (...call) => this.athena.call(...call),
    cloudFormation: (...call) => this.stacks.call(...call),
    stepFunctions: (operation, input) => this.answers[operation]!(input),
    sts: (operation, input) => this.answers[operation]!(input),
  };

  readonly account: string;
  readonly region: string;

  constructor(
    readonly clock: Clock,
    {
      account = ACCOUNT,
      region = REGION,
      assumptions,
    }: Pick<LocalFeatureStoreOptions, 'account' | 'region' | 'assumptions'> = {},
  ) {
    [this.account, this.region] = [account, region];
    this.store = inProcessStore(clock, { assumptions: { ttlDelaySeconds: 0, ...assumptions } });
    this.s3 = new FakeS3(clock);
    this.athena = new FakeAthena(clock);
  }

  /** `service` is a key of `services`. Those of the enforcer's clients are the same. */
  async call(service: string, operation: string, input: any, origin: Origin = {}): Promise<any> {
    const carryOut = async () => this.services[service]!(operation, input);
    let answer: Parameters<AwsCall['answerWith']>[0] = carryOut;
    await this.intercept?.({ ...origin, service, operation, input, answerWith: (other) => void (answer = other) });
    if (this.denied.has(operation)) throw awsError('AccessDenied', 403, 'Not authorized.');
    return answer(carryOut);
  }

  /** Takes a template's properties. The double's only key is `id`, whatever they say. */
  createTable(TableName: string, { TimeToLiveSpecification: ttl }: any = {}): Table {
    const table = new TaggedTable(this.clock);
    const TableArn = `arn:aws:dynamodb:${this.region}:${this.account}:table/${TableName}`;
    Object.assign(table.description, { TableName, TableArn, CreationDateTime: protocolDate(this.clock.now()) });
    table.ttl = ttl?.Enabled
      ? { TimeToLiveStatus: 'ENABLED', AttributeName: ttl.AttributeName }
      : { TimeToLiveStatus: 'DISABLED' };
    this.tables.set(TableName, table);
    return table;
  }

  table(nameOrArn: string): Table {
    const table = this.tables.get(nameOrArn.split('/').at(-1)!);
    if (!table) throw awsError('ResourceNotFoundException', 400, 'Requested resource not found');
    return table;
  }

  private callDynamoDb(operation: string, input: any): unknown {
    if (operation === 'ListTables') {
      const names = [...this.tables.keys()].sort().filter((name) => name > (input.ExclusiveStartTableName ?? ''));
      const TableNames = names.slice(0, input.Limit);
      return { TableNames, LastEvaluatedTableName: names.length > input.Limit ? TableNames.at(-1) : undefined };
    }
    if (operation === 'CreateTable') return { TableDescription: this.createTable(input.TableName).description };
    const table = this.table(input.TableName ?? input.ResourceArn);
    if (operation === 'DeleteTable') return (this.tables.delete(input.TableName), {});
    if (input.Select === 'COUNT') return { Count: Math.min(table.items.size, input.Limit) };
    return table.call(operation, input);
  }
}

const SERVICE_NAMES: Record<string, string> = {
  'SageMaker FeatureStore Runtime': 'records',
  CloudFormation: 'cloudFormation',
  DynamoDB: 'dynamoDb',
  SFN: 'stepFunctions',
};

/** The name under which an account knows the service of an SDK client. */
export function serviceOf({ config: { serviceId } }: { config: { serviceId: string } }): string {
  return SERVICE_NAMES[serviceId] ?? serviceId.toLowerCase();
}

export const isSageMaker = (service: string) => service === 'sagemaker' || service === 'records';
