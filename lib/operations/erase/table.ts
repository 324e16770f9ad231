import { DescribeTableCommand, type DynamoDBClient, type TableDescription } from '@aws-sdk/client-dynamodb';
import { HOUR_SECONDS } from '../../core/time';
import { count } from '../../core/words';
import { ignoring } from '../../engine/errors';
import { withRetries, type RetryPolicy } from '../../engine/retries';
import { tableHold } from '../../stores/holds';
import { factsOf, recoveryDaysOf, type TableFacts } from '../../stores/table/inspect';
import { attributeOf } from '../../stores/table/item-attributes';
import type { StoredKey } from '../../stores/table/requests';
import { lookupOf, SubjectItems, textOf, type Lookup } from '../../stores/table/subject-items';
import { CALLS_PER_SEGMENT } from '../retention/table/pages';
import { LEAST_RATE_PER_SEGMENT, ratesOf } from '../retention/table/phases';
import { tableFinding } from '../retention/table/rules';
import type { Eraser, ErasureInspection, ErasureProgress, Failure, Hit, LookPage, Settle, Step } from './job';
import { queryPages, scanPages } from './table-find';

const MAX_DELETIONS = 3;
/** The item has changed since it was read. */
const CONFLICTS = [
  'ConditionalCheckFailedException',
  'TransactionConflictException',
  'ReplicatedWriteConflictException',
];

export interface TableErasureInspection extends ErasureInspection {
  readonly table?: TableFacts;
  /** Absent if the table has to be scanned. */
  readonly lookup?: Lookup;
  /** For each attribute: whether it is a key of the table or an index, and a Number. */
  readonly areNumbers?: readonly boolean[];
}

export type TableStep = Step<TableErasureInspection>;

/** A DynamoDB table, whose TTL need not be on. */
export class TableEraser implements Eraser<TableErasureInspection> {
  public readonly store = 'table';

  public constructor(
    private readonly client: DynamoDBClient,
    private readonly nameOrArn: string,
    private readonly attributes: readonly string[],
  ) {}

  public async inspect(policy: RetryPolicy): Promise<TableErasureInspection> {
    const inspection = await this.recheck(policy);
    if (inspection.identity === undefined) return inspection;
    const recoveryDays = await recoveryDaysOf(withRetries(this.client, policy), this.nameOrArn);
    return { ...inspection, copies: [...recoveryCopies(recoveryDays), ...inspection.copies] };
  }

  public async recheck(policy: RetryPolicy): Promise<TableErasureInspection> {
    const client = withRetries(this.client, policy);
    const command = new DescribeTableCommand({ TableName: this.nameOrArn });
    const table = (await client.send(command).catch(ignoring('ResourceNotFoundException')))?.Table;
    const nothing = { findings: [], copies: [], lagSeconds: HOUR_SECONDS };
    if (!table) return { ...nothing, findings: [tableFinding('table-missing', {})] };
    const status = String(table.TableStatus);
    if (!['ACTIVE', 'UPDATING'].includes(status)) {
      return { ...nothing, findings: [tableFinding('table-not-active', { status })] };
    }
    const lookups = this.attributes.map((attribute) => lookupOf(table, attribute));
    // With several attributes, an item could be found, and counted, once for each.
    const lookup = lookups.length === 1 ? lookups[0] : undefined;
    const facts = factsOf(table);
    return {
      ...nothing,
      identity: JSON.stringify([table.TableArn, table.TableId]),
      table: { ...facts, readCapacity: readCapacityOf(table, lookup) },
      lookup,
      undeclared: this.attributes.filter(
        (name) => !table.AttributeDefinitions?.some(({ AttributeName }) => AttributeName === name),
      ),
      areNumbers: lookups.map((one) => one?.type === 'N'),
      copies: copiesOf(table, facts),
      hold: await tableHold(client, String(table.TableArn)),
    };
  }

  public partsOf(progress: ErasureProgress<TableErasureInspection>): number {
    return Math.min(progress.job.workers, Math.ceil(this.ratesOf(progress).read / LEAST_RATE_PER_SEGMENT));
  }

  /** Each deleted item is also read twice. */
  public ratesOf({ job, inspection }: ErasureProgress<TableErasureInspection>): { read: number; write: number } {
    const { read, write } = ratesOf(inspection.table as TableFacts, job);
    return { read, write: Math.min(write, read / 2) };
  }

  public isNumeric({ areNumbers }: TableErasureInspection, column: number): boolean {
    return areNumbers?.[column] === true;
  }

  public find(step: TableStep): AsyncIterable<LookPage> {
    const { lookup } = step.inspection;
    return lookup ? queryPages(this.itemsFor(step), lookup, step) : scanPages(this.itemsFor(step), step);
  }

  public erase(hits: readonly Hit[], step: TableStep, settle: Settle): Promise<void> {
    const items = this.itemsFor(step);
    return step.pipeline.forEach(hits, CALLS_PER_SEGMENT, async (hit) =>
      settle(hit, await eraseItem(items, JSON.parse(hit.at) as StoredKey, step)),
    );
  }

  private itemsFor({ inspection, pipeline }: TableStep): SubjectItems {
    const client = withRetries(this.client, pipeline.context);
    return new SubjectItems(client, this.nameOrArn, (inspection.table as TableFacts).keyNames, this.attributes);
  }
}

async function eraseItem(items: SubjectItems, key: StoredKey, step: TableStep): Promise<Failure | undefined> {
  const { people, pipeline } = step;
  for (let deletions = 0; ; deletions++) {
    const { item } = await items.get(key);
    const attribute = people.attributes.find(
      (name, column) => item && people.withValue(column, textOf(attributeOf(item, name))).length > 0,
    );
    if (!item || attribute === undefined) return undefined;
    if (deletions === MAX_DELETIONS) return { reason: 'it was written again, or DynamoDB kept it' };
    await pipeline.context.checkAgain?.();
    const units = await items.delete(item, attribute).catch(ignoring(...CONFLICTS));
    // The batch has booked one unit for each item.
    pipeline.limiter.charge(Math.max(0, (units ?? 1) - 1));
  }
}

function readCapacityOf(table: TableDescription, lookup: Lookup | undefined): number | undefined {
  const index = table.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === lookup?.index);
  const capacities = [table, index].flatMap((one) => (one && factsOf(one).readCapacity) ?? []);
  return capacities.length > 0 ? Math.min(...capacities) : undefined;
}

function recoveryCopies(days: number | undefined): string[] {
  if (days === undefined)
    return ['Point-in-time recovery may keep deleted items for 35 days. Its setting was not read.'];
  return days > 0 ? [`Point-in-time recovery keeps deleted items for ${count(days, 'day')}.`] : [];
}

function copiesOf(table: TableDescription, { replicaRegions }: TableFacts): string[] {
  return [
    table.StreamSpecification?.StreamEnabled && "The table's stream keeps deleted items for a day, and passes them on.",
    replicaRegions.length > 0 &&
      `A deletion reaches the replicas in ${replicaRegions.join(', ')}, which were not read. Each has its own ` +
        'point-in-time recovery, which may keep deleted items for 35 days.',
  ].filter((text) => typeof text === 'string');
}
