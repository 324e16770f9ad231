import {
  DescribeFeatureGroupCommand,
  paginateListFeatureGroups,
  paginateListTags,
  type DescribeFeatureGroupResponse,
  type SageMakerClient,
} from '@aws-sdk/client-sagemaker';
import { describeAllPages } from '../../core/describe-pages';
import { compareText } from '../../core/names';

/** A group as SageMaker describes it, with all of its features. */
export interface DescribedGroup extends DescribeFeatureGroupResponse {
  readonly FeatureGroupName: string;
  readonly FeatureGroupArn: string;
  /** The name or ARN that found it. Only an ARN reaches a group in another account. */
  readonly foundAs: string;
}

/** Undefined if there is no such group. */
export async function describeGroup(client: SageMakerClient, nameOrArn: string): Promise<DescribedGroup | undefined> {
  try {
    const description = await describeAllPages((NextToken) =>
      client.send(new DescribeFeatureGroupCommand({ FeatureGroupName: nameOrArn, NextToken })),
    );
    return { ...description, foundAs: nameOrArn } as DescribedGroup;
  } catch (error) {
    if ((error as Error).name === 'ResourceNotFound') return undefined;
    throw error;
  }
}

/** The names of the region's groups, sorted. */
export async function listGroupNames(client: SageMakerClient): Promise<string[]> {
  const names = new Set<string>();
  for await (const page of paginateListFeatureGroups({ client, pageSize: 100 }, {})) {
    for (const { FeatureGroupName = '' } of page.FeatureGroupSummaries ?? []) names.add(FeatureGroupName);
  }
  return [...names].sort(compareText);
}

export async function listTags(client: SageMakerClient, ResourceArn: string): Promise<Map<string, string>> {
  const tags = new Map<string, string>();
  for await (const page of paginateListTags({ client }, { ResourceArn })) {
    for (const { Key = '', Value = '' } of page.Tags ?? []) tags.set(Key, Value);
  }
  return tags;
}
