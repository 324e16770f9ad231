import {
  DescribeContinuousBackupsCommand,
  DescribeTableCommand,
  DescribeTimeToLiveCommand,
  type DynamoDBClient,
  type GlobalSecondaryIndexDescription,
  type TableDescription,
} from '@aws-sdk/client-dynamodb';
import type { EnforcerTarget } from '../../core/enforcer-config';
import { show } from '../../core/problems';
import { DEFAULT_RECOVERY_DAYS } from '../../core/worst-case';
import { tableHold } from '../holds';
import type { StoreInspection } from '../store';

/** What the user says about a table. */
export interface TableSpec extends Pick<EnforcerTarget, 'fromAttribute' | 'convert' | 'items' | 'allowGlobalTable'> {
  /** Its name or ARN. */
  readonly name: string;
}

/** A table whose items can be checked and repaired. */
export interface UsableTable extends TableSpec {
  readonly ttlAttribute: string;
  readonly convert: boolean;
  readonly arn: string;
  readonly keyNames: readonly string[];
  /** Capacity units a second. Absent for an on-demand table with no maximum. */
  readonly readCapacity?: number;
  readonly writeCapacity?: number;
  /** The other regions of a global table. */
  readonly replicaRegions: readonly string[];
  /** The days for which point-in-time recovery keeps data: 0 if it is off, and absent if that couldn't be read. */
  readonly recoveryDays?: number;
}

export type TableFacts = Omit<UsableTable, 'ttlAttribute' | 'convert'>;

export type Obstacle =
  | { readonly rule: 'table-missing' | 'table-ttl-off'; readonly details: Record<string, never> }
  | { readonly rule: 'table-not-active'; readonly details: { readonly status: string } }
  | {
      readonly rule: 'ttl-attribute-is-key' | 'from-is-ttl-attribute';
      readonly details: { readonly attribute: string };
    };

/** It has either a `table` and an `identity`, or an `obstacle`. */
export interface TableInspection extends StoreInspection {
  readonly table?: UsableTable;
  readonly obstacle?: Obstacle;
}

export async function inspectTable(client: DynamoDBClient, target: TableSpec): Promise<TableInspection> {
  const inspection = await recheckTable(client, target);
  if (!inspection.table) return inspection;
  return { ...inspection, table: { ...inspection.table, recoveryDays: await recoveryDaysOf(client, target.name) } };
}

/** It leaves out point-in-time recovery, so that an outage of that call doesn't hold up each step. */
export async function recheckTable(client: DynamoDBClient, target: TableSpec): Promise<TableInspection> {
  try {
    const { Table: table = {} } = await client.send(new DescribeTableCommand({ TableName: target.name }));
    const status = String(table.TableStatus);
    if (status !== 'ACTIVE' && status !== 'UPDATING') return blocked({ rule: 'table-not-active', details: { status } });

    const inspection = await inspectTtl(client, target, table);
    return { ...inspection, hold: await tableHold(client, String(table.TableArn)) };
  } catch (error) {
    if ((error as Error).name === 'ResourceNotFoundException') return blocked({ rule: 'table-missing', details: {} });
    throw error;
  }
}

async function inspectTtl(
  client: DynamoDBClient,
  target: TableSpec,
  table: TableDescription,
): Promise<TableInspection> {
  const ttl = await client.send(new DescribeTimeToLiveCommand({ TableName: target.name }));
  const { TimeToLiveStatus, AttributeName: attribute } = ttl.TimeToLiveDescription ?? {};
  if (attribute === undefined || (TimeToLiveStatus !== 'ENABLED' && TimeToLiveStatus !== 'ENABLING')) {
    return blocked({ rule: 'table-ttl-off', details: {} }, 'off');
  }
  const liveTtl = `on ${show(attribute)}`;
  if (isUnwritableKey(table, attribute)) {
    return blocked({ rule: 'ttl-attribute-is-key', details: { attribute } }, liveTtl);
  }
  if (attribute === target.fromAttribute) {
    return blocked({ rule: 'from-is-ttl-attribute', details: { attribute } }, liveTtl);
  }
  const rules = { ttlAttribute: attribute, fromAttribute: target.fromAttribute, convert: target.convert === true };
  const { items, allowGlobalTable } = target;
  return {
    // A change of these attributes changes the expiries, so it stops a run, as a new table does.
    identity: JSON.stringify([table.TableArn, table.TableId, ...Object.values(rules)]),
    liveTtl,
    mustScan: false,
    createdAt: table.CreationDateTime?.getTime(),
    table: { ...rules, items, allowGlobalTable, ...factsOf(table, attribute) },
  };
}

function blocked(obstacle: Obstacle, liveTtl?: string): TableInspection {
  return { obstacle, liveTtl, mustScan: false };
}

/** This only adds a note to the result, so a failure doesn't stop the work. */
export async function recoveryDaysOf(client: DynamoDBClient, name: string): Promise<number | undefined> {
  const backups = await client.send(new DescribeContinuousBackupsCommand({ TableName: name })).catch(() => undefined);
  if (backups === undefined) return undefined;
  const recovery = backups.ContinuousBackupsDescription?.PointInTimeRecoveryDescription;
  return recovery?.PointInTimeRecoveryStatus === 'ENABLED'
    ? (recovery.RecoveryPeriodInDays ?? DEFAULT_RECOVERY_DAYS)
    : 0;
}

/** A key of the table can't be updated. A key of an index can, but only with a value of its declared type. */
function isUnwritableKey(table: TableDescription, attribute: string): boolean {
  const declared = table.AttributeDefinitions?.find(({ AttributeName }) => AttributeName === attribute);
  return keyNamesOf(table).includes(attribute) || (declared !== undefined && declared.AttributeType !== 'N');
}

/** @param attribute the one that is written. A deletion has none, and reaches every index. */
export function factsOf(table: TableDescription, attribute?: string): TableFacts {
  const arn = String(table.TableArn);
  // A throttled index throttles its table, so each index that a write reaches counts too.
  const written = [
    table,
    ...(table.GlobalSecondaryIndexes ?? []).filter((index) => attribute === undefined || holds(index, attribute)),
  ];
  return {
    name: String(table.TableName),
    arn,
    keyNames: keyNamesOf(table),
    readCapacity: lowest([
      table.ProvisionedThroughput?.ReadCapacityUnits,
      table.OnDemandThroughput?.MaxReadRequestUnits,
    ]),
    writeCapacity: lowest(
      written.flatMap((one) => [
        one.ProvisionedThroughput?.WriteCapacityUnits,
        one.OnDemandThroughput?.MaxWriteRequestUnits,
      ]),
    ),
    replicaRegions: (table.Replicas ?? [])
      .map(({ RegionName }) => String(RegionName))
      .filter((region) => region !== arn.split(':')[3]),
  };
}

export function keyNamesOf({ KeySchema = [] }: Pick<TableDescription, 'KeySchema'>): string[] {
  return KeySchema.map(({ AttributeName }) => String(AttributeName));
}

function holds(index: GlobalSecondaryIndexDescription, attribute: string): boolean {
  const { ProjectionType, NonKeyAttributes = [] } = index.Projection ?? {};
  return ProjectionType === 'ALL' || [...keyNamesOf(index), ...NonKeyAttributes].includes(attribute);
}

/** DynamoDB gives 0 for the provisioned capacity of an on-demand table, and -1 for no maximum. */
function lowest(capacities: readonly (number | undefined)[]): number | undefined {
  const limits = capacities.map(Number).filter((units) => units > 0);
  return limits.length > 0 ? Math.min(...limits) : undefined;
}
