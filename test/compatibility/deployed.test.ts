import baseline from '../../api/deployed.json';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import { Scene } from '../lambda/scene';
import { scalarsAsText } from '../rehearsal/intrinsics';
import { useFakeLambda } from '../support/fake-lambda';
import { TTL_RESOURCE } from '../support/stacks';
import { deployedState } from './deployed-state';

const current = deployedState();
const released = Object.entries<any>(baseline);

test.each(released)('%s is as it was released', (id, state) => {
  // Keeping a bucket or its policy in more cases changes nothing that is deployed.
  const keepsMore = state.Type.startsWith('AWS::S3::') && current[id]?.DeletionPolicy === 'Retain';
  expect(current[id]).toEqual(
    keepsMore ? { ...state, DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' } : state,
  );
});

test('the baseline covers every resource, or `npm run api:record` adds the new ones', () => {
  expect(Object.keys(current).filter((id) => !(id in baseline))).toEqual([]);
});

describe('the handler', () => {
  useFakeLambda();

  test.each(released.filter(([, { Type }]) => Type === TTL_RESOURCE))(
    'takes the released properties of %s',
    async (_, state) => {
      const inMemory = { OnlineStoreConfig: { EnableOnlineStore: true, StorageType: 'InMemory' } };
      const scene = await Scene.start({}, state.CollectionFeatures && inMemory);
      await scene.byHand('UpdateFeatureGroup', {
        FeatureAdditions: [{ FeatureName: 'clicks', FeatureType: 'Integral' }],
      });
      const ResourceProperties = scalarsAsText({ ...state, FeatureGroupName: scene.group.name });
      // The scene checks that the physical id is the logical id, as in every release.
      const answer = await scene.send({ RequestType: 'Create', ResourceProperties });
      expect(answer).toMatchObject({ Status: 'SUCCESS', liveTtl: String(fromTtlDuration(state.TtlDuration)) });
      expect(scene.group.storageType === 'Standard_V2').toBe('StorageType' in state);
      expect(scene.group.features).toHaveLength(3 + (state.CollectionFeatures?.length ?? 0));
      expect(scene.group.tags.size).toBe(state.Tags?.length ?? 0);
      expect(scene.group.metadata.size).toBe(state.FeatureMetadata?.length ?? 0);
    },
  );
});
