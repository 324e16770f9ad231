import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { RemovalPolicy } from 'aws-cdk-lib';
import {
  CollectionType,
  FeatureGroupWithTtl,
  FeatureType,
  StorageType,
  Ttl,
  type FeatureGroupWithTtlProps,
} from '../../lib';
import { fromDefinition } from '../../lib/core/feature-definition';
import { HOUR_MS } from '../../lib/core/time';
import { FeatureGroupClient } from '../../lib/runtime';
import { FEATURES, KEYS, outcomeOf, report, type Trial } from './trial';

const SCHEMA = {
  features: FEATURES.map(fromDefinition),
  recordIdentifierFeatureName: KEYS.RecordIdentifierFeatureName,
  eventTimeFeatureName: KEYS.EventTimeFeatureName,
};
const UPGRADE = { OnlineStoreConfig: { StorageType: 'Standard_V2' as const } };

/** Deploys a `FeatureGroupWithTtl`, by default with a TTL of 28 days. Resolves to why that failed, if it did. */
function deployGroup(trial: Trial, label: string, props: Partial<FeatureGroupWithTtlProps>) {
  const defaults = { featureGroupName: trial.nameOf(label), ttl: Ttl.days(28), removalPolicy: RemovalPolicy.DESTROY };
  return trial.deploy(label, (stack) => new FeatureGroupWithTtl(stack, 'Group', { ...SCHEMA, ...defaults, ...props }));
}

async function askForNewTtl(trial: Trial, label: string, what: string, props: Partial<FeatureGroupWithTtlProps>) {
  const failure = await deployGroup(trial, label, { ...props, ttl: Ttl.days(7) });
  const outcome = failure ? `failed (${failure})` : 'deployed';
  report(`A new TTL for a group with ${what}`, `${outcome}, TTL ${await trial.liveTtl(trial.nameOf(label))}`);
}

/** Upgrades a deployed group, and throws if that ends wrongly. Then it asks what the API does by itself. */
export async function checkUpgrade(trial: Trial): Promise<void> {
  const upgraded = { storageType: StorageType.STANDARD_V2 };
  const failure = (await deployGroup(trial, 'upgrade', {})) ?? (await deployGroup(trial, 'upgrade', upgraded));
  if (failure) throw new Error(`The upgrade of a deployed group: ${failure}`);
  const { OnlineStoreConfig: online } = await trial.idle(trial.nameOf('upgrade'));
  const live = `${online?.StorageType}, TTL ${await trial.liveTtl(trial.nameOf('upgrade'))}`;
  if (live !== 'Standard_V2, TTL 28 days') throw new Error(`After its upgrade, the group is ${live}.`);
  report('The upgrade of a deployed group', live);
  await askForNewTtl(trial, 'upgrade', 'Standard_V2', upgraded);

  const ThroughputConfig = {
    ThroughputMode: 'Provisioned' as const,
    ProvisionedReadCapacityUnits: 1,
    ProvisionedWriteCapacityUnits: 1,
  };
  const FeatureGroupName = await trial.create('provisioned', { ThroughputConfig });
  await trial.idle(FeatureGroupName);
  const outcome = await outcomeOf(trial.sagemaker.updateFeatureGroup({ FeatureGroupName, ...UPGRADE }));
  const { OnlineStoreConfig: after } = await trial.idle(FeatureGroupName);
  report('An upgrade with provisioned throughput', `${outcome}, now ${after?.StorageType ?? 'Standard'}`);
  await askAboutUpdates(trial);
}

/** It calls the API itself, because the client would not send all of these. */
async function askAboutUpdates(trial: Trial): Promise<void> {
  const runtime = new SageMakerFeatureStoreRuntime({ region: trial.env.region });
  const TtlDuration = { Unit: 'Hours' as const, Value: 2 };
  const FeatureGroupName = await trial.create('updates', {
    OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration },
  });
  const start = Math.floor(Date.now() / 1_000) * 1_000;
  const key = (id: string) => ({ FeatureGroupName, RecordIdentifierValueAsString: id });
  const time = (hoursAgo: number) => ({
    FeatureName: 'time',
    ValueAsString: new Date(start - hoursAgo * HOUR_MS).toISOString(),
  });
  const put = (id: string, hoursAgo: number) =>
    runtime.putRecord({
      FeatureGroupName,
      Record: [{ FeatureName: 'id', ValueAsString: id }, time(hoursAgo)],
      TtlDuration,
    });
  const renew = (id: string) => outcomeOf(runtime.updateRecord({ ...key(id), Features: [time(0)] }));
  const get = (id: string) => runtime.getRecord({ ...key(id), ExpirationTimeResponse: 'Enabled' });

  await trial.idle(FeatureGroupName);
  await put('before', 1);
  await trial.sagemaker.updateFeatureGroup({ FeatureGroupName, ...UPGRADE });
  const { LastUpdateStatus } = await trial.sagemaker.describeFeatureGroup({ FeatureGroupName });
  await trial.waitUntil(
    'the upgrade',
    async () => (await trial.idle(FeatureGroupName)).OnlineStoreConfig?.StorageType === 'Standard_V2',
  );
  const upgradedAt = Date.now();
  report(
    'An upgrade',
    `status at once ${LastUpdateStatus?.Status ?? 'absent'}, TTL ${await trial.liveTtl(FeatureGroupName)}`,
  );

  // A new record for each attempt, since one that is written too early may count as from before the upgrade.
  let attempts = 0;
  await trial.waitUntil('UpdateRecord', async () => {
    await put(`after${++attempts}`, 1);
    return (await renew(`after${attempts}`)) === 'accepted';
  });
  report('UpdateRecord works after', `${Math.round((Date.now() - upgradedAt) / 1_000)} s`);
  const hoursLeft = (Date.parse(String((await get(`after${attempts}`)).ExpiresAt)) - start) / HOUR_MS;
  report(
    'The expiry after a new event time with no TTL',
    { 1: 'stays', 2: 'moves' }[hoursLeft] ?? `in ${hoursLeft} hours`,
  );
  report('An update of a record from before the upgrade', await renew('before'));
  await put('expired', 3);
  report(
    'An update of an expired record',
    `${await renew('expired')}, ${(await get('expired')).Record ? 'revived' : 'hidden'}`,
  );
}

/** Adds collections to a deployed group. A refusal is an answer, but values that read back wrongly are a failure. */
export async function askAboutCollections(trial: Trial): Promise<void> {
  const features = [
    ...SCHEMA.features,
    { name: 'list', type: FeatureType.STRING, collectionType: CollectionType.LIST },
    { name: 'set', type: FeatureType.INTEGRAL, collectionType: CollectionType.SET },
    { name: 'vector', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 2 },
  ];
  const storageType = StorageType.IN_MEMORY;
  const firstFailure = await deployGroup(trial, 'collections', { storageType });
  if (firstFailure) throw new Error(`An in-memory group: ${firstFailure}`);
  const failure = await deployGroup(trial, 'collections', { storageType, features });
  report('The addition of a list, a set and a vector', failure ? `failed (${failure})` : 'deployed');
  if (failure) return;

  const client = new SageMakerFeatureStoreRuntime({ region: trial.env.region });
  const group = new FeatureGroupClient({ ...SCHEMA, features, featureGroupName: trial.nameOf('collections'), client });
  const written = { id: 'a', time: new Date(), list: ['b', 'a', 'b'], set: [7], vector: [0.5, -2] };
  await trial.waitUntil('the new features', async () => (await outcomeOf(group.put(written))) === 'accepted');
  const { list, set, vector } = (await group.get('a'))?.values ?? {};
  const [read, expected] = [
    [list, set, vector],
    [written.list, written.set, written.vector],
  ].map((one) => JSON.stringify(one));
  if (read !== expected) throw new Error(`The collections ${expected} were read back as ${read}.`);
  report('Their values', 'read back as written');
  await askForNewTtl(trial, 'collections', 'collections', { storageType, features });
}
