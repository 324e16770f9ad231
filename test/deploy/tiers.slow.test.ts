import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { aws_iam as iam, aws_ssm as ssm, Stack, type App } from 'aws-cdk-lib';
import { CollectionType, FeatureType, StorageType, Ttl } from '../../lib';
import { toDefinition } from '../../lib/core/feature-definition';
import { FeatureGroupClient } from '../../lib/runtime';
import type { Rehearsal } from '../rehearsal/rehearsal';
import { addGroup, SCHEMA, withFeatures } from '../support/stacks';
import { assemble, deploy, startRehearsal } from './support';

const FeatureGroupName = 'sessions';
const { STANDARD, STANDARD_V2, IN_MEMORY } = StorageType;
const VECTOR = { name: 'taste', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 2 };
const WITH_VECTOR = { storageType: IN_MEMORY, ...withFeatures(VECTOR) };

function shop(props: object) {
  return (app: App) => {
    const stack = new Stack(app, 'Shop');
    const group = addGroup(stack, { featureGroupName: FeatureGroupName, ...props });
    const counter = new iam.Role(stack, 'Counter', { roleName: 'counter', assumedBy: new iam.AccountRootPrincipal() });
    group.grants.updateFeatures(counter, ['clicks']);
    group.grants.readRecords(counter);
    new ssm.StringParameter(stack, 'Later', { stringValue: JSON.stringify(props) }).node.addDependency(group);
  };
}

const clientOf = (client: Rehearsal['records'], schema: object = {}) =>
  new FeatureGroupClient({ ...SCHEMA, ...schema, featureGroupName: FeatureGroupName, client });

test('a group that named its tier is upgraded with its records, and stays so through a rollback and going back', async () => {
  const rehearsal = await startRehearsal({ assumptions: { ttlAfterUpgrade: 'removed' } });
  const sessions = clientOf(rehearsal.records);
  const live = async () => (await rehearsal.sagemaker.describeFeatureGroup({ FeatureGroupName })).OnlineStoreConfig;
  const upgraded = shop({ storageType: STANDARD_V2, creationStorageType: STANDARD });
  const expected = { StorageType: 'Standard_V2', TtlDuration: { Unit: 'Days', Value: 30 } };
  await deploy(rehearsal, shop({ storageType: STANDARD }));
  await sessions.put({ user_id: 'a', event_time: new Date(), clicks: 1 });

  rehearsal.account.failNext = 'Later';
  expect([await deploy(rehearsal, upgraded), await live()]).toMatchObject([['UPDATE_ROLLBACK_COMPLETE'], expected]);
  expect([await deploy(rehearsal, upgraded), await live()]).toMatchObject([['UPDATE_COMPLETE'], expected]);
  expect([await deploy(rehearsal, shop({ storageType: STANDARD })), await live()]).toMatchObject([
    ['UPDATE_COMPLETE'],
    expected,
  ]);

  const counter = clientOf(new SageMakerFeatureStoreRuntime(rehearsal.configFor('counter')));
  const whole = { user_id: 'a', event_time: new Date(), clicks: 9 };
  await counter.update({ user_id: 'a', clicks: 2 });
  for (const write of [() => counter.update(whole), () => counter.put(whole), () => counter.putMany([whole])]) {
    await expect(write()).rejects.toThrow('counter may not');
  }
  expect((await sessions.get('a'))?.values.clicks).toBe(2);
});

test('a new group gets its vector, and takes a new TTL afterwards', async () => {
  const rehearsal = await startRehearsal();
  expect(await deploy(rehearsal, shop(WITH_VECTOR))).toEqual(['CREATE_COMPLETE']);
  const sessions = clientOf(rehearsal.records, withFeatures(VECTOR));
  await sessions.put({ user_id: 'a', event_time: new Date(), taste: [0.5, 1] as any });
  expect(await deploy(rehearsal, shop({ ...WITH_VECTOR, ttl: Ttl.days(7) }))).toEqual(['UPDATE_COMPLETE']);
  expect([await rehearsal.liveTtl(FeatureGroupName), (await sessions.get('a'))?.values.taste]).toEqual([
    '7 days',
    [0.5, 1],
  ]);
});

test('a vector that SageMaker does not add fails the deployment with the other way, which then works', async () => {
  const rehearsal = await startRehearsal({ assumptions: { collectionAddition: 'fails' } });
  const app = assemble(rehearsal, shop(WITH_VECTOR));
  const { stderr } = await rehearsal.cdk('deploy', '--require-approval=never', ...app);
  expect(stderr).toMatch(/add the collection features taste.*create-feature-group.*feature-ttl adopt/);
  expect([rehearsal.account.stacks[0].status, await rehearsal.liveTtl(FeatureGroupName)]).toEqual([
    'ROLLBACK_COMPLETE',
    undefined,
  ]);

  await rehearsal.sagemaker.createFeatureGroup({
    FeatureGroupName,
    RecordIdentifierFeatureName: 'user_id',
    EventTimeFeatureName: 'event_time',
    FeatureDefinitions: [...SCHEMA.features, VECTOR].map(toDefinition) as any,
    OnlineStoreConfig: { EnableOnlineStore: true, StorageType: 'InMemory', TtlDuration: { Unit: 'Days', Value: 30 } },
  });
  await rehearsal.cdk('deploy', '--require-approval=never', '--import-existing-resources', ...app);
  expect(rehearsal.account.stacks.at(-1)?.status).toBe('CREATE_COMPLETE');
});
