import { isDeepStrictEqual } from 'node:util';
import { describeAllPages } from '../../lib/core/describe-pages';
import { diffFeatures } from '../../lib/core/schema-diff';
import type { Iam } from './iam';
import type { Readings } from './readings';
import type { Properties, ResourceType, SageMakerCall } from './types';

const CREATE_ONLY = [
  'FeatureGroupName',
  'RecordIdentifierFeatureName',
  'EventTimeFeatureName',
  'OfflineStoreConfig',
  'RoleArn',
  'Description',
  'Tags',
  'OnlineStoreConfig.EnableOnlineStore',
  'OnlineStoreConfig.SecurityConfig',
  'OnlineStoreConfig.StorageType',
];

/** CloudFormation's own handler for a feature group, with the given assumptions. */
export function featureGroupType(call: SageMakerCall, readings: Readings, iam: Iam): ResourceType {
  const describe = (FeatureGroupName: string): Promise<any> =>
    describeAllPages((NextToken) => call('DescribeFeatureGroup', { FeatureGroupName, NextToken }));

  async function waitWhile(name: string, isBusy: (live: Properties) => boolean): Promise<Properties> {
    for (let pauseMs = 25; ; pauseMs = Math.min(pauseMs * 2, 5_000)) {
      const live = await describe(name);
      if (!isBusy(live)) return live;
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }
  const idle = (name: string) => waitWhile(name, (live) => live.LastUpdateStatus?.Status === 'InProgress');

  async function send(name: string, change: Properties, waits = true): Promise<void> {
    const before = (await idle(name)).LastUpdateStatus;
    await call('UpdateFeatureGroup', { FeatureGroupName: name, ...change });
    const after = waits ? (await idle(name)).LastUpdateStatus : undefined;
    if (after?.Status === 'Failed' && !isDeepStrictEqual(before, after)) throw new Error(after.FailureReason);
  }

  return {
    createOnly: CREATE_ONLY,
    nameProperty: 'FeatureGroupName',

    exists: (name) =>
      describe(name).then(
        () => true,
        (error) => (error.name === 'ResourceNotFound' ? false : Promise.reject(error)),
      ),

    async create({ physicalId, properties }) {
      checkOfflineRole(properties, iam);
      await call('CreateFeatureGroup', properties);
      await waitWhile(physicalId, (live) => live.FeatureGroupStatus === 'Creating');
    },

    async update({ physicalId: name, properties }, before) {
      const live = await idle(name);
      const { removed, retyped } = diffFeatures(properties.FeatureDefinitions, before.FeatureDefinitions);
      if (readings.removedFeature === 'refused' && removed.length + retyped.length > 0) {
        throw new Error('Features cannot be removed or changed.');
      }
      if (readings.upgradedGroup === 'refused' && live.OnlineStoreConfig?.StorageType === 'Standard_V2') {
        throw new Error('The storage type cannot be changed.');
      }
      if (
        readings.groupWithCollections === 'refused' &&
        live.FeatureDefinitions.some((one: Properties) => one.CollectionType)
      ) {
        throw new Error('The group has features that the template lacks.');
      }
      const { added } = diffFeatures(properties.FeatureDefinitions, live.FeatureDefinitions);
      if (added.length > 0) await send(name, { FeatureAdditions: added });
      if (!isDeepStrictEqual(properties.ThroughputConfig, before.ThroughputConfig)) {
        await send(name, { ThroughputConfig: properties.ThroughputConfig });
      }

      const [ttl, oldTtl, liveTtl] = [properties, before, live].map((one) => one.OnlineStoreConfig?.TtlDuration);
      const sendsTtl = isDeepStrictEqual(ttl, oldTtl)
        ? readings.driftedTtl === 'reset' && !isDeepStrictEqual(ttl, liveTtl?.Unit ? liveTtl : undefined)
        : readings.changedTtl !== 'ignored' && (ttl !== undefined || readings.removedTtl === 'cleared');
      if (sendsTtl) await send(name, { OnlineStoreConfig: { TtlDuration: ttl ?? {} } }, readings.changedTtl !== 'sent');
    },

    delete: ({ physicalId }) => call('DeleteFeatureGroup', { FeatureGroupName: physicalId }),
  };
}

/** Throws if the group's role may not write its offline store. */
export function checkOfflineRole({ OfflineStoreConfig, RoleArn }: Properties, iam: Iam): void {
  if (!OfflineStoreConfig) return;
  const location = OfflineStoreConfig.S3StorageConfig.S3Uri.replace('s3://', 'arn:aws:s3:::');
  const needs = { 's3:GetBucketAcl': location.split('/')[0], 's3:PutObject': `${location}/probe` };
  for (const [action, arn] of Object.entries(needs)) {
    if (!iam.isAllowed(RoleArn.split('/').at(-1), action, arn)) throw new Error(`The role is denied ${action}.`);
  }
}
