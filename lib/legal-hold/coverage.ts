import { Stage, type aws_dynamodb as dynamodb, type CfnResource } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { render } from '../cdk/rendered';
import { isResourceOfType, mayShareEnvironment } from '../cdk/stacks';
import { unlessAcknowledged } from '../cdk/warn';
import { HOLD_TAG_PREFIX, tagKeysOfTable } from '../core/legal-hold';
import { show } from '../core/problems';
import { findCfnTable, fixedNameOf, type CfnAnyTable } from '../enforcer/table-identity';
import { findCfnGroup } from '../feature-group/identity';
import { isSameGroup } from '../feature-group/ttl-owners';
import { isGroup, isGroupResource, isTable, isTableResource, tagManagerOf } from './stores';

/**
 * Everything in `scope` that a hold seems to cover, and doesn't. Call it only from a validation.
 *
 * @param tagged the L1s that got the hold's tag
 */
export function coverageProblems(scope: IConstruct, reference: string, tagged: ReadonlySet<IConstruct>): string[] {
  const key = HOLD_TAG_PREFIX + reference;
  const hold = `The legal hold ${show(reference)}`;
  const byHand = `Set the tag ${show(key)} on it by hand, with "aws sagemaker add-tags" or "aws dynamodb tag-resource".`;
  const all = scope.node.findAll();
  const lost = all.flatMap((node) => {
    const why = tagManagerOf(node) && whyLost(node, key, tagged);
    return why ? [`${hold} is not in the template of ${node.node.path}, ${why}`] : [];
  });
  const untagged = all.flatMap((node) => {
    const why = whyUntaggable(node, [...tagged]);
    return why ? [`${hold} can't be placed on ${node.node.path}, ${why}. ${byHand}`] : [];
  });
  if (tagged.size > 0) {
    return [...lost, ...untagged.flatMap((message) => unlessAcknowledged(scope, 'holdNotPlaced', message))];
  }
  if (lost.length + untagged.length > 0) return [...lost, ...untagged];
  return [`${hold} covers no feature group and no table. Pass a group, a table or their stack to LegalHold.of().`];
}

function whyLost(node: IConstruct, key: string, tagged: ReadonlySet<IConstruct>): string | undefined {
  if (!tagged.has(node)) {
    const stage = Stage.of(node)?.node.path;
    return `because the stage ${stage} was created after the hold, or synthesized before it. Call LegalHold.of() on that stage, before a pipeline gets it.`;
  }
  const replicas = isTableResource(node) ? tagKeysOfTable(render(node).Properties) : [];
  return replicas.every((keys) => keys.includes(key))
    ? undefined
    : 'because an override replaces its Tags or its Replicas. Remove that override, or add the tag to it.';
}

function whyUntaggable(node: IConstruct, tagged: readonly IConstruct[]): string | undefined {
  if (isResourceOfType(node, 'Custom::DynamoDBReplica')) return 'because a Table does not tag its replicas';
  if (isGroupResource(node) || isTableResource(node)) {
    if (tagManagerOf(node)) return undefined;
    return isGroupResource(node)
      ? 'because CloudFormation replaces a plain CfnFeatureGroup when its tags change'
      : 'because a plain CfnGlobalTable has tags only in its replicas';
  }
  return isImport(node, tagged) ? 'because it is imported' : undefined;
}

/** An import of a group or table that the hold reaches anyway doesn't count. */
function isImport(node: IConstruct, tagged: readonly IConstruct[]): boolean {
  const isOwn = (resource: CfnResource | undefined): boolean => resource?.node.scope === node;
  if (isGroup(node)) {
    return !isOwn(findCfnGroup(node)) && !tagged.filter(isGroupResource).some((one) => isSameGroup(one, node));
  }
  if (!isTable(node) || isOwn(findCfnTable(node))) return false;
  return !tagged.filter(isTableResource).some((one) => isSameTable(one, node));
}

function isSameTable(resource: CfnResource, table: dynamodb.ITable): boolean {
  if (findCfnTable(table) === resource) return true;
  const name = fixedNameOf(table);
  const isSameName = name !== undefined && name === (resource as CfnAnyTable).tableName;
  return isSameName && mayShareEnvironment(resource, table);
}
