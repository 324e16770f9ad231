import {
  DescribeFeatureGroupCommand,
  paginateListFeatureGroups,
  paginateListTags,
  type DescribeFeatureGroupResponse,
  type SageMakerClient,
} from '@aws-sdk/client-sagemaker';
import { describeAllPages } from '../../core/describe-pages';
import { compareText } from '../../core/names';
import { listAll } from '../../engine/concurrency';
import { ignoring } from '../../engine/errors';

/** A group as SageMaker describes it, with all of its features. */
export interface DescribedGroup extends DescribeFeatureGroupResponse {
  readonly FeatureGroupName: string;
  readonly FeatureGroupArn: string;
  /** The name or ARN that found it. Only an ARN reaches a group in another account. */
  readonly foundAs: string;
}

/** Undefined if there is no such group. */
export async function describeGroup(client: SageMakerClient, nameOrArn: string): Promise<DescribedGroup | undefined> {
  const description = await describeAllPages((NextToken) =>
    client.send(new DescribeFeatureGroupCommand({ FeatureGroupName: nameOrArn, NextToken })),
  ).catch(ignoring('ResourceNotFound'));
  return description && ({ ...description, foundAs: nameOrArn } as DescribedGroup);
}

/** The names of the region's groups, sorted. */
export async function listGroupNames(client: SageMakerClient): Promise<string[]> {
  const pages = paginateListFeatureGroups({ client, pageSize: 100 }, {});
  const groups = await listAll(pages, (page) => page.FeatureGroupSummaries);
  return [...new Set(groups.map(({ FeatureGroupName = '' }) => FeatureGroupName))].sort(compareText);
}

export async function listTags(client: SageMakerClient, ResourceArn: string): Promise<Map<string, string>> {
  const tags = await listAll(paginateListTags({ client }, { ResourceArn }), (page) => page.Tags);
  return new Map(tags.map(({ Key = '', Value = '' }) => [Key, Value]));
}
