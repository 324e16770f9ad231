import { App, aws_iam as iam, Stack } from 'aws-cdk-lib';
import { FeatureStoreService } from '../../lib/testing/service';
import { RehearsedAccount, CLOUDFORMATION } from '../rehearsal/account';
import { checkOfflineRole } from '../rehearsal/feature-group-type';
import { DEFAULT_READINGS, type Readings } from '../rehearsal/readings';
import { addGroup, entriesOf, GROUP, templateOf, TTL_RESOURCE } from '../support/stacks';

/** The templates of two stacks that share an offline role. The handler plays no part, so it is left out. */
function templates({ hasOldNames = false } = {}): Record<string, any> {
  const app = new App();
  const roles = new Stack(app, 'Roles');
  const role = new iam.Role(roles, 'Shared', { assumedBy: new iam.ServicePrincipal('sagemaker.amazonaws.com') });
  const stacks = ['A', 'B'].map((id) => Stack.of(addGroup(new Stack(app, id), { offlineStore: { role } })));
  return Object.fromEntries(
    [roles, ...stacks].map((stack) => {
      const template = templateOf(stack);
      for (const [id] of entriesOf(template, TTL_RESOURCE)) delete template.Resources[id];
      // Version 0.1.0 used the CDK's default name, which is the logical id.
      for (const [id, policy] of hasOldNames ? entriesOf(template, 'AWS::IAM::Policy') : [])
        policy.Properties.PolicyName = id;
      return [stack.stackName, template];
    }),
  );
}

function newAccount(samePolicyName: Readings['samePolicyName']) {
  const service = new FeatureStoreService({ assumptions: { createSeconds: 0 } });
  const sagemaker = async (operation: string, input: any) => service.call({ operation, input, caller: CLOUDFORMATION });
  const account = new RehearsedAccount({ ...DEFAULT_READINGS, samePolicyName }, sagemaker, async () => []);
  return {
    account,
    async deploy(all: Record<string, any>, names = Object.keys(all)): Promise<void> {
      for (const name of names) {
        await (account.findStack(name) ?? account.addStack(name)).deploy({ template: all[name], parameters: {} });
      }
    },
    /** The stacks whose group can write its offline store. */
    writers: () =>
      [...account.resources]
        .filter(({ type, properties }) => type === GROUP && canWrite(properties, account))
        .map(({ stackId }) => account.findStack(stackId)!.name),
  };
}

function canWrite(properties: object, account: RehearsedAccount): boolean {
  try {
    checkOfflineRole(properties, account.iam);
    return true;
  } catch {
    return false;
  }
}

test.each(['overwritten', 'refused'] as const)(
  'both groups can write, if a second policy of one name is %s',
  async (rule) => {
    const { account, deploy, writers } = newAccount(rule);
    await deploy(templates());
    expect(writers()).toEqual(['A', 'B']);
    await account.findStack('A')!.destroy();
    expect(writers()).toEqual(['B']);
  },
);

test.each([
  ['overwritten', 'CREATE_COMPLETE', ['B']],
  ['refused', 'ROLLBACK_COMPLETE', ['A']],
] as const)('with the old names, a policy is %s and only one group can write', async (rule, status, expected) => {
  const { account, deploy, writers } = newAccount(rule);
  await deploy(templates({ hasOldNames: true }));
  expect([account.findStack('B')!.status, writers()]).toEqual([status, expected]);
});

test('an upgrade repairs the old names, but only when every stack that shares the role is deployed', async () => {
  const { deploy, writers } = newAccount('overwritten');
  await deploy(templates({ hasOldNames: true }));
  await deploy(templates(), ['A']);
  expect(writers()).toEqual(['A']);
  await deploy(templates(), ['B']);
  expect(writers()).toEqual(['A', 'B']);
});
