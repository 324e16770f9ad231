import { join } from 'node:path';
import { App, CfnCondition, Fn, NestedStack, Stack, Stage, type CfnResource, type Environment } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import type { Construct } from 'constructs';
import { FeatureGroupTtl, FeatureGroupWithTtl, Ttl, TtlPolicy } from '../../lib';
import { folder, runForJson } from '../support/command';
import { FakeClock } from '../support/fake-clock';
import { addGroup } from '../support/stacks';
import { AuditedAccount, OWN } from './account';

const REASON = 'Nothing personal';
const HERE = { account: OWN, region: 'us-east-1' };

const addTable = (scope: Construct, tableName?: string) =>
  new Table(scope, 'Prices', { tableName, partitionKey: { name: 'id', type: AttributeType.STRING } });
const resourceOf = (construct: Construct) => construct.node.defaultChild as CfnResource;
const idOf = (resource: CfnResource): string => resource.stack.resolve(resource.logicalId);

let account: AuditedAccount;
let apps = 0;
beforeEach(() => {
  account = new AuditedAccount(new FakeClock());
  account.addTable('prices').ttl = { TimeToLiveStatus: 'DISABLED' };
});

/** `build` returns the construct to exempt. */
function audit(env: Environment | undefined, build: (stack: Stack, app: App) => Construct) {
  const app = new App({ outdir: join(folder, `app-${apps++}`) });
  TtlPolicy.exempt(build(new Stack(app, 'Shop', { env }), app), REASON);
  return runForJson(account.clock, [account], ['audit', '--max', '30d', '--app', app.synth().directory]);
}

test('an exempt group is listed with its reason, and is not read', async () => {
  await account.addGroup('catalogue', { days: null, ages: [400], history: [400] });
  const { rows, targets, overall } = await audit(HERE, (stack) => {
    addTable(stack, 'prices');
    return addGroup(stack, { featureGroupName: 'catalogue' }, 'Price');
  });
  expect(rows).toEqual(['online/catalogue exempt', 'offline/catalogue exempt', 'table/prices finding table-ttl-off']);
  expect(targets[0]).toMatchObject({ exemption: REASON, path: 'Shop/Price' });
  expect(overall).toEqual([]);
  expect(account.operations.join()).not.toMatch(/Record|ListObject|ListStackResources/);
});

test('an exemption on a stack covers what is in it, and an audit of only that is not called a pass', async () => {
  const result = await audit(HERE, (stack) => (addTable(stack, 'prices'), stack));
  expect(result).toMatchObject({ code: 0, result: 'exempt', rows: ['table/prices exempt'] });
});

test('an exemption on a stage covers its stacks', async () => {
  const { rows } = await audit(HERE, (_, app) => {
    const stage = new Stage(app, 'Prod', { env: HERE });
    addTable(new Stack(stage, 'Data'), 'prices');
    return stage;
  });
  expect(rows).toEqual(['table/prices exempt']);
});

test('an exemption on a FeatureGroupTtl covers its group, and not a table of that name', async () => {
  await account.addGroup('prices', { days: null });
  const { rows } = await audit(HERE, (stack) => {
    const featureGroup = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Imported', 'prices');
    return new FeatureGroupTtl(stack, 'Ttl', { featureGroup, ttl: Ttl.none() });
  });
  expect(rows).toEqual(['table/prices finding table-ttl-off', 'online/prices exempt']);
});

test.each([
  ['another account', { ...HERE, account: '210987654321' }],
  ['another region', { ...HERE, region: 'eu-west-1' }],
  ['any account, but is not deployed in this one', undefined],
])('a table of the same name is not exempt if the stack is for %s', async (_, env) => {
  const result = await audit(env, (stack) => addTable(stack, 'prices'));
  expect(result).toMatchObject({ code: 2, overall: ['exemption-unused'] });
});

test('a table is not exempt if the stack has a condition on it, and has not created it', async () => {
  account.addStack('Shop', {});
  const { code } = await audit(HERE, (stack) => {
    const table = addTable(stack, 'prices');
    resourceOf(table).cfnOptions.condition = new CfnCondition(stack, 'Never', { expression: Fn.conditionEquals(1, 2) });
    return table;
  });
  expect(code).toBe(2);
});

test('a generated name comes from the deployed stack, also in a nested stack', async () => {
  account.addTable('outer').ttl = { TimeToLiveStatus: 'DISABLED' };
  const { rows } = await audit(undefined, (stack) => {
    const nested = new NestedStack(stack, 'Data');
    const [outer, inner] = [addTable(stack), addTable(nested)];
    expect(idOf(resourceOf(outer))).toBe(idOf(resourceOf(inner)));
    account.addStack('Shop', { [idOf(resourceOf(outer))]: 'outer', [idOf(nested.nestedStackResource!)]: 'nested' });
    account.addStack('nested', { [idOf(resourceOf(inner))]: 'prices' });
    return inner;
  });
  expect(rows).toEqual(['table/outer finding table-ttl-off', 'table/prices exempt']);
});

test("an exemption whose name can't be found is not applied, and the audit says why", async () => {
  account.denied.add('ListStackResources');
  const { code, findings } = await audit(HERE, (stack) => addTable(stack));
  expect(code).toBe(2);
  expect(findings[0].text).toMatch(/Shop\/Prices \("Nothing personal"\) was not applied.*Not authorized/);
});
