import { Aws, aws_iam as iam, CfnParameter, NestedStack, Stack } from 'aws-cdk-lib';
import { EnforcementMode, TableFormat, Ttl, TtlEnforcer, TtlHandler } from '../../lib';
import { addGroup, newStack, resourcesOf, templateOf } from '../support/stacks';

function addShop(stack: Stack, featureGroupName?: string): void {
  const role = iam.Role.fromRoleName(stack, 'Shared', 'shared');
  TtlHandler.configure(stack, { role });
  const offlineStore = { ttl: Ttl.days(90), tableFormat: TableFormat.ICEBERG, role };
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
  enforcer.addFeatureGroup(addGroup(stack, { featureGroupName, offlineStore }));
}

/** The names of the workgroup and of the shared role's policies, in a top-level stack of this name. */
function namesIn(stack: Stack, stackName: string): string[] {
  const template = templateOf(stack);
  const evaluate = (value: any): any => {
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map(evaluate);
    const [[name, given]] = Object.entries(value);
    const argument = evaluate(given);
    if (name === 'Fn::If') return argument[evaluate(template.Conditions[argument[0]]) ? 1 : 2];
    if (name === 'Fn::Equals') return argument[0] === argument[1];
    if (name === 'Fn::Join') return argument[1].join(argument[0]);
    if (name === 'Fn::Split') return argument[1].split(argument[0]);
    if (name === 'Fn::Select') return argument[1][argument[0]];
    if (argument === 'AWS::StackId') return `arn:aws:cloudformation:::stack/name/${stackName.padEnd(36, '0')}`;
    if (argument === 'AWS::StackName' && stack.nested) return `${stackName}-Inner-1`;
    // A nested stack gets its parent's name as a parameter.
    return argument.includes('StackName') ? stackName : argument;
  };
  const shared = resourcesOf(template, 'AWS::IAM::Policy').filter(({ Properties }) => Properties.Roles[0] === 'shared');
  return [...resourcesOf(template, 'AWS::Athena::WorkGroup'), ...shared].map(({ Properties }) =>
    evaluate(Properties.Name ?? Properties.PolicyName),
  );
}

describe.each<[string, () => Stack]>([
  ['a stack', newStack],
  ['a nested stack', () => new NestedStack(newStack(), 'Inner')],
])('%s', (_, create) => {
  test.each<[string, (stack: Stack) => string]>([
    ['a parameter', (stack) => new CfnParameter(stack, 'GroupName').valueAsString],
    ["the stack's name", () => `${Aws.STACK_NAME}-sessions`],
  ])('with a group named by %s keeps its names, and each copy has others', (_, nameIn) => {
    const [fixed, stack] = [create(), create()];
    addShop(fixed);
    addShop(stack, nameIn(stack));
    expect(templateOf(fixed).Conditions).toBeUndefined();
    expect(namesIn(stack, 'Shop')).toEqual(namesIn(fixed, 'Shop'));
    const names = ['Shop', 'One', 'Two'].flatMap((stackName) => namesIn(stack, stackName));
    expect(new Set(names).size).toBe(12);
    for (const name of names) expect(name).toMatch(/^[\w:-]{1,128}$/);
  });
});
