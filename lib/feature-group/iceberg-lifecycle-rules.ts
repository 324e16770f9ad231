import { Arn, ArnFormat, Stack, type aws_sagemaker as sagemaker, type CfnResource } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { tryRender } from '../cdk/rendered';
import { isResourceOfType } from '../cdk/stacks';
import { unlessAcknowledged } from '../cdk/warn';
import { TableFormat } from '../core/store-rules';
import { asText, harmfulRules, type BucketProperties } from './bucket-rules';
import { cleanPrefix, storesFolder } from './offline-access';
import type { RenderedGroup } from './offline-store-checks';
import { offlineStoreOf } from './offline-ttl';

/** Where an Iceberg table is. Text is as `asText` gives it, in the stack of `owner`. */
interface IcebergStore {
  readonly owner: IConstruct;
  /** The bucket's resource, or its name. */
  readonly bucket: IConstruct | string;
  /** The folder of the table, up to the creation time in its name. */
  readonly folder: string;
}

/** Refuses the lifecycle rules in the app that delete or archive the files of an Iceberg offline store. */
export function icebergLifecycleProblems(groups: readonly RenderedGroup[], constructs: IConstruct[]): string[] {
  const stores = [...groups.flatMap(declaredStore), ...constructs.flatMap(importedStore)];
  if (stores.length === 0) return [];
  return constructs
    .filter((node) => isResourceOfType(node, 'AWS::S3::Bucket'))
    .flatMap((bucket) => {
      const properties = tryRender<BucketProperties>(bucket)?.Properties;
      if (!properties?.LifecycleConfiguration) return [];
      return stores
        .map((store) => ({ store, rules: harmfulRules(properties, store.folder) }))
        .filter(({ store, rules }) => rules.length > 0 && isInBucket(store, bucket, properties))
        .flatMap(({ store: { owner }, rules }) =>
          rules.flatMap((rule) =>
            unlessAcknowledged(
              owner,
              'lifecycleRuleBreaksIceberg',
              `${bucket.node.path} has a lifecycle rule that ${rule}, and it covers the Iceberg offline store of ` +
                `${owner.node.path}. The table still uses old files, so its queries would fail. Remove the rule, or ` +
                'give it a prefix that leaves the store out. To limit the history, use offlineStore.ttl.',
            ),
          ),
        );
    });
}

function declaredStore({ group, Properties }: RenderedGroup): IcebergStore[] {
  const { S3StorageConfig, TableFormat: format } = Properties?.OfflineStoreConfig ?? {};
  const [, bucket, prefix] = /^s3:\/\/([^/]+)(.*)$/s.exec(asText(S3StorageConfig?.S3Uri)) ?? [];
  if (format !== TableFormat.ICEBERG || bucket === undefined) return [];
  const { scope } = group.node;
  const folder = folderOf(group as sagemaker.CfnFeatureGroup, prefix, Properties?.FeatureGroupName);
  return [{ owner: scope?.node.defaultChild === group ? scope : group, bucket, folder }];
}

/** An import has no resource, so its attributes say where the store is. */
function importedStore(construct: IConstruct): IcebergStore[] {
  const store = offlineStoreOf(construct)?.attributes;
  if (store?.tableFormat !== TableFormat.ICEBERG || construct.node.defaultChild) return [];
  const group = construct as sagemaker.IFeatureGroupRef;
  const bucket = store.bucket.node.defaultChild ?? asText(Stack.of(group).resolve(store.bucket.bucketName));
  return [{ owner: group, bucket, folder: folderOf(group, store.prefix, group.featureGroupRef.featureGroupName) }];
}

function folderOf(group: sagemaker.IFeatureGroupRef, prefix: string | undefined, name: unknown): string {
  const parts = [cleanPrefix(prefix), storesFolder(group), name].filter((part) => part !== undefined);
  return `${parts.map((part) => asText(Stack.of(group).resolve(part))).join('/')}-`;
}

function isInBucket(store: IcebergStore, bucket: CfnResource, { BucketName }: BucketProperties): boolean {
  if (typeof store.bucket !== 'string') return store.bucket === bucket;
  if (BucketName !== undefined && store.bucket === asText(BucketName)) return true;
  const stack = Stack.of(store.owner);
  const namesIn = (user: Stack): string[] =>
    [bucket.ref, Arn.split(bucket.getAtt('Arn').toString(), ArnFormat.SLASH_RESOURCE_NAME).resource].map((name) =>
      asText(user.resolve(name)),
    );
  // A reference that another stack doesn't use resolves there as it does at home, where its logical id means something else.
  return (
    namesIn(stack).includes(store.bucket) && (stack === bucket.stack || !namesIn(bucket.stack).includes(store.bucket))
  );
}
