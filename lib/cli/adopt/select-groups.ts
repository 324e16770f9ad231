import { parseGroupArn } from '../../core/group-arn';
import { compareText } from '../../core/names';
import { show } from '../../core/problems';
import { listSome } from '../../core/words';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../../engine/concurrency';
import { TagFilter, type TagCondition } from '../../hosts/audit/tag-filter';
import { NameFilter } from '../../reports/scope';
import { describeGroup, listGroupNames, listTags, type DescribedGroup } from '../../stores/online/describe-group';
import { Aws, type AwsOptions } from '../aws';
import { openGroup } from '../live-group';

export interface SelectOptions extends AwsOptions {
  readonly name?: readonly string[];
  readonly tag?: readonly TagCondition[];
}

export interface Selection {
  readonly aws: Aws;
  /** Sorted by name, so that the module doesn't depend on the order of the arguments. */
  readonly groups: readonly DescribedGroup[];
  /** False only for one named group. It depends on the arguments alone, so a script knows which JSON it gets. */
  readonly isFleet: boolean;
}

export async function selectGroups(typed: readonly string[], options: SelectOptions): Promise<Selection> {
  const hasFilter = options.name !== undefined || options.tag !== undefined;
  if (typed.length === 0 && !hasFilter) {
    throw new Error('Name at least one group, or select groups with --name or --tag. --name "*" selects all.');
  }
  if (typed.length > 0 && hasFilter) {
    throw new Error(
      `Name groups or use --name and --tag, but not both: ${listSome(typed.map(show))} was read as a group. Put a ` +
        'pattern in quotes, and separate several patterns with commas.',
    );
  }
  return hasFilter ? matchingGroups(options) : namedGroups(typed, options);
}

async function namedGroups(typed: readonly string[], options: AwsOptions): Promise<Selection> {
  const names = typed.flatMap((one) => one.split(',').map((part) => part.trim())).filter(Boolean);
  const pattern = names.find((one) => one.includes('*'));
  if (pattern) throw new Error(`${show(pattern)} is a pattern. Write --name ${show(pattern)}.`);
  const regions = new Set(names.flatMap((one) => parseGroupArn(one)?.region ?? []));
  if (regions.size > 1) throw new Error(inOneStack('regions', regions));

  // An ARN gives the region for all of them.
  const first = names.find((one) => parseGroupArn(one)) ?? names[0] ?? '';
  const { aws, group } = await openGroup(first, options);
  const others = [...new Set(names)].filter((one) => one !== first);
  const found = await mapConcurrently(others, CONTROL_PLANE_CONCURRENCY, (one) => describeGroup(aws.sagemaker, one));
  const missing = others.filter((_, index) => found[index] === undefined);
  if (missing.length > 0) {
    throw new Error(
      `There is no feature group ${listSome(missing.map(show))} in ${aws.region}. Check its spelling and case. ` +
        '"feature-ttl status" lists the groups.',
    );
  }

  const byArn = new Map([group, ...found.filter((one) => one !== undefined)].map((one) => [one.FeatureGroupArn, one]));
  const groups = [...byArn.values()].sort((one, other) => compareText(one.FeatureGroupName, other.FeatureGroupName));
  const accounts = new Set(groups.flatMap((one) => parseGroupArn(one.FeatureGroupArn)?.account ?? []));
  if (accounts.size > 1) throw new Error(inOneStack('accounts', accounts));
  for (const { FeatureGroupName: name, FeatureGroupStatus: status } of groups) {
    if (status !== 'Created')
      throw new Error(`Feature group ${name} is ${status}. Only a Created group can be adopted.`);
  }
  return { aws, groups, isFleet: names.length > 1 };
}

async function matchingGroups(options: SelectOptions): Promise<Selection> {
  const aws = await Aws.connect(options);
  const [byName, byTag] = [new NameFilter(options.name), new TagFilter(options.tag ?? [])];
  const names = (await listGroupNames(aws.sagemaker)).filter((name) => byName.accepts(name));
  const matches = await mapConcurrently(names, CONTROL_PLANE_CONCURRENCY, async (name) => {
    // A group may have been deleted since it was listed.
    const group = await describeGroup(aws.sagemaker, name);
    return group && (!options.tag || byTag.accepts(await listTags(aws.sagemaker, group.FeatureGroupArn)))
      ? [group]
      : [];
  });
  const groups = matches.flat();

  // One filter that matches nothing may be a typing mistake, which would leave groups out unnoticed.
  const unmatched = [...byName.findings, ...(names.length > 0 ? byTag.findings : [])].map(({ text }) => text);
  if (groups.length > 0 && unmatched.length === 0) return { aws, groups, isFleet: true };
  const problem = unmatched.length > 0 ? unmatched.join(' ') : 'No feature group matches all of the filters.';
  throw new Error(`${problem} Check the spelling, --region (${aws.region}) and --profile.`);
}

function inOneStack(kind: string, found: ReadonlySet<string>): string {
  return `The groups are in the ${kind} ${[...found].join(', ')}, but a stack is in one. Run the command once for each.`;
}
