import type { aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { IFeatureGroup } from '../feature-group/feature-group-base';
import { findCfnGroup, nameForAnyStack, policyArns } from '../feature-group/identity';
import { onlineKeyOf } from '../feature-group/online-key';
import { groupNameKey, type TtlOwner } from '../feature-group/ttl-owners';
import type { Target } from './target';

const READ_ACTIONS = [
  'sagemaker:DescribeFeatureGroup',
  'sagemaker:ListTags',
  'sagemaker:ListRecords',
  'sagemaker:BatchGetRecord',
];
const ENFORCE_ACTIONS = [...READ_ACTIONS, 'sagemaker:UpdateFeatureGroup', 'sagemaker:DeleteRecord'];

/** `group` is the caller's reference. The owner of the TTL may have another one to the same group. */
export function onlineTarget(group: sagemaker.IFeatureGroupRef, ttlOwner: TtlOwner, isEnforcing: boolean): Target {
  const { owner, ttl, group: owned } = ttlOwner;
  return {
    store: 'online',
    name: nameForAnyStack(owned),
    nameKey: groupNameKey(owned, owner),
    resource: group,
    cfnResource: findCfnGroup(owned),
    ttl,
    declaredBy: owner,
    storeSettings: () => ({}),
    permissions: [
      { actions: isEnforcing ? ENFORCE_ACTIONS : READ_ACTIONS, resources: policyArns(owned) },
      { actions: ['kms:Decrypt'], resources: onlineKeyArns(group, owned) },
    ],
  };
}

/** The key of a group's online store, if either reference to it has one. */
export function onlineKeyArns(group: sagemaker.IFeatureGroupRef, owned: sagemaker.IFeatureGroupRef): string[] {
  const key =
    (group as Partial<IFeatureGroup>).encryptionKey ??
    (owned as Partial<IFeatureGroup>).encryptionKey ??
    onlineKeyOf(owned);
  return key ? [key.keyArn] : [];
}
