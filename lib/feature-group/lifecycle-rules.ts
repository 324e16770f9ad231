import { Arn, ArnFormat, Stack, type aws_sagemaker as sagemaker, type CfnResource } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { enforcementOf } from '../cdk/enforcement';
import { tryRender } from '../cdk/rendered';
import { isResourceOfType } from '../cdk/stacks';
import { isToken } from '../cdk/tokens';
import { unlessAcknowledged } from '../cdk/warn';
import { TableFormat } from '../core/store-rules';
import { DAY_SECONDS } from '../core/time';
import { asText, harmfulRules, type BucketProperties } from './bucket-rules';
import { cleanPrefix, storesFolder } from './offline-access';
import type { RenderedGroup } from './offline-store-checks';
import { offlineStoreOf } from './offline-ttl';

/** Where an offline store is. Text is as `asText` gives it, in the stack of `owner`. */
interface StoreToKeep {
  readonly owner: IConstruct;
  /** The bucket's resource, or its name. */
  readonly bucket: IConstruct | string;
  /** The folder of the table, up to the creation time in its name. */
  readonly folder: string;
  /** For the Glue format: its offline TTL. An Iceberg table needs its files whatever their age. */
  readonly keptDays?: number;
}

/** Refuses the lifecycle rules in the app that break an Iceberg offline store, or delete history before its TTL. */
export function lifecycleProblems(groups: readonly RenderedGroup[], constructs: IConstruct[]): string[] {
  const stores = [...groups.flatMap(declaredStore), ...constructs.flatMap(importedStore)];
  if (stores.length === 0) return [];
  return constructs
    .filter((node) => isResourceOfType(node, 'AWS::S3::Bucket'))
    .flatMap((bucket) => {
      const properties = tryRender<BucketProperties>(bucket)?.Properties;
      if (!properties?.LifecycleConfiguration) return [];
      return stores
        .map((store) => ({ store, rules: harmfulRules(properties, store.folder, store.keptDays) }))
        .filter(({ store, rules }) => rules.length > 0 && isInBucket(store, bucket, properties))
        .flatMap(({ store, rules }) =>
          rules.flatMap((rule) => refuse(store, `${bucket.node.path} has a lifecycle rule that ${rule}`)),
        );
    });
}

function refuse({ owner, keptDays }: StoreToKeep, rule: string): string[] {
  const { path } = owner.node;
  const fix = 'Remove the rule, or give it a prefix that leaves the store out.';
  if (keptDays !== undefined) {
    const message = `${rule}, and would delete the history of ${path} sooner than its offline TTL. ${fix}`;
    return unlessAcknowledged(owner, 'lifecycleRuleShorterThanTtl', message);
  }
  return unlessAcknowledged(
    owner,
    'lifecycleRuleBreaksIceberg',
    `${rule}, and it covers the Iceberg offline store of ${path}. The table still uses old files, so its queries ` +
      `would fail. ${fix} To limit the history, use offlineStore.ttl.`,
  );
}

/** Undefined if nothing is known that a lifecycle rule would break. */
function needsOf(group: IConstruct, format: unknown): Pick<StoreToKeep, 'keptDays'> | undefined {
  if (format === TableFormat.ICEBERG) return {};
  const ttl = enforcementOf(group, 'offline')?.ttl;
  return ttl && !isToken(ttl.amount) ? { keptDays: ttl.toSeconds() / DAY_SECONDS } : undefined;
}

function declaredStore({ group, Properties }: RenderedGroup): StoreToKeep[] {
  const { S3StorageConfig, TableFormat: format } = Properties?.OfflineStoreConfig ?? {};
  const [, bucket, prefix] = /^s3:\/\/([^/]+)(.*)$/s.exec(asText(S3StorageConfig?.S3Uri)) ?? [];
  const needs = needsOf(group, format);
  if (!needs || bucket === undefined) return [];
  const { scope } = group.node;
  const folder = folderOf(group as sagemaker.CfnFeatureGroup, prefix, Properties?.FeatureGroupName);
  return [{ owner: scope?.node.defaultChild === group ? scope : group, bucket, folder, ...needs }];
}

/** An import has no resource, so its attributes say where the store is. */
function importedStore(construct: IConstruct): StoreToKeep[] {
  const store = offlineStoreOf(construct)?.attributes;
  const needs = store && needsOf(construct, store.tableFormat);
  if (!needs || construct.node.defaultChild) return [];
  const group = construct as sagemaker.IFeatureGroupRef;
  const bucket = store.bucket.node.defaultChild ?? asText(Stack.of(group).resolve(store.bucket.bucketName));
  return [
    { owner: group, bucket, folder: folderOf(group, store.prefix, group.featureGroupRef.featureGroupName), ...needs },
  ];
}

function folderOf(group: sagemaker.IFeatureGroupRef, prefix: string | undefined, name: unknown): string {
  const parts = [cleanPrefix(prefix), storesFolder(group), name].filter((part) => part !== undefined);
  return `${parts.map((part) => asText(Stack.of(group).resolve(part))).join('/')}-`;
}

function isInBucket(store: StoreToKeep, bucket: CfnResource, { BucketName }: BucketProperties): boolean {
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
