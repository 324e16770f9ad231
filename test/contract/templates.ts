import { aws_dynamodb as dynamodb, aws_s3 as s3, Duration } from 'aws-cdk-lib';
import { EnforcementMode, TableFormat, TableItems, Ttl, TtlEnforcer } from '../../lib';
import { addGroup, newStack, templateOf } from '../support/stacks';
import { LIMIT_DAYS } from './data';
import { LAKE } from './offline-stores';
import { GROUP_NAME, TABLE_NAME } from './stores';

export type StoreName = 'online' | 'Glue' | 'Iceberg' | 'table';

/** Synthesis takes longer than a run. */
const templates = new Map<string, object>();

/** A stack with these stores. With a mode, it has an enforcer that scans on every run and deletes from its second. */
export function templateFor(stores: StoreName[], mode?: EnforcementMode, targets = stores): object {
  const key = JSON.stringify([stores, mode, targets]);
  if (!templates.has(key)) templates.set(key, synthesize(stores, mode, targets));
  return templates.get(key)!;
}

function synthesize(stores: StoreName[], mode: EnforcementMode | undefined, targets: StoreName[]): object {
  const stack = newStack();
  const ttl = Ttl.days(LIMIT_DAYS);
  const noWait = { waitingPeriod: Duration.seconds(0), fullScanInterval: Duration.seconds(0) };
  const enforcer = mode && new TtlEnforcer(stack, 'Enforcer', { mode, rate: 5, workers: 2, ...noWait });
  for (const store of stores) {
    const owner = targets.includes(store) ? enforcer : undefined;
    if (store === 'table') {
      const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
      const props = { tableName: TABLE_NAME, partitionKey, timeToLiveAttribute: 'ttl' };
      const table = new dynamodb.Table(stack, 'Carts', props);
      owner?.addTable(table, { ttl, fromAttribute: 'at', items: TableItems.all() });
    } else {
      const tableFormat = store === 'Glue' ? TableFormat.GLUE : TableFormat.ICEBERG;
      const bucket = store === 'online' ? undefined : new s3.Bucket(stack, 'Lake', { bucketName: LAKE });
      const offlineStore = bucket && { bucket, prefix: 'history', tableFormat, ...(owner && { ttl }) };
      const group = addGroup(stack, { featureGroupName: GROUP_NAME, ttl, offlineStore });
      owner?.addFeatureGroup(group);
    }
  }
  return templateOf(stack);
}
