import { isDeepStrictEqual } from 'node:util';
import { DynamoDB, type AttributeValue } from '@aws-sdk/client-dynamodb';
import { aws_dynamodb as dynamodb, aws_kms as kms, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import { TableItems, TableWithTtl, Ttl } from '../../lib';
import { DAY_SECONDS } from '../../lib/core/time';
import { declareEnforcer, runEnforcer } from './enforcer-runs';
import { report, type Trial } from './trial';

export const TABLE_SHAPE = {
  partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
  timeToLiveAttribute: 'expires_at',
};

const OLD_CART = 'CART#old';
const AGES_IN_DAYS = { [OLD_CART]: 3, 'CART#young': 0, 'CUSTOMER#old': 3 };

type Item = Record<string, AttributeValue>;

/** Has a real enforcer warn in one run, and make an old item expire in the next. It throws if a run ends wrongly. */
export async function checkTableEnforcer(trial: Trial, keyArn: string | undefined): Promise<void> {
  const TableName = trial.nameOf('carts');
  const failure = await trial.deploy('table', (stack) => declare(stack, TableName, keyArn));
  if (failure) throw new Error(`Deploy a table and its enforcer: ${failure}`);

  const client = new DynamoDB({ region: trial.env.region });
  const items = Object.entries(AGES_IN_DAYS).map(([id, days]) => ({
    id: { S: id },
    updated_at: { N: String(Math.floor(Date.now() / 1_000) - days * DAY_SECONDS) },
    // The enforcer's policy doesn't name this attribute.
    note: { S: 'private' },
  }));
  for (const Item of items) await client.putItem({ TableName, Item });

  async function stateOf(written: (typeof items)[number]): Promise<string> {
    const { Item } = await client.getItem({ TableName, Key: { id: written.id }, ConsistentRead: true });
    if (!Item) return 'deleted';
    if (isDeepStrictEqual(Item, written)) return 'unchanged';
    const expired: Item = { ...written, expires_at: { N: String(Number(written.updated_at.N) + DAY_SECONDS) } };
    return isDeepStrictEqual(Item, expired) ? 'expired at its limit' : `changed to ${JSON.stringify(Item)}`;
  }

  async function expectRun(title: string, expected: { oldCart: string[]; rule: string }): Promise<void> {
    const rules = await runEnforcer(trial, 'table');
    const states = await Promise.all(items.map(async (item) => [item.id.S, await stateOf(item)]));
    const facts = `${states.map((one) => one.join(' ')).join(', ')}, findings ${rules.join(', ')}`;
    const isRight = states.every(([id, state]) => (id === OLD_CART ? expected.oldCart : ['unchanged']).includes(state));
    if (!isRight || !rules.includes(expected.rule)) throw new Error(`${title}, but it left: ${facts}.`);
    report(title, facts);
  }

  await expectRun('The first run only warns', { oldCart: ['unchanged'], rule: 'deletions-start' });
  // DynamoDB may delete the item as soon as it has expired.
  await expectRun('The second repairs the old cart', {
    oldCart: ['expired at its limit', 'deleted'],
    rule: 'items-repaired',
  });
  report("Items with an attribute that dynamodb:Attributes doesn't allow", 'scanned and repaired');
  if (keyArn) report('A table with a customer key, on which the enforcer has only kms:Decrypt', 'scanned and repaired');
}

function declare(stack: Stack, tableName: string, keyArn: string | undefined): void {
  const key = keyArn ? kms.Key.fromKeyArn(stack, 'Key', keyArn) : undefined;
  const table = new TableWithTtl(stack, 'Table', {
    ...TABLE_SHAPE,
    tableName,
    encryption: key && dynamodb.TableEncryptionV2.customerManagedKey(key),
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const items = TableItems.withPrefix('id', 'CART#');
  declareEnforcer(stack).addTable(table, { ttl: Ttl.days(1), fromAttribute: 'updated_at', items });
}
