import { Annotations, aws_s3 as s3, type Stack } from 'aws-cdk-lib';
import { EnforcementMode, FeatureGroupWithTtl, Ttl, TtlEnforcer } from '../../lib';
import { addGroup, newStack, permissionsOf, templateOf } from '../support/stacks';

export const WORK_GROUP = 'AWS::Athena::WorkGroup';
export const STORES = '${AWS::AccountId}/sagemaker/${AWS::Region}/offline-store';
export const BUCKET = 'arn:${AWS::Partition}:s3:::lake';
export const FOLDER = `${BUCKET}/history/${STORES}/orders-??????????`;
export const ttl = Ttl.days(90);

export function setUp(mode = EnforcementMode.ENFORCE) {
  const stack = newStack();
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode });
  Annotations.of(enforcer).acknowledgeWarning('cdk-feature-store-ttl:enforcerTellsNobody');
  const bucket = s3.Bucket.fromBucketName(stack, 'Lake', 'lake');
  const declare = (store: object = {}, props: object = {}, scope = stack) =>
    addGroup(scope, {
      featureGroupName: 'orders',
      offlineStore: { bucket, prefix: 'history', ttl, ...store },
      ...props,
    });
  const imported = (store: object = {}) =>
    FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Old', {
      featureGroupName: 'orders',
      offlineStore: { bucket, prefix: 'history', ...store },
    });
  return { stack, enforcer, bucket, declare, imported };
}

/** The actions of the offline function's role on anything but the enforcer's own resources. */
export function offlinePermissions(stack: Stack): Record<string, string[]> {
  const entries = Object.entries(permissionsOf(templateOf(stack), 'EnforcerOffline'))
    .map(([action, resources]) => [action, resources.filter((one) => !/EnforcerStorage/.test(one))] as const)
    .filter(([action, resources]) => resources.length > 0 && /^(s3|glue|kms|athena|sagemaker):/.test(action));
  return Object.fromEntries(entries);
}
