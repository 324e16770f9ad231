import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDB, paginateScan, waitUntilTableExists, type AttributeValue } from '@aws-sdk/client-dynamodb';
import type { CfnResource, Stack } from 'aws-cdk-lib';
import { TableWithTtl } from '../../lib';
import { listAll } from '../../lib/engine/concurrency';
import { ignoring } from '../../lib/engine/errors';
import { projecting } from '../../lib/stores/table/requests';
import { TABLE_SHAPE } from './table-enforcer';
import { PATIENCE_MS, report, type Trial } from './trial';

const ITEMS = 12;
const SEGMENTS = 2;
/** AWS says that enabling can take an hour, which is too long to wait for. */
const ENABLING_SECONDS = 120;
const BURST_CALLS = 20;
const SPACED_CALLS = 3;

/** What DynamoDB does with a single-region table that no stack has made. */
export async function askDynamoDb(trial: Trial): Promise<void> {
  trial.stopIfInterrupted();
  const client = new DynamoDB({ region: trial.env.region });
  const TableName = trial.nameOf('plain');
  trial.alsoRemove(`the table ${TableName}`, () =>
    client.deleteTable({ TableName }).catch(ignoring('ResourceNotFoundException')),
  );
  await client.createTable({
    TableName,
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
    BillingMode: 'PAY_PER_REQUEST',
  });
  await waitUntilTableExists({ client, minDelay: 2, maxDelay: 10, maxWaitTime: PATIENCE_MS / 1_000 }, { TableName });

  report('A Scan that starts after a key from within a page', await continueScans(client, TableName));
  report('TTL after it is turned on', await enableTtl(trial, client, TableName));
  report('cdk import of the table as a TableWithTtl', await importTable(trial, TableName));
  // Last, so that it throttles nothing else.
  report('DescribeTimeToLive', await describeRepeatedly(trial, TableName));
}

async function continueScans(client: DynamoDB, TableName: string): Promise<string> {
  for (let number = 0; number < ITEMS; number++)
    await client.putItem({ TableName, Item: { id: { S: `item-${number}` } } });
  let right = 0;
  for (let Segment = 0; Segment < SEGMENTS; Segment++) {
    const request = { TableName, Segment, TotalSegments: SEGMENTS, ConsistentRead: true, ...projecting(['id']) };
    const keysAfter = (ExclusiveStartKey?: Record<string, AttributeValue>) =>
      listAll(paginateScan({ client }, { ...request, ExclusiveStartKey }), (page) => page.Items);
    const keys = await keysAfter();
    for (const [at, key] of keys.entries()) {
      const rest = await keysAfter(key).catch(ignoring('ValidationException'));
      if (JSON.stringify(rest) === JSON.stringify(keys.slice(at + 1))) right++;
    }
  }
  return `gives the rest of its segment for ${right} of ${ITEMS} keys`;
}

/** This is the table's only change of TTL, because DynamoDB allows one an hour. */
async function enableTtl(trial: Trial, client: DynamoDB, TableName: string): Promise<string> {
  const TimeToLiveSpecification = { Enabled: true, AttributeName: TABLE_SHAPE.timeToLiveAttribute };
  await client.updateTimeToLive({ TableName, TimeToLiveSpecification });
  const end = Date.now() + ENABLING_SECONDS * 1_000;
  const seen = new Set<string>();
  await trial.waitUntil('TTL to be on', async () => {
    const { TimeToLiveDescription: ttl } =
      (await client.describeTimeToLive({ TableName }).catch(ignoring('throttled'))) ?? {};
    if (ttl) seen.add(`${ttl.TimeToLiveStatus} with ${ttl.AttributeName ?? 'no attribute'}`);
    return ttl?.TimeToLiveStatus === 'ENABLED' || Date.now() > end;
  });
  return [...seen].join(', then ');
}

async function importTable(trial: Trial, tableName: string): Promise<string> {
  const build = (stack: Stack) => {
    const table = new TableWithTtl(stack, 'Table', { ...TABLE_SHAPE, tableName });
    (table.node.defaultChild as CfnResource).overrideLogicalId('Table');
  };
  const mapping = JSON.stringify({ Table: { TableName: tableName } });
  const failure = await trial.change('import', build, 'import', '--resource-mapping-inline', mapping);
  if (failure) return `failed (${failure})`;
  // The CLI also succeeds if it finds nothing to import.
  return (await trial.resources('import', 'AWS::DynamoDB::GlobalTable')).includes(tableName) ? 'imported' : 'skipped';
}

async function describeRepeatedly(trial: Trial, TableName: string): Promise<string> {
  const client = new DynamoDB({ region: trial.env.region, maxAttempts: 1 });
  const countAnswers = async (calls: number, pauseMs: number) => {
    let answers = 0;
    for (let call = 0; call < calls; call++) {
      await sleep(pauseMs);
      if (await client.describeTimeToLive({ TableName }).catch(ignoring('throttled'))) answers++;
    }
    return answers;
  };
  const answers = await countAnswers(BURST_CALLS, 0);
  const burst = `answers ${answers} of ${BURST_CALLS} calls in a row`;
  if (answers === BURST_CALLS) return burst;
  return `${burst}, and then ${await countAnswers(SPACED_CALLS, 2_000)} of ${SPACED_CALLS} that are 2 seconds apart`;
}
