import { parseGroupArn } from '../core/group-arn';
import { nameProblems } from '../core/names';
import { show } from '../core/problems';
import { describeGroup, type DescribedGroup } from '../stores/online/describe-group';
import { Aws, type AwsOptions } from './aws';

const WHERE_TO_LOOK = '"feature-ttl status" lists the groups. For a DynamoDB table, use "feature-ttl backfill".';

/** Connects to the group that a user named. An ARN gives the region too. */
export async function openGroup(typed: string, options: AwsOptions): Promise<{ aws: Aws; group: DescribedGroup }> {
  const nameOrArn = typed.trim();
  const region = parseGroupArn(nameOrArn)?.region;
  if (region === undefined && nameProblems('', nameOrArn).length > 0) {
    throw new Error(`${show(typed)} is neither the name nor the ARN of a feature group. ${WHERE_TO_LOOK}`);
  }
  if (region !== undefined && region !== (options.region ?? region)) {
    throw new Error(`The group's ARN is in ${region}, but --region is ${options.region}. Leave out --region.`);
  }
  const aws = await Aws.connect({ ...options, region: region ?? options.region });
  const group = await describeGroup(aws.sagemaker, nameOrArn);
  if (group) return { aws, group };
  throw new Error(
    `There is no feature group ${show(nameOrArn)} in ${aws.region}. Check its spelling and case, --region and ` +
      `--profile. ${WHERE_TO_LOOK}`,
  );
}
