import { Ttl } from '../../lib/core/ttl';
import type { Assumptions } from '../../lib/testing';
import { logLines, useFakeLambda } from '../support/fake-lambda';
import { declare, Scene } from './scene';

useFakeLambda();

const MONTH = Ttl.days(30);
const V2 = { StorageType: 'Standard_V2' };
const LIST = { FeatureName: 'seen', FeatureType: 'String', CollectionType: 'List' };
const vector = (Dimension: number) => ({
  FeatureName: 'taste',
  FeatureType: 'Fractional',
  CollectionType: 'Vector',
  CollectionConfig: { VectorConfig: { Dimension } },
});
const withCollections = (...CollectionFeatures: object[]) => declare(MONTH, { CollectionFeatures });
const sent = (scene: Scene) => scene.writes.map(({ input: { FeatureGroupName: _, ...change } }) => change);

function inMemory(assumptions: Partial<Assumptions> = {}) {
  const TtlDuration = { Unit: 'Days', Value: 30 };
  return Scene.start(assumptions, {
    OnlineStoreConfig: { EnableOnlineStore: true, StorageType: 'InMemory', TtlDuration },
  });
}

describe('the upgrade to Standard_V2', () => {
  test.each(['reported', 'untouched'] as const)(
    'is sent once, after the TTL, and awaited (status %s)',
    async (status) => {
      const scene = await Scene.start({ updateSeconds: 100, upgradeStatus: status, ttlUpdateStatus: status });
      const { Status, seconds, liveTtl } = await scene.update(declare(Ttl.days(7), V2));
      expect([Status, liveTtl, scene.group.storageType]).toEqual(['SUCCESS', '7 days', 'Standard_V2']);
      expect(seconds).toBeGreaterThanOrEqual(200);
      expect(sent(scene)).toEqual([
        { OnlineStoreConfig: { TtlDuration: { Unit: 'Days', Value: 7 } } },
        { OnlineStoreConfig: V2 },
      ]);
      expect(logLines.filter((line) => line.startsWith('Asked'))).toEqual([
        'Asked SageMaker to set the TTL of sessions to 7 days.',
        'Asked SageMaker to upgrade the group to Standard_V2 (sessions).',
      ]);
    },
  );

  test('is not sent if the TTL fails, since no rollback could undo it', async () => {
    const scene = await Scene.start({ updateSeconds: 5 });
    scene.service.controlPlane.updateFailures.push('No key.');
    expect((await scene.update(declare(Ttl.days(7), V2))).Status).toBe('FAILED');
    expect(scene.group.storageType).toBeUndefined();
  });

  test('leaves a group with a similar name as it is, and its TTL too', async () => {
    const scene = await Scene.start();
    await scene.byHand('CreateFeatureGroup', { ...scene.group.request, FeatureGroupName: 'sessions-2' });
    expect((await scene.update(declare(Ttl.days(7), V2))).Status).toBe('SUCCESS');
    const { storageType, ttl } = scene.service.controlPlane.get('sessions-2');
    expect([storageType, ttl.toString()]).toEqual([undefined, '30 days']);
  });

  test('gets its TTL back if SageMaker removes it', async () => {
    const scene = await Scene.start({ ttlAfterUpgrade: 'removed', updateSeconds: 5 });
    expect(await scene.update(declare(MONTH, V2))).toMatchObject({ Status: 'SUCCESS', liveTtl: '30 days' });
    expect(sent(scene)).toHaveLength(2);
  });

  test('stays through a rollback, and is never sent again', async () => {
    const scene = await Scene.start();
    await scene.update(declare(MONTH, V2));
    expect((await scene.update(declare(MONTH), declare(MONTH, V2))).Status).toBe('SUCCESS');
    expect((await scene.update(declare(MONTH, V2))).Status).toBe('SUCCESS');
    expect([scene.group.storageType, sent(scene).length]).toEqual(['Standard_V2', 1]);
  });

  test('fails with the cause if SageMaker refuses it', async () => {
    const ThroughputConfig = {
      ThroughputMode: 'Provisioned',
      ProvisionedReadCapacityUnits: 1,
      ProvisionedWriteCapacityUnits: 1,
    };
    const scene = await Scene.start({ provisionedUpgrade: 'refused' }, { ThroughputConfig });
    expect((await scene.update(declare(MONTH, V2))).Reason).toMatch(
      /refused UpdateFeatureGroup to upgrade the group to Standard_V2\..*SageMaker said: .*provisioned throughput/,
    );
  });

  test('fails if it is accepted and never shows', async () => {
    const scene = await Scene.start({ updateSeconds: 3_600, upgradeStatus: 'untouched' });
    expect((await scene.update(declare(MONTH, V2))).Reason).toMatch(
      /Standard_V2, but did not show the change.*that an upgrade keeps the TTL/,
    );
    expect(sent(scene)).toHaveLength(1);
  });
});

describe('collection features', () => {
  test('are added with a dimension that is a number, before their descriptions', async () => {
    const scene = await inMemory({ updateSeconds: 20, featuresPerPage: 1 });
    const FeatureMetadata = [{ FeatureName: 'taste', Description: 'An embedding' }];
    const { Status } = await scene.update(declare(MONTH, { CollectionFeatures: [LIST, vector(3)], FeatureMetadata }));
    expect(Status).toBe('SUCCESS');
    expect(sent(scene)).toEqual([{ FeatureAdditions: [LIST, vector(3)] }, ...FeatureMetadata]);
  });

  test('are added 100 at a time, and only those that are missing', async () => {
    const scene = await inMemory({ updateSeconds: 20 });
    const lists = Array.from({ length: 202 }, (_, index) => ({ ...LIST, FeatureName: `list${index}` }));
    await scene.byHand('UpdateFeatureGroup', { FeatureAdditions: [lists[7]] });
    expect((await scene.update(withCollections(...lists))).Status).toBe('SUCCESS');
    expect(sent(scene).map(({ FeatureAdditions }: any) => FeatureAdditions.length)).toEqual([100, 100, 1]);
    expect(scene.group.features).toHaveLength(204);
  });

  test('stay through a rollback', async () => {
    const scene = await inMemory();
    await scene.update(withCollections(LIST));
    expect((await scene.update(declare(MONTH), withCollections(LIST))).Status).toBe('SUCCESS');
    expect(scene.group.features).toContainEqual(LIST);
  });

  test('are not added twice when the response to the addition is lost', async () => {
    const scene = await inMemory({ updateSeconds: 20, overlappingUpdate: 'queued' });
    scene.fault = async ({ operation, input }) => {
      if (operation !== 'UpdateFeatureGroup' || scene.writes.length > 1) return;
      await scene.byHand(operation, input);
      throw Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
    };
    expect((await scene.update(withCollections(LIST))).Status).toBe('SUCCESS');
    expect(scene.group.features).toHaveLength(3);
  });

  test.each([
    [withCollections(vector(4)), 'taste is declared Vector of 4 Fractional but is Vector of 3 Fractional'],
    [withCollections({ ...LIST, CollectionType: 'Set' }), 'seen is declared Set of String but is List of String'],
    [withCollections({ ...LIST, FeatureName: 'user_id' }), 'user_id is declared List of String but is String'],
    [declare(Ttl.days(7), { Features: { String: 'seen' } }), 'seen is declared String but is List of String'],
  ])('are compared with the live ones, before anything is sent (%#)', async (properties, difference) => {
    const scene = await inMemory();
    await scene.byHand('UpdateFeatureGroup', { FeatureAdditions: [LIST, vector(3)] });
    const { Reason } = await scene.update(properties);
    expect(Reason).toContain(`A feature's type cannot change: ${difference}.`);
    expect(Reason.includes('only one vector')).toBe(difference.startsWith('taste'));
    expect(scene.writes).toEqual([]);
  });

  test.each([
    ['refused', /refused UpdateFeatureGroup to add the collection features seen\..*SageMaker said: .*cannot be added/],
    ['fails', /to add the collection features seen, but the update then failed.*SageMaker said: .*cannot be added/],
    ['plain', /with other types: seen is declared List of String but is String/],
  ] as const)(
    'fail the deployment with the cause and the other way, if the addition %s',
    async (collectionAddition, cause) => {
      const scene = await inMemory({ collectionAddition, updateSeconds: 5 });
      const { Status, Reason } = await scene.update(withCollections(LIST));
      expect([Status, Reason]).toEqual(['FAILED', expect.stringMatching(cause)]);
      expect(Reason).toMatch(/aws sagemaker create-feature-group.*feature-ttl adopt/);
      expect((await scene.update(declare(MONTH), withCollections(LIST))).Status).toBe('SUCCESS');
    },
  );
});

test.each([
  { StorageType: 'InMemory' },
  { CollectionFeatures: [{ FeatureName: 'a', FeatureType: 'String' }] },
  { CollectionFeatures: 'a' },
])('an override of %j changes nothing', async (override) => {
  const scene = await Scene.start();
  const { Reason } = await scene.update(declare(Ttl.days(7), override));
  expect(Reason).toContain(`nothing was changed. The handler can't read the resource's ${Object.keys(override)}.`);
  expect(scene.calls).toEqual([]);
});
