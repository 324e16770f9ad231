import { aws_dynamodb as dynamodb, aws_s3 as s3, aws_sns as sns, Duration } from 'aws-cdk-lib';
import { EnforcementMode, FeatureType, TableFormat, Ttl, TtlEnforcer } from '../../lib';
import { EnforcerAccount } from '../enforcer/account';
import { addGroup, newStack, SCHEMA, templateOf } from '../support/stacks';
import { oldData, youngData } from './data';
import { EraseCommand, EraseEnforcer } from './erasure-hosts';
import * as stores from './erasure-stores';
import { LAKE } from './offline-stores';
import { GROUP_NAME, TABLE_NAME, type Store } from './stores';

const STORES = {
  'online by identifier': { Double: stores.RecordsById, attribute: 'user_id' },
  'online by feature': { Double: stores.RecordsByFeature, attribute: stores.BUYER },
  Glue: { Double: stores.GlueFiles, attribute: 'user_id' },
  Iceberg: { Double: stores.IcebergFiles, attribute: 'user_id' },
  'table by key': { Double: stores.ItemsByKey, attribute: 'id' },
  'table by scan': { Double: stores.ItemsByScan, attribute: stores.BUYER },
};
const HOSTS = { command: EraseCommand, enforcer: EraseEnforcer };

export type StoreName = keyof typeof STORES;
export type HostName = keyof typeof HOSTS;
export const STORE_NAMES = Object.keys(STORES) as StoreName[];
export const HOST_NAMES = Object.keys(HOSTS) as HostName[];
export type Erasing = Awaited<ReturnType<typeof setUp>>;

/** Synthesis takes longer than a run. */
const templates = new Map<StoreName, object>();

/** A store with the data of `people` and of some others, and a host that is asked to erase the people. */
export async function setUp(hostName: HostName, storeName: StoreName, people = 12) {
  const account = new EnforcerAccount();
  if (!templates.has(storeName)) templates.set(storeName, synthesize(storeName));
  await account.deploy(templates.get(storeName)!);
  account.s3.pageSize = 6;
  account.athena.statementMs = 1_000;

  const { Double, attribute } = STORES[storeName];
  const store: Store = new Double(account);
  const theirs = oldData(account.clock.now(), people);
  await store.write([...theirs, ...youngData(account.clock.now(), 4)]);
  await store.passDays(1);
  const host = new HOSTS[hostName](account, store, { identifiers: theirs.map(({ id }) => id), attribute });
  return { account, store, host };
}

/** The store has no TTL, so only an erasure changes it. */
function synthesize(storeName: StoreName): object {
  const stack = newStack();
  const pace = { rate: 5, workers: 2, waitingPeriod: Duration.seconds(0) };
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, ...pace });
  enforcer.notify(new sns.Topic(stack, 'OnCall'));
  const subjects = { user: STORES[storeName].attribute };
  if (storeName.startsWith('table')) {
    const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
    enforcer.addTable(new dynamodb.Table(stack, 'Carts', { tableName: TABLE_NAME, partitionKey }), { subjects });
    return templateOf(stack);
  }
  const isGlue = storeName === 'Glue';
  const offlineStore = storeName.startsWith('online')
    ? undefined
    : {
        bucket: new s3.Bucket(stack, 'Lake', { bucketName: LAKE, versioned: isGlue }),
        prefix: 'history',
        tableFormat: isGlue ? TableFormat.GLUE : TableFormat.ICEBERG,
      };
  const features = [...SCHEMA.features, { name: stores.BUYER, type: FeatureType.STRING }];
  const group = addGroup(stack, { featureGroupName: GROUP_NAME, ttl: Ttl.none(), features, offlineStore });
  enforcer.addFeatureGroup(group, { subjects });
  return templateOf(stack);
}
