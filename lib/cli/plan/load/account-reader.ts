import {
  DescribeTableCommand,
  DescribeTimeToLiveCommand,
  ScanCommand,
  type TableDescription,
  type TimeToLiveDescription,
} from '@aws-sdk/client-dynamodb';
import { GetTableCommand, GlueClient } from '@aws-sdk/client-glue';
import { DescribeStateMachineCommand, SFNClient } from '@aws-sdk/client-sfn';
import { configIn, type EnforcerConfig } from '../../../core/enforcer-config';
import { holdIn, type Hold } from '../../../core/legal-hold';
import type { Template } from '../../../core/template';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../../../engine/concurrency';
import { classifyError, ignoring } from '../../../engine/errors';
import { describeGroup, listGroupNames, listTags, type DescribedGroup } from '../../../stores/online/describe-group';
import { listTableTags } from '../../../stores/table/tags';
import type { Aws } from '../../aws';
import { findOwner, type Owner } from '../../owner';
import { readDeployed, readExports, type DeployedStack } from './deployed';

/** `busy` is a table that is being created or deleted. `throttled` means that waiting did not help. */
type TableTtlResult =
  | { readonly state: 'found'; readonly ttl: TimeToLiveDescription }
  | { readonly state: 'missing' | 'busy' | 'throttled' };

/** Every read that `plan` makes in one account and region. */
export class AccountReader {
  private listedNames?: Promise<string[]>;
  private describedGroups?: Promise<DescribedGroup[]>;

  /** `fallback` makes the calls that `preferred` is denied: a customized lookup role may allow less than its user. */
  public constructor(
    private readonly preferred: Aws,
    private readonly fallback?: Aws,
  ) {}

  public now(): number {
    return this.preferred.bestClock.now();
  }

  public stack(name: string, declared: Template | undefined): Promise<DeployedStack | undefined> {
    return this.read((aws) => readDeployed(aws, name, declared));
  }

  public exports(): Promise<Map<string, string>> {
    return this.read(readExports);
  }

  public owner(types: readonly string[], name: string): Promise<Owner | undefined> {
    return this.read((aws) => findOwner(aws, types, name));
  }

  public group(name: string): Promise<DescribedGroup | undefined> {
    return this.read((aws) => describeGroup(aws.sagemaker, name));
  }

  /** They are listed once, however many rows of a plan ask. */
  public groupNames(): Promise<string[]> {
    return (this.listedNames ??= this.read((aws) => listGroupNames(aws.sagemaker)));
  }

  /** The groups that the credentials may describe. They are read once. */
  public allGroups(): Promise<DescribedGroup[]> {
    const describe = (name: string): Promise<DescribedGroup | undefined> => this.group(name).catch(ignoring('denied'));
    this.describedGroups ??= this.groupNames()
      .then((names) => mapConcurrently(names, CONTROL_PLANE_CONCURRENCY, describe))
      .then((groups) => groups.filter((group) => group !== undefined));
    return this.describedGroups;
  }

  public tags(group: DescribedGroup): Promise<Map<string, string>> {
    return this.read((aws) => listTags(aws.sagemaker, group.FeatureGroupArn));
  }

  /** Undefined also if the tags are denied. */
  public groupHold(group: DescribedGroup): Promise<Hold | undefined> {
    return this.tags(group).then((tags) => holdIn(tags.keys()), ignoring('denied'));
  }

  /** Undefined also if the table or its tags are denied. */
  public tableHold(name: string): Promise<Hold | undefined> {
    return this.table(name)
      .then((table) => this.read((aws) => listTableTags(aws.dynamoDb, String(table?.TableArn))))
      .then((tags) => holdIn(tags.keys()), ignoring('denied'));
  }

  public async table(TableName: string): Promise<TableDescription | undefined> {
    return (await this.read((aws) => aws.dynamoDb.send(new DescribeTableCommand({ TableName })))).Table;
  }

  /** `DescribeTable`'s count is up to six hours old, so this looks for one item. In doubt, a table that exists has some. */
  public async mayHaveItems(TableName: string): Promise<boolean> {
    const request = new ScanCommand({ TableName, Select: 'COUNT', Limit: 1, ConsistentRead: true });
    try {
      const { Count, LastEvaluatedKey } = await this.read((aws) => aws.dynamoDb.send(request));
      return Count !== 0 || LastEvaluatedKey !== undefined;
    } catch (error) {
      if (classifyError(error) === 'other') throw error;
      return (error as Error).name !== 'ResourceNotFoundException';
    }
  }

  public async tableTtl(TableName: string): Promise<TableTtlResult> {
    try {
      const reply = await this.read((aws) => aws.dynamoDb.send(new DescribeTimeToLiveCommand({ TableName })));
      return { state: 'found', ttl: reply.TimeToLiveDescription ?? {} };
    } catch (error) {
      const { name, message } = error as Error;
      if (name === 'ResourceNotFoundException') return { state: 'missing' };
      // An invalid name has the same error code, and is reported as a failed constraint.
      if (name === 'ValidationException' && !message.includes('constraint')) return { state: 'busy' };
      if (classifyError(error) === 'throttled') return { state: 'throttled' };
      throw error;
    }
  }

  /** Undefined if Glue did not say. `glue:GetTable` is optional, so a failed call does not fail the plan. */
  public async hasGlueTable(DatabaseName: string, Name: string): Promise<boolean | undefined> {
    try {
      const { Table } = await this.read((aws) =>
        aws.client(GlueClient).send(new GetTableCommand({ DatabaseName, Name })),
      );
      return Table && true;
    } catch (error) {
      if (classifyError(error) === 'other') throw error;
      return (error as Error).name === 'EntityNotFoundException' ? false : undefined;
    }
  }

  /** Undefined if Step Functions did not say. */
  public async enforcer(stateMachineArn: string): Promise<EnforcerConfig | undefined> {
    const request = new DescribeStateMachineCommand({ stateMachineArn });
    try {
      const { definition = '{}' } = await this.read((aws) => aws.client(SFNClient).send(request));
      return configIn(JSON.parse(definition));
    } catch (error) {
      if (classifyError(error) === 'other') throw error;
      return undefined;
    }
  }

  private async read<Result>(call: (aws: Aws) => Promise<Result>): Promise<Result> {
    try {
      return await call(this.preferred);
    } catch (error) {
      if (this.fallback && classifyError(error) === 'denied') return call(this.fallback);
      throw error;
    }
  }
}
