import { App } from 'aws-cdk-lib';
import { EnforcedStack, ReportOnlyStack } from '../../examples/docs/enforcer-stacks';
import { ErasureStack } from '../../examples/docs/erasure';
import { errorsOf, permissionsOf, templateOf, warningsOf } from '../support/stacks';

test.each([
  [EnforcedStack, true],
  [ReportOnlyStack, false],
  [ErasureStack, true],
])("the manual's %p synthesizes without a message, and may delete: %p", (Example, mayDelete) => {
  const stack = new Example(new App(), 'Shop');
  expect('sagemaker:DeleteRecord' in permissionsOf(templateOf(stack), 'Enforcer')).toBe(mayDelete);
  expect([...errorsOf(stack), ...warningsOf(stack)]).toEqual([]);
});
