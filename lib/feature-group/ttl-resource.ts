import { CustomResource, type aws_sagemaker as sagemaker, type CfnResource, type IResolvable } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { TTL_RESOURCE_TYPE } from '../core/resource-types';
import type { Ttl } from '../core/ttl';
import { toTtlDuration } from '../core/ttl-duration';
import type { TtlResourceProperties } from '../core/ttl-resource';
import { findCfnGroup, policyArns } from './identity';
import { ttlResourceOverrideProblems } from './override-checks';
import { Provider } from './provider';
import { claimTtl } from './ttl-owners';
import type { FeatureProperties } from './ttl-resource-properties';

const TTL_ACTIONS = ['sagemaker:DescribeFeatureGroup', 'sagemaker:UpdateFeatureGroup'];
/** Granted even while a group has no tags or metadata, because removing the last one needs them too. */
const TAG_AND_METADATA_ACTIONS = [
  'sagemaker:AddTags',
  'sagemaker:DeleteTags',
  'sagemaker:ListTags',
  'sagemaker:DescribeFeatureMetadata',
  'sagemaker:UpdateFeatureMetadata',
];

type OwnGroupProperties = FeatureProperties &
  Pick<TtlResourceProperties, 'StorageType'> & { readonly Tags: IResolvable };

/** The declared state that a `Custom::FeatureGroupTtl` applies to its group. */
export interface TtlResourceOptions {
  readonly group: sagemaker.IFeatureGroupRef;
  readonly ttl: Ttl;
  /** A value that changes when CloudFormation updates the group, so that the handler runs again. */
  readonly trigger: unknown;
  /** Only for a group that `owner` creates. */
  readonly ownGroup?: OwnGroupProperties;
}

/** Adds the custom resource below `owner`, and grants the stack's handler access to this group. */
export function addTtlResource(
  owner: Construct,
  id: string,
  { group, ttl, trigger, ownGroup }: TtlResourceOptions,
): void {
  claimTtl({ owner, group, ttl });
  const { serviceToken, serviceTimeout, policies } = Provider.of(owner);
  const resource = new CustomResource(owner, id, {
    resourceType: TTL_RESOURCE_TYPE,
    serviceToken,
    serviceTimeout,
    properties: {
      FeatureGroupName: group.featureGroupRef.featureGroupName,
      TtlDuration: toTtlDuration(ttl),
      ...ownGroup,
      Trigger: trigger,
    } satisfies Partial<Record<keyof TtlResourceProperties, unknown>>,
  });
  const actions = ownGroup ? [...TTL_ACTIONS, ...TAG_AND_METADATA_ACTIONS] : TTL_ACTIONS;
  policies.allow(resource, [{ actions, resources: policyArns(group) }]);

  const cfnResource = resource.node.defaultChild as CfnResource;
  resource.node.addValidation({
    validate: () => ttlResourceOverrideProblems(cfnResource, group.featureGroupRef.featureGroupName, ttl),
  });

  // The group can be given a condition at any time before synthesis. The custom resource refers to it, so needs the same.
  const { cfnOptions } = cfnResource;
  const cfnGroup = findCfnGroup(group);
  if (cfnGroup?.stack === resource.stack) {
    let own = cfnOptions.condition;
    Object.defineProperty(cfnOptions, 'condition', {
      get: () => own ?? cfnGroup.cfnOptions.condition,
      set: (condition: typeof own) => (own = condition),
    });
  }
}
