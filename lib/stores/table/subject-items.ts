import {
  DeleteItemCommand,
  GetItemCommand,
  QueryCommand,
  ScanCommand,
  type AttributeValue,
  type DynamoDBClient,
  type ScanCommandInput,
  type ScanCommandOutput,
  type TableDescription,
} from '@aws-sdk/client-dynamodb';
import { keyNamesOf } from './inspect';
import { attributeOf, type Item } from './item-attributes';
import { projecting, restoreKey, storeKey, type StoredKey } from './requests';

/** How the items with one value of an attribute can be found without a scan. */
export interface Lookup {
  /** Absent for the table's own partition key. */
  readonly index?: string;
  readonly type: StoredKey[number][1];
}

export interface ItemsPage {
  readonly items: readonly Item[];
  readonly units: number;
  readonly after?: StoredKey;
}

/** An index leaves out the items that lack its sort key, so only one whose sort key every item has will do. */
export function lookupOf(table: TableDescription, attribute: string): Lookup | undefined {
  const type = table.AttributeDefinitions?.find(({ AttributeName }) => AttributeName === attribute)?.AttributeType;
  const keyNames = keyNamesOf(table);
  if (type && keyNames[0] === attribute) return { type };
  const index = table.GlobalSecondaryIndexes?.find((one) => {
    const [partitionKey, ...others] = keyNamesOf(one);
    const hasOnePartitionKey = one.KeySchema?.filter(({ KeyType }) => KeyType === 'HASH').length === 1;
    const isComplete = one.IndexStatus === 'ACTIVE' && others.every((name) => keyNames.includes(name));
    return partitionKey === attribute && hasOnePartitionKey && isComplete;
  });
  return type && index && { type, index: index.IndexName };
}

/** A String as it is, a Number as DynamoDB writes it, and a Binary in Base64. */
export function textOf(value: AttributeValue | undefined): string | undefined {
  return value?.S ?? value?.N ?? (value?.B && Buffer.from(value.B).toString('base64'));
}

/** The texts in a set, a list or a map, at any depth. */
export function textsWithin(value: AttributeValue | undefined): string[] {
  const { SS = [], NS = [], BS = [], L = [], M = {} } = value ?? {};
  const members: AttributeValue[] = [...BS.map((B) => ({ B })), ...L, ...Object.values(M)];
  return [...SS, ...NS, ...members.flatMap((member) => textOf(member) ?? textsWithin(member))];
}

/** The items of one table. It reads no attribute but the keys and `attributes`. */
export class SubjectItems {
  public constructor(
    private readonly client: DynamoDBClient,
    /** As the table was inspected. Its name alone would mean a table of the caller's own account. */
    private readonly TableName: string,
    private readonly keyNames: readonly string[],
    private readonly attributes: readonly string[],
  ) {}

  public async scan(Segment: number, TotalSegments: number, Limit: number, after?: StoredKey): Promise<ItemsPage> {
    const input = { ...this.paged(this.attributes, Limit, after), Segment, TotalSegments, ConsistentRead: true };
    return pageOf(await this.client.send(new ScanCommand(input)));
  }

  /** An index gives only the keys and this one attribute, and may be a moment behind. */
  public async query(
    attribute: string,
    { index: IndexName, type }: Lookup,
    text: string,
    Limit: number,
    after?: StoredKey,
  ): Promise<ItemsPage> {
    const input = this.paged([attribute], Limit, after);
    const command = new QueryCommand({
      ...input,
      IndexName,
      ConsistentRead: IndexName === undefined,
      KeyConditionExpression: '#subject = :subject',
      ExpressionAttributeNames: { ...input.ExpressionAttributeNames, '#subject': attribute },
      ExpressionAttributeValues: restoreKey([[':subject', type, text]]),
    });
    return pageOf(await this.client.send(command));
  }

  public async get(key: StoredKey): Promise<{ item?: Item; units: number }> {
    const input = { ...this.projection(this.attributes), Key: restoreKey(key), ConsistentRead: true };
    const { Item: item, ConsumedCapacity } = await this.client.send(new GetItemCommand(input));
    return { item, units: ConsumedCapacity?.CapacityUnits ?? 1 };
  }

  /** Deletes the item only if `attribute` is still as it was read. Gives the capacity units. */
  public async delete(item: Item, attribute: string): Promise<number> {
    const command = new DeleteItemCommand({
      TableName: this.TableName,
      Key: restoreKey(this.keyOf(item)),
      ConditionExpression: '#subject = :subject',
      ExpressionAttributeNames: { '#subject': attribute },
      ExpressionAttributeValues: { ':subject': attributeOf(item, attribute) as AttributeValue },
      ReturnConsumedCapacity: 'TOTAL',
    });
    return (await this.client.send(command)).ConsumedCapacity?.CapacityUnits ?? 1;
  }

  public keyOf(item: Item): StoredKey {
    return storeKey(item, { keyNames: this.keyNames });
  }

  private paged(attributes: readonly string[], Limit: number, after: StoredKey | undefined): ScanCommandInput {
    const ExclusiveStartKey = after && restoreKey(after);
    return { ...this.projection(attributes), Select: 'SPECIFIC_ATTRIBUTES', Limit, ExclusiveStartKey };
  }

  private projection(attributes: readonly string[]): ScanCommandInput {
    return { TableName: this.TableName, ...projecting([...this.keyNames, ...attributes]) };
  }
}

function pageOf({ Items: items = [], LastEvaluatedKey: last, ConsumedCapacity }: ScanCommandOutput): ItemsPage {
  const after = last && storeKey(last, { keyNames: Object.keys(last) });
  return { items, units: ConsumedCapacity?.CapacityUnits ?? 1, after };
}
