import { isDeepStrictEqual } from 'node:util';
import type { aws_sagemaker as sagemaker, CfnResource } from 'aws-cdk-lib';
import { at } from '../core/compare';
import { FEATURE_GROUP_TYPE } from '../core/resource-types';
import { isResourceOfType } from './stacks';
import { isToken } from './tokens';

type Definition = sagemaker.CfnFeatureGroup.FeatureDefinitionProperty;

/**
 * Gives what `render` gives, but faster for a feature group whose features are plain text.
 *
 * The CDK resolves and validates each of up to 2,500 features whenever it renders the group. So the group is rendered with
 * none, and they are added to the result.
 */
export function withPlainFeatures<Rendered>(resource: CfnResource, render: () => Rendered): Rendered {
  if (!isResourceOfType(resource, FEATURE_GROUP_TYPE) || mayOverrideFeatures(resource)) return render();
  const group = resource as sagemaker.CfnFeatureGroup;
  const features = group.featureDefinitions;
  if (!isPlain(features)) return render();

  let rendered: Rendered;
  group.featureDefinitions = [];
  try {
    rendered = render();
  } finally {
    group.featureDefinitions = features;
  }
  // A subclass can render the features in its own way.
  if (!isDeepStrictEqual(at(rendered, 'Properties.FeatureDefinitions'), [])) return render();
  const FeatureDefinitions = features.map((one) => ({ FeatureName: one.featureName, FeatureType: one.featureType }));
  return { ...rendered, Properties: { ...(at(rendered, 'Properties') as object), FeatureDefinitions } };
}

/** The CDK keeps overrides in a private member. If that is gone, any resource may have some. */
function mayOverrideFeatures(resource: CfnResource): boolean {
  const { rawOverrides } = resource as unknown as { rawOverrides?: { Properties?: object } };
  return !rawOverrides || 'FeatureDefinitions' in Object(rawOverrides.Properties);
}

function isPlain(features: unknown): features is Definition[] {
  const isText = (value: unknown): boolean => typeof value === 'string' && !isToken(value);
  return (
    Array.isArray(features) &&
    features.every((one?: Definition) => isText(one?.featureName) && isText(one?.featureType))
  );
}
