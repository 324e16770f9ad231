import { App, Stack } from 'aws-cdk-lib';
import { EnforcedStack, ReportOnlyStack } from '../../examples/docs/enforcer-stacks';
import { enforceEachStack } from '../../examples/docs/several-stacks';
import { errorsOf, permissionsOf, resourcesOf, SCHEMA, templateOf, warningsOf } from '../support/stacks';

test.each([
  [EnforcedStack, true],
  [ReportOnlyStack, false],
])("the manual's %p synthesizes without a message, and may delete: %p", (Example, mayDelete) => {
  const stack = new Example(new App(), 'Shop');
  expect('sagemaker:DeleteRecord' in permissionsOf(templateOf(stack), 'Enforcer')).toBe(mayDelete);
  expect([...errorsOf(stack), ...warningsOf(stack)]).toEqual([]);
});

test("the manual's stacks synthesize without a message, and their alarms share one topic", () => {
  const app = new App({ context: { '@aws-cdk/core:defaultCrossStackReferences': 'strong' } });
  enforceEachStack(app, SCHEMA);
  const stacks = app.node.children.filter(Stack.isStack);
  expect(stacks.flatMap((stack) => [...errorsOf(stack), ...warningsOf(stack)])).toEqual([]);
  const actions = stacks
    .flatMap((stack) => resourcesOf(templateOf(stack), 'AWS::CloudWatch::Alarm'))
    .map(({ Properties }) => JSON.stringify(Properties.AlarmActions));
  expect(actions).toEqual(Array(6).fill(expect.stringContaining('Alerts:')));
});
