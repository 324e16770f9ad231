import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  App,
  aws_dynamodb as dynamodb,
  aws_iam as iam,
  aws_kms as kms,
  CfnParameter,
  Stack,
  Validations,
  type CfnResource,
} from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { RestrictedEnforcerStack } from '../../examples/docs/restricted-enforcer-stack';
import { EnforcementMode, TableFormat, TableItems, Ttl, TtlEnforcer } from '../../lib';
import { ROOT } from '../support/run';
import { addGroup } from '../support/stacks';
import { violationsOf } from '../support/violations';

const MANUAL = readFileSync(join(ROOT, 'docs', 'reference', 'iam.md'), 'utf8').split('## The enforcer')[1];

function withEveryKindOfTarget(stack: Stack): void {
  const encryptionKey = new kms.Key(stack, 'Key', { enableKeyRotation: true });
  const ttl = Ttl.days(new CfnParameter(stack, 'Days', { type: 'Number', minValue: 1 }).valueAsNumber);
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
  const subjects = { user: 'user_id' };
  enforcer.addFeatureGroup(addGroup(stack, { ttl, encryptionKey }, 'Online'));
  for (const tableFormat of [TableFormat.GLUE, TableFormat.ICEBERG]) {
    enforcer.addFeatureGroup(addGroup(stack, { offlineStore: { tableFormat, encryptionKey, ttl } }, tableFormat), {
      subjects,
    });
  }
  const table = new dynamodb.Table(stack, 'Carts', {
    partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
    timeToLiveAttribute: 'expires_at',
    encryptionKey,
  });
  enforcer.addTable(table, { ttl, fromAttribute: 'updated_at', items: TableItems.withPrefix('id', 'CART#'), subjects });
}

function twoEnforcers(): App {
  const app = new App({ context: { '@aws-cdk/core:validateAgainstDefaultRules': true } });
  withEveryKindOfTarget(new Stack(app, 'Shop'));
  new RestrictedEnforcerStack(app, 'Restricted');
  return app;
}

test("the CDK's template validation finds nothing but a fault planted to show that it ran", () => {
  const app = twoEnforcers();
  const planted = app.node.findAll().find(({ node }) => node.path === 'Shop/Enforcer/Run/Resource') as CfnResource;
  planted.addPropertyOverride('TtlDays', 30);
  expect(violationsOf(app, { builtIn: true })).toEqual([[expect.any(String), planted.node.path]]);
});

test('cdk-nag finds only what the manual lists', () => {
  const app = twoEnforcers();
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const found = violationsOf(app)
    // The age of the runtime follows the consumer's CDK.
    .filter(([rule, path]) => rule !== 'AwsSolutions-L1' && path.includes('/Enforcer/'))
    .map(([rule, path]) => `${rule.replace('AwsSolutions-', '')} ${path.replace(/^\w+\/Enforcer\/|\/Resource$/g, '')}`);
  const listed = [...MANUAL.matchAll(/^\| ([A-Z]+\d+) \| (`.+?) \|/gm)].flatMap(([, rule, paths]) =>
    [...paths.matchAll(/`(.+?)`/g)].map(([, path]) => `${rule} ${path}`),
  );
  expect([...new Set(found)].sort()).toEqual(listed.sort());
});

test('with precreated roles at the paths in the manual, the enforcer adds no role and no policy', () => {
  const stack = new Stack(new App(), 'Shop');
  const paths = [...MANUAL.matchAll(/`STACK\/ENFORCER\/(.+?)`/g)].map(([, path]) => `Shop/Enforcer/${path}`);
  const others = ['FeatureGroupTtlProvider/Role', 'Glue/OfflineStore/Role', 'Iceberg/OfflineStore/Role'];
  const roles = [...paths, ...others.map((path) => `Shop/${path}`)].map((path, index) => [path, `role-${index}`]);
  iam.Role.customizeRoles(stack, { usePrecreatedRoles: Object.fromEntries(roles) });
  withEveryKindOfTarget(stack);
  const { Resources } = (stack.node.root as App).synth().getStackByName('Shop').template;
  expect(Object.values<any>(Resources).filter(({ Type }) => Type.startsWith('AWS::IAM::'))).toEqual([]);
  expect(paths).toHaveLength(6);
});
