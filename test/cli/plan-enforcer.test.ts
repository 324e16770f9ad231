import { Aws, aws_dynamodb as dynamodb, CfnParameter, CfnResource, aws_ssm as ssm, type Stack } from 'aws-cdk-lib';
import { EnforcementMode, Ttl, TtlEnforcer } from '../../lib';
import { CONFIG_STATE } from '../../lib/core/enforcer-config';
import { deploy, loseNonAscii, plan, sessions } from './apps';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const DAY_MS = 86_400_000;

const target = (days: number | string, more: object = {}) => ({
  store: 'online',
  name: 'sessions',
  path: 'Shop/Sessions',
  ttl: { Unit: 'Days', Value: days },
  ...more,
});

/** A state machine as a `TtlEnforcer` deploys it, with values that are known only at deployment. */
function enforcer(targets: object[] | ((stack: Stack) => object[]), mode = 'ENFORCE', settings = {}) {
  return (stack: Stack) => {
    const Result = {
      mode,
      stackId: Aws.STACK_ID,
      waitingPeriodSeconds: 3 * 86_400,
      workBucket: new CfnResource(stack, 'Work', { type: 'AWS::S3::Bucket' }).ref,
      targets: Array.isArray(targets) ? targets : targets(stack),
      ...settings,
    };
    const DefinitionString = JSON.stringify({ States: { [CONFIG_STATE]: { Type: 'Pass', Result } } });
    new CfnResource(stack, 'Enforcer', { type: 'AWS::StepFunctions::StateMachine', properties: { DefinitionString } });
  };
}

const rulesOf = ({ entries }: any) => entries.find(({ kind }: any) => kind === 'enforcer')?.rules ?? [];

test('a new enforcer says what it will delete and from when, and passes by default', async () => {
  const start = Date.now();
  const { code, only } = await plan(world, enforcer([target(30), target(90, { store: 'offline' })]));
  expect([code, only.kind, only.rules]).toEqual([0, 'enforcer', ['deletions-start', 'deletions-start']]);
  expect(only.reasons[1]).toMatchObject({
    text: expect.stringMatching(
      /offline history of the group sessions, with a limit of 90 days.*no sooner than .* UTC/,
    ),
    target: { store: 'offline', name: 'sessions', ttl: { seconds: 90 * 86_400 } },
  });
  const notBefore = Date.parse(only.reasons[0].notBefore) - 3 * DAY_MS;
  expect([notBefore >= start, notBefore <= Date.now()]).toEqual([true, true]);
  expect((await world.run(['plan', '--fail-on', 'deletions-start'])).code).toBe(2);
  expect(
    (await world.run(['plan', '--fail-on', 'deletions-start', '--allow', 'deletions-start:Shop/Sessions'])).code,
  ).toBe(0);
});

const table = (more: object = {}) => enforcer([target(30, { store: 'table', ...more })]);
const timed = (settings: object, mode = 'ENFORCE') => enforcer([target(30)], mode, settings);
const SESSIONS = { attribute: 'pk', prefix: 'SESSION#' };
const CARTS = { attribute: 'type', value: 'cart' };

test.each<[string, any, any, string[]]>([
  ['nothing', enforcer([target(30)]), enforcer([target(30)]), []],
  ['a shorter limit', enforcer([target(30)]), enforcer([target(29)]), ['deletions-start']],
  ['a longer limit', enforcer([target(30)]), enforcer([target(31)]), []],
  ['the unit', enforcer([target(1)]), enforcer([target(1, { ttl: { Unit: 'Hours', Value: 24 } })]), []],
  ['ENFORCE', enforcer([target(30)], 'REPORT_ONLY'), enforcer([target(30)]), ['deletions-start']],
  ['REPORT_ONLY', enforcer([target(30)]), enforcer([target(1)], 'REPORT_ONLY'), ['deletions-stop']],
  [
    'another group',
    enforcer([target(30)]),
    enforcer([target(30, { name: 'visits' })]),
    ['deletions-start', 'deletions-stop'],
  ],
  [
    'a longer offline limit',
    enforcer([target(28, { store: 'offline' })]),
    enforcer([target(365, { store: 'offline' })]),
    ['ttl-lengthened'],
  ],
  ["a table's shorter limit", table(), enforcer([target(4, { store: 'table' })]), ['deletions-start', 'ttl-shortened']],
  ['fromAttribute', table(), table({ fromAttribute: 'at' }), ['deletions-start']],
  ['convert', table(), table({ convert: true }), ['deletions-start']],
  ['a selection of all items, from none', table(), table({ items: 'all' }), []],
  ['a wider selection', table({ items: [SESSIONS] }), table({ items: [SESSIONS, CARTS] }), ['deletions-start']],
  ['a first selection', table(), table({ items: [SESSIONS] }), ['deletions-start', 'deletions-stop']],
  ['another selection', table({ items: [CARTS] }), table({ items: [SESSIONS] }), ['deletions-start', 'deletions-stop']],
  ['allowGlobalTable', table(), table({ allowGlobalTable: true }), ['deletions-start']],
  ['no allowGlobalTable', table({ allowGlobalTable: true }), table(), ['deletions-stop']],
  ['a longer waiting period', timed({}), timed({ waitingPeriodSeconds: 7 * 86_400 }), []],
  ['a shorter waiting period', timed({}), timed({ waitingPeriodSeconds: 86_400 }), ['waiting-period-shortened']],
  ['fewer runs', timed({ intervalSeconds: 3_600 }), timed({ intervalSeconds: 7_200 }), ['deletions-delayed']],
  ['more runs', timed({ intervalSeconds: 7_200 }), timed({ intervalSeconds: 3_600 }), []],
  ['fewer scans', timed({ fullScanIntervalSeconds: 0 }), timed({ fullScanIntervalSeconds: 60 }), ['deletions-delayed']],
  ['no enforcer', enforcer([target(30)]), () => {}, ['deletions-stop']],
])('a change to %s', async (_, before, after, rules) => {
  await deploy(world, before);
  const result = await plan(world, after);
  expect([result.code, rulesOf(result)]).toEqual([0, rules]);
});

test('a changed selection is shown, and exits with 2 if it becomes all items', async () => {
  await deploy(world, table({ items: [SESSIONS] }));
  expect((await plan(world, table({ items: [SESSIONS, CARTS] }))).code).toBe(0);
  const { code, only } = await plan(world, table({ items: 'all' }));
  expect([code, only.said]).toEqual([2, expect.stringContaining('from ("pk" starts with "SESSION#") to (all items)')]);
});

test('a waiting period of 0 exits with 2, and a limit that is waiting may then delete at once', async () => {
  await deploy(world, timed({}));
  const start = Date.now();
  const { code, only } = await plan(world, timed({ waitingPeriodSeconds: 0 }));
  expect([code, only.said]).toEqual([2, expect.stringContaining('from 3 days to 0 seconds')]);
  const [{ notBefore }] = (await plan(world, timed({ waitingPeriodSeconds: 86_400 }))).only.reasons;
  expect([Date.parse(notBefore) >= start, Date.parse(notBefore) <= Date.now()]).toEqual([true, true]);
});

test.each(['offline', 'table'])('an enforced %s limit that is cut to a tenth exits with 2', async (store) => {
  await deploy(world, enforcer([target(30, { store })]));
  const result = await plan(world, enforcer([target(3, { store })]));
  expect([result.code, rulesOf(result)]).toEqual([2, ['deletions-start', 'ttl-shortened', 'ttl-much-shorter']]);
});

test.each(['offline', 'table'])('a first %s limit of minutes exits with 2 if the store has data', async (store) => {
  const build = enforcer([target(0, { store, ttl: { Unit: 'Minutes', Value: 30 } })]);
  expect((await plan(world, build)).code).toBe(0);
  await world.createGroup('sessions');
  world.account.createTable('sessions').fill(1);
  const result = await plan(world, build);
  expect([result.code, rulesOf(result)]).toEqual([2, ['deletions-start', 'ttl-much-shorter']]);
});

test("a table's limit from Parameter Store is unknown", async () => {
  await deploy(world, table());
  const days = (stack: Stack) => ssm.StringParameter.valueForStringParameter(stack, '/days');
  const result = await plan(
    world,
    enforcer((stack) => [target(days(stack), { store: 'table' })]),
  );
  expect([result.code, rulesOf(result)]).toEqual([2, ['deletions-start', 'value-unknown']]);
});

test('a schedule that is turned off stops deletions, and they start at once when it is on again', async () => {
  const build = (state: string) => (stack: Stack) => {
    const real = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
    real.addFeatureGroup(sessions(stack));
    const isSchedule = (one: any) => one.cfnResourceType === 'AWS::Scheduler::Schedule';
    (real.node.findAll().find(isSchedule) as CfnResource).addPropertyOverride('State', state);
  };
  await deploy(world, build('ENABLED'));
  expect(rulesOf(await plan(world, build('DISABLED')))).toEqual(['deletions-stop']);
  const stack = world.account.stacks.find('Shop');
  stack.body = stack.body.replace(/"State": "ENABLED"/, '"State": "DISABLED"');
  const [reason] = (await plan(world, build('ENABLED'))).entries[0].reasons;
  expect([reason.rule, Date.parse(reason.notBefore) <= Date.now()]).toEqual(['deletions-start', true]);
});

test('a selection outside ASCII is compared with the live state machine', async () => {
  const items = (value: string) => [{ attribute: 'type', value }];
  await deploy(world, table({ items: items('会话') }));
  loseNonAscii(world);
  const Result = { targets: [{ items: items('会话') }] };
  const definition = JSON.stringify({ States: { [CONFIG_STATE]: { Result } } });
  world.account.answers.DescribeStateMachine = () => ({ definition });
  expect(rulesOf(await plan(world, table({ items: items('会话') })))).toEqual([]);
  expect(rulesOf(await plan(world, table({ items: items('用户') })))).toContain('deletions-start');
  world.account.denied.add('DescribeStateMachine');
  expect(await plan(world, table({ items: items('用户') }))).toMatchObject({ code: 2, only: { verdict: 'unknown' } });
});

test('a verdict in place of a rule is explained', async () => {
  expect((await world.run(['plan', '--fail-on', 'replace'])).stderr).toContain('is a verdict, not a rule');
});

test('a limit from a parameter is followed, and one from Parameter Store may start deletions', async () => {
  const fromParameter = enforcer((stack) => [target(new CfnParameter(stack, 'Days').valueAsString)]);
  await deploy(world, fromParameter, { Days: '30' });
  expect(rulesOf(await plan(world, fromParameter))).toEqual([]);
  expect((await plan(world, fromParameter, '--parameters', 'Days=7')).only.said).toMatch(
    /limit of 7 days.*nothing that the deployed limit of 30 days keeps/,
  );
  const fromSsm = enforcer((stack) => [target(ssm.StringParameter.valueForStringParameter(stack, '/days'))]);
  expect((await plan(world, fromSsm)).only.said).toMatch(/may start deletions/);
});

test('a table with a generated name stays the same target when its settings change', async () => {
  const build = (deletionProtection: boolean) =>
    enforcer((stack) => {
      const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
      const { tableName } = new dynamodb.TableV2(stack, 'Carts', { partitionKey, deletionProtection });
      return [target(30, { store: 'table', name: tableName })];
    });
  expect(rulesOf(await plan(world, build(false)))).toEqual(['deletions-start']);
  await deploy(world, build(false));
  expect(rulesOf(await plan(world, build(true)))).toEqual([]);
});

test("another state machine has no row, and an enforcer's that can't be read is unknown", async () => {
  const machine = (DefinitionString: string) => (stack: Stack) =>
    new CfnResource(stack, 'Machine', { type: 'AWS::StepFunctions::StateMachine', properties: { DefinitionString } });
  expect((await plan(world, machine('{}'))).entries).toEqual([]);
  expect(await plan(world, machine(`{ "${CONFIG_STATE}": ${Aws.STACK_ID} }`))).toMatchObject({
    code: 2,
    only: { verdict: 'unknown' },
  });
});

test("a TtlEnforcer's own state machine is read", async () => {
  const build = (days: number) => (stack: Stack) =>
    new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE }).addFeatureGroup(
      sessions(stack, { ttl: Ttl.days(days) }),
    );
  expect(rulesOf(await plan(world, build(90)))).toEqual(['deletions-start']);
  await deploy(world, build(90));
  expect(rulesOf(await plan(world, build(90)))).toEqual([]);
  const { code, entries } = await plan(
    world,
    build(30),
    '--fail-on',
    'deletions-start',
    '--allow',
    'deletions-start:Shop/Sessions',
  );
  expect([code, entries[0].said]).toEqual([
    0,
    expect.stringMatching(/group sessions, with a limit of 30 days.*limit of 90 days keeps.*New writes don't wait/),
  ]);
});
