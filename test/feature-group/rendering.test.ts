import { aws_sagemaker as sagemaker, CfnParameter, Lazy } from 'aws-cdk-lib';
import { render } from '../../lib/cdk/rendered';
import { addRawGroup, GROUP, newStack, only, templateOf } from '../support/stacks';

const MORE = { FeatureName: 'more', FeatureType: 'String' };
const push = (group: sagemaker.CfnFeatureGroup, one: unknown) => (group.featureDefinitions as unknown[]).push(one);

test.each<[string, (group: sagemaker.CfnFeatureGroup) => unknown]>([
  ['plain features', () => {}],
  [
    'a name that is a token',
    (group) => push(group, { featureName: new CfnParameter(group.stack, 'P').valueAsString, featureType: 'String' }),
  ],
  [
    'a type that is a token',
    (group) => push(group, { featureName: 'a', featureType: Lazy.string({ produce: () => 'String' }) }),
  ],
  [
    'a feature that is a token',
    (group) => push(group, Lazy.any({ produce: () => ({ featureName: 'a', featureType: 'String' }) })),
  ],
  [
    'an override of one feature',
    (group) => group.addPropertyOverride('FeatureDefinitions.1.FeatureType', 'Fractional'),
  ],
  ['an override of all properties', (group) => group.addOverride('Properties', { FeatureDefinitions: [MORE] })],
  [
    'a subclass that adds a feature',
    (group: any) => {
      const inherited = group.renderProperties.bind(group);
      group.renderProperties = (props: object) => {
        const rendered = inherited(props);
        return { ...rendered, FeatureDefinitions: [...rendered.FeatureDefinitions, MORE] };
      };
    },
  ],
])('a group with %s is rendered as its template has it', (_, change) => {
  const stack = newStack();
  const group = addRawGroup(stack);
  change(group);
  const { featureDefinitions } = group;
  expect(render(group)).toEqual(only(templateOf(stack), GROUP));
  expect(group.featureDefinitions).toBe(featureDefinitions);
});
