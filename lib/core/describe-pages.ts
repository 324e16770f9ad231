import type { FeatureDefinition } from './feature-definition';

interface DescribePage {
  readonly FeatureDefinitions: FeatureDefinition[] | undefined;
  readonly NextToken: string | undefined;
}

/** A group's description with all of its features: `DescribeFeatureGroup` pages them, and the SDK has no paginator. */
export async function describeAllPages<Page extends DescribePage>(
  describe: (nextToken?: string) => Promise<Page>,
): Promise<Page> {
  const first = await describe();
  const features = [...(first.FeatureDefinitions ?? [])];
  for (let page = first; page.NextToken;) {
    page = await describe(page.NextToken);
    features.push(...(page.FeatureDefinitions ?? []));
  }
  return { ...first, FeatureDefinitions: features, NextToken: undefined };
}
