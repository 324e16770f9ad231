import { createHash } from 'node:crypto';
import type { AttributeValue, ScanCommandInput, UpdateItemCommandInput } from '@aws-sdk/client-dynamodb';
import { matchesOf } from '../../core/item-selection';
import { SIGNATURE_ATTRIBUTES } from '../../core/item-signatures';
import { rememberLast } from '../../core/remember-last';
import type { UsableTable } from './inspect';
import { attributeOf, hasMatch, type Item } from './item-attributes';

/** An item's key as JSON: the name, type and value of each attribute. A binary value is in Base64. */
export type StoredKey = readonly (readonly [name: string, type: 'S' | 'N' | 'B', value: string])[];

export function storeKey(item: Item, { keyNames }: Pick<UsableTable, 'keyNames'>): StoredKey {
  return keyNames.map((name) => {
    const { S, N, B } = item[name] as AttributeValue;
    if (B !== undefined) return [name, 'B', Buffer.from(B).toString('base64')];
    return N === undefined ? [name, 'S', String(S)] : [name, 'N', N];
  });
}

/** An item's key as the AWS CLI takes it. */
export function keyJson(item: Item, table: UsableTable): object {
  return Object.fromEntries(storeKey(item, table).map(([name, type, value]) => [name, { [type]: value }]));
}

/** Tells an item from the others of its segment, in much less space than its key can take. */
export function fingerprintOf(item: Item, table: UsableTable): string {
  return createHash('sha256')
    .update(JSON.stringify(storeKey(item, table)))
    .digest('base64')
    .slice(0, 10);
}

export function restoreKey(key: StoredKey): Item {
  const valueOf = (type: string, value: string): AttributeValue => {
    if (type === 'B') return { B: Buffer.from(value, 'base64') };
    return type === 'N' ? { N: value } : { S: value };
  };
  return Object.fromEntries(key.map(([name, type, value]) => [name, valueOf(type, value)]));
}

/** The attributes by which an item is judged or selected, each once. Their placeholders are slow to build for each item. */
const attributesOf = rememberLast(({ ttlAttribute, fromAttribute, items }: UsableTable) => {
  const judged = [ttlAttribute, fromAttribute ?? [], SIGNATURE_ATTRIBUTES].flat();
  const names = new Set([...judged, ...matchesOf(items).map(({ attribute }) => attribute)]);
  return [...names].map((name, at) => ({ name, isJudged: judged.includes(name), alias: `#a${at}`, read: `:a${at}` }));
});

type Projection = Pick<
  ScanCommandInput,
  'ProjectionExpression' | 'ExpressionAttributeNames' | 'ReturnConsumedCapacity'
>;

/** Makes a Scan or a GetItem return only the keys and the attributes by which an item is judged or selected. */
export function projectionOf(table: UsableTable): Projection {
  return projecting([...table.keyNames, ...attributesOf(table).map(({ name }) => name)]);
}

export function projecting(attributes: readonly string[]): Projection {
  // DynamoDB refuses a projection that names an attribute twice.
  const placeholders = Object.fromEntries([...new Set(attributes)].map((name, index) => [`#a${index}`, name]));
  return {
    ProjectionExpression: Object.keys(placeholders).join(', '),
    ExpressionAttributeNames: placeholders,
    ReturnConsumedCapacity: 'TOTAL',
  };
}

/**
 * An update that sets only the TTL attribute. Its condition is that the item exists, and that the attributes by which it
 * was selected and judged are as they were read.
 */
export function updateInput(table: UsableTable, item: Item, expiry: number, TableName: string): UpdateItemCommandInput {
  const { keyNames, ttlAttribute } = table;
  const match = matchesOf(table.items).find((one) => hasMatch(item, one));
  const names: Record<string, string> = { '#key': String(keyNames[0]), '#ttl': ttlAttribute };
  const values: Record<string, AttributeValue> = { ':expiry': { N: String(expiry) } };
  let condition = 'attribute_exists(#key)';
  for (const { name, isJudged, alias, read } of attributesOf(table)) {
    if (!isJudged && name !== match?.attribute) continue;
    const value = attributeOf(item, name);
    names[alias] = name;
    if (value) values[read] = value;
    condition += value ? ` AND ${alias} = ${read}` : ` AND attribute_not_exists(${alias})`;
  }
  return {
    TableName,
    Key: Object.fromEntries(keyNames.map((name) => [name, item[name] as AttributeValue])),
    UpdateExpression: 'SET #ttl = :expiry',
    ConditionExpression: condition,
    ExpressionAttributeNames: names,
    ExpressionAttributeValues: values,
    ReturnConsumedCapacity: 'TOTAL',
  };
}
