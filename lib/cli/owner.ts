import {
  DescribeStackResourcesCommand,
  paginateListStackResources,
  type CloudFormationClient,
  type StackResourceSummary,
} from '@aws-sdk/client-cloudformation';
import { listAll } from '../engine/concurrency';
import type { Aws } from './aws';

/** The stack that holds a resource. */
export interface Owner {
  readonly stackName: string;
  /** Undefined in a stack with more resources than one response holds. */
  readonly logicalId?: string;
}

/** `DescribeStackResources` is not paginated, and returns at most this many resources. */
const MAX_RESOURCES = 100;

/** For `catch`. CloudFormation has no separate error code for a stack that doesn't exist. */
export function ignoreMissingStack(error: Error): undefined {
  if (error.name !== 'ValidationError' || !error.message.includes('does not exist')) throw error;
}

export function listStackResources(client: CloudFormationClient, StackName: string): Promise<StackResourceSummary[]> {
  return listAll(paginateListStackResources({ client }, { StackName }), (page) => page.StackResourceSummaries);
}

/** Which stack, if any, holds the resource of this name and one of these types. */
export async function findOwner(aws: Aws, types: readonly string[], name: string): Promise<Owner | undefined> {
  const request = new DescribeStackResourcesCommand({ PhysicalResourceId: name });
  const all = (await aws.cloudFormation.send(request).catch(ignoreMissingStack))?.StackResources ?? [];
  const found = all.find((one) => one.PhysicalResourceId === name && types.includes(one.ResourceType ?? ''));
  // A full response may have left the resource out, but it still names the stack.
  const resource = found ?? (all.length >= MAX_RESOURCES ? all[0] : undefined);
  if (!resource || /^DELETE_(COMPLETE|SKIPPED)$/.test(resource.ResourceStatus ?? '')) return undefined;
  return { stackName: resource.StackName ?? '', logicalId: found?.LogicalResourceId };
}
