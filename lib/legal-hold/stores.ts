import { CfnResource, TagManager, type aws_dynamodb as dynamodb, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { isResourceOfType } from '../cdk/stacks';
import { FEATURE_GROUP_TYPE, TABLE_TYPES } from '../core/resource-types';
import { hasTagsByHandler } from '../feature-group/tags';
import { tableResourceOf } from '../table/table-template';

export function isGroupResource(node: IConstruct): node is sagemaker.CfnFeatureGroup {
  return isResourceOfType(node, FEATURE_GROUP_TYPE);
}

export function isTableResource(node: IConstruct): node is CfnResource {
  return TABLE_TYPES.some((type) => isResourceOfType(node, type));
}

/** A construct that stands for a group, whether the app creates the group or imports it. */
export function isGroup(node: IConstruct): node is sagemaker.IFeatureGroupRef {
  return !CfnResource.isCfnResource(node) && 'featureGroupRef' in node;
}

/** As `isGroup`. The first two members are also in the tables of other services. */
export function isTable(node: IConstruct): node is dynamodb.ITable {
  return 'tableArn' in node && 'tableName' in node && 'grantStreamRead' in node;
}

/** Where a tag for the L1 of a group or table goes. Undefined for any other construct, and if its tags can't change. */
export function tagManagerOf(node: IConstruct): TagManager | undefined {
  if (isGroupResource(node)) return hasTagsByHandler(node) ? node.tags : undefined;
  if (!isTableResource(node)) return undefined;
  // A global table has tags only on its replicas, and `TableV2` copies its own to each.
  const { scope } = node.node;
  return TagManager.of(node) ?? (tableResourceOf(scope) === node ? TagManager.of(scope) : undefined);
}
