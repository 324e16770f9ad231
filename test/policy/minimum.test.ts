import { App, Aspects, aws_dynamodb as dynamodb, CfnParameter, Stack, Stage } from 'aws-cdk-lib';
import {
  EnforcementMode,
  FeatureGroupTtl,
  FeatureGroupWithTtl,
  TableItems,
  Ttl,
  TtlEnforcer,
  TtlPolicy,
} from '../../lib';
import { addGroup, addRawGroup, errorsOf, newStack, warningsOf } from '../support/stacks';
import { partitionKey, tableIn } from '../table/support';

type Add = (stack: Stack, ttl: Ttl) => unknown;

const LIMITS = { minimum: Ttl.days(1), maximum: Ttl.days(30) };
const enforcer = (stack: Stack) => new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.REPORT_ONLY });
const imported = (stack: Stack) => FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Old', 'old');
const classic = (stack: Stack) => new dynamodb.Table(stack, 'Carts', { partitionKey, timeToLiveAttribute: 'ttl' });
const rulesIn = (messages: string[]) => messages.flatMap((message) => /\[rule: (.+?)\]/.exec(message)?.[1] ?? []);

function stackWith(add: Add, ttl: Ttl | ((stack: Stack) => Ttl), props = {}): Stack {
  const stack = newStack();
  Aspects.of(stack.node.root).add(new TtlPolicy({ ...LIMITS, ...props }));
  add(stack, typeof ttl === 'function' ? ttl(stack) : ttl);
  return stack;
}

describe.each<[string, string, Add, object?]>([
  ['a group', 'ttl', (stack, ttl) => addGroup(stack, { ttl })],
  ['an import', 'ttl', (stack, ttl) => new FeatureGroupTtl(stack, 'Ttl', { featureGroup: imported(stack), ttl })],
  [
    'a CfnFeatureGroup',
    'ttl',
    (stack, { unit, amount }) =>
      addRawGroup(stack, { EnableOnlineStore: true, TtlDuration: { Unit: unit, Value: amount } }),
  ],
  [
    'an offline store',
    'offline-ttl',
    (stack, ttl) => enforcer(stack).addFeatureGroup(addGroup(stack, { offlineStore: { ttl } })),
  ],
  [
    "an import's offline store",
    'offline-ttl',
    (stack, offlineTtl) => enforcer(stack).addFeatureGroup(imported(stack), { offlineTtl }),
  ],
  [
    'a table',
    'table-limit',
    (stack, ttl) => enforcer(stack).addTable(classic(stack), { ttl, items: TableItems.all() }),
  ],
  [
    'a table, with includeTables',
    'table-limit',
    (stack, ttl) => enforcer(stack).addTable(tableIn(stack), { ttl, items: TableItems.all() }),
    { includeTables: true },
  ],
  [
    'an imported table',
    'table-limit',
    (stack, ttl) =>
      enforcer(stack).addTable(dynamodb.Table.fromTableName(stack, 'Carts', 'carts'), { ttl, items: TableItems.all() }),
  ],
])('%s', (...[, rule, add, props]) => {
  test('is refused once below the minimum', () => {
    expect(errorsOf(stackWith(add, Ttl.minutes(14), props))).toEqual([
      expect.stringMatching(`14 minutes.* at least 1 day\\. .*\\[rule: ${rule}-under-minimum\\]`),
    ]);
  });

  test('passes at the minimum, in any unit', () => {
    const stack = stackWith(add, Ttl.hours(24), props);
    expect(rulesIn([...errorsOf(stack), ...warningsOf(stack)])).toEqual([]);
  });

  test('is not a pass if its TTL is a token', () => {
    const days = (stack: Stack) => Ttl.days(new CfnParameter(stack, 'Days', { type: 'Number' }).valueAsNumber);
    const warnings = warningsOf(stackWith(add, days, props));
    expect(warnings).toContainEqual(expect.stringMatching(`is at least 1 day.*\\[rule: ${rule}-unknown\\]`));
  });

  test('can be exempt', () => {
    const stack = stackWith(add, Ttl.minutes(14), props);
    for (const child of stack.node.children) TtlPolicy.exempt(child, 'One-time codes');
    expect(errorsOf(stack)).toEqual([]);
  });
});

test('a short limit in a stage below the policy is thrown', () => {
  const app = new App();
  Aspects.of(app).add(new TtlPolicy(LIMITS));
  const stack = new Stack(new Stage(app, 'Prod'), 'Shop');
  enforcer(stack).addTable(classic(stack), { ttl: Ttl.minutes(14), items: TableItems.all() });
  addGroup(stack, { ttl: Ttl.minutes(14) });
  expect(() => app.synth()).toThrow(/table-limit-under-minimum[^]*ttl-under-minimum/);
});

test.each([
  [{ minimum: Ttl.days(31) }, 'minimum (31 days) is longer than maximum (30 days)'],
  [{ offlineMaximum: Ttl.hours(1) }, 'minimum (1 day) is longer than offlineMaximum (1 hour)'],
  [{ minimum: Ttl.none() }, 'minimum is Ttl.none()'],
  [{ minimum: 1 }, 'minimum is 1, but must be a Ttl'],
  [{ minimum: undefined, minimun: Ttl.days(1) }, 'Did you mean minimum?'],
])('%p is refused', (props: any, message) => {
  expect(() => new TtlPolicy({ ...LIMITS, ...props })).toThrow(message);
});

test('the minimum can equal the maximum', () => {
  expect(
    errorsOf(stackWith((stack, ttl) => addGroup(stack, { ttl }), Ttl.days(30), { minimum: Ttl.days(30) })),
  ).toEqual([]);
});
