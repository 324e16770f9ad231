import { groupBy } from '../../core/lists';
import { show } from '../../core/problems';
import type { ErasureSpec } from '../../operations/erase/work-for';
import { describeGroup } from '../../stores/online/describe-group';
import { Aws, type AwsOptions } from '../aws';

/** A group or a table as the user typed it. */
export interface NamedTarget {
  readonly name: string;
  readonly attribute?: string;
}

export interface TargetOptions extends AwsOptions {
  readonly group?: readonly NamedTarget[];
  readonly table?: readonly NamedTarget[];
}

const TARGET = /^((?:arn:[^/]+\/)?[\w.-]+)\s*(?::\s*(\S.*))?$/s;

export function parseGroup(typed: string): NamedTarget {
  const [, name, attribute] = TARGET.exec(typed.trim()) ?? [];
  if (name === undefined) throw new Error('Write one group as NAME or NAME:FEATURE. Repeat the option for several.');
  return { name, attribute };
}

export function parseTable(typed: string): NamedTarget {
  const [, name, attribute] = TARGET.exec(typed.trim()) ?? [];
  if (name === undefined || attribute === undefined) {
    throw new Error('Write one table as NAME:ATTRIBUTE, such as carts:user_id. Repeat the option for several.');
  }
  return { name, attribute };
}

/** Both stores of each group, and each table. A target that is named twice is one, with both attributes. */
export async function openTargets(options: TargetOptions): Promise<{ aws: Aws; specs: ErasureSpec[] }> {
  const { group: groups = [], table: tables = [] } = options;
  const ofArns = [...groups, ...tables].flatMap(({ name }) => name.split(':')[3] ?? []);
  const regions = [...new Set([...(options.region === undefined ? [] : [options.region]), ...ofArns])];
  if (regions.length > 1) {
    throw new Error(`The ARNs and --region name ${regions.join(' and ')}. Run the command once for each region.`);
  }
  const aws = await Aws.connect({ ...options, region: regions[0] });

  const named: (Required<NamedTarget> & Pick<ErasureSpec, 'store'> & { readonly key: string })[] = [];
  for (const { name, attribute } of groups) {
    const group = await describeGroup(aws.sagemaker, name);
    if (!group) {
      throw new Error(
        `There is no feature group ${show(name)} in ${aws.region}. Check its name, --region and --profile.`,
      );
    }
    const feature = attribute ?? String(group.RecordIdentifierFeatureName);
    for (const store of ['online', 'offline'] as const) {
      named.push({ store, name, attribute: feature, key: `${store}/${group.FeatureGroupArn}` });
    }
  }
  for (const { name, attribute = '' } of tables) named.push({ store: 'table', name, attribute, key: name });

  const specs = [...groupBy(named, ({ key }) => key).values()].map(([{ store, name, attribute }, ...others]) => ({
    store,
    name,
    attributes: [...new Set([attribute, ...others.map((other) => other.attribute)])],
  }));
  return { aws, specs };
}
