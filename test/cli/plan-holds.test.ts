import { aws_dynamodb as dynamodb, type Stack } from 'aws-cdk-lib';
import { FeatureGroupTtl, FeatureGroupWithTtl, LegalHold, Ttl } from '../../lib';
import { AWS_TTL_GOES_ON } from '../../lib/core/legal-hold';
import { denyTags, setHold } from '../support/holds';
import { deploy, plan, sessions } from './apps';
import { eachWorld, online, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
const tableProps = (isShort: boolean) => ({
  tableName: 'sessions',
  partitionKey,
  timeToLiveAttribute: isShort ? 'ttl' : undefined,
});

/** With `isShort`, AWS's own TTL deletes sooner. */
const STORES: Record<string, (stack: Stack, isShort: boolean) => unknown> = {
  group: (stack, isShort) => sessions(stack, { ttl: Ttl.days(isShort ? 30 : 90) }),
  Table: (stack, isShort) => new dynamodb.Table(stack, 'Sessions', tableProps(isShort)),
  TableV2: (stack, isShort) => new dynamodb.TableV2(stack, 'Sessions', tableProps(isShort)),
};
const aboutHolds = ({ only }: any) => only.rules.filter((rule: string) => /^h[oe]ld/.test(rule));

describe.each(Object.keys(STORES))('a %s', (kind) => {
  const app =
    (references: string[], isShort = false) =>
    (stack: Stack) => {
      STORES[kind](stack, isShort);
      for (const reference of references) LegalHold.of(stack).add(reference);
    };
  async function deployed(declared: string[], byHand: string[] = []): Promise<void> {
    await deploy(world, app(declared));
    for (const reference of [...declared, ...byHand]) await setHold(world.account, 'sessions', reference);
  }

  test.each<[string[], string[], string[], string[]]>([
    [[], [], ['A'], ['hold-placed']],
    [['A'], [], ['A'], []],
    [['A'], [], [], ['hold-lifted']],
    [['A', 'B'], [], ['B'], []],
    [['A'], [], ['B'], ['hold-placed']],
    [['A'], ['B'], [], []],
  ])('with the holds %j, and %j by hand, that gets %j has the rules %j', async (before, byHand, after, rules) => {
    await deployed(before, byHand);
    const result = await plan(world, app(after), '--fail-on', 'hold-lifted');
    expect([aboutHolds(result), result.code]).toEqual([rules, rules.includes('hold-lifted') ? 2 : 0]);
    expect(result.only.said.includes(AWS_TTL_GOES_ON)).toBe(rules.includes('hold-placed'));
  });

  test('whose tags are denied is taken to lose its last hold', async () => {
    await deployed(['A'], ['B']);
    denyTags(world.account);
    expect(aboutHolds(await plan(world, app([])))).toEqual(['hold-lifted']);
  });

  test.each([
    [['A'], [], ['held-ttl-shortened']],
    [[], ['A'], ['held-ttl-shortened']],
    [[], [], []],
  ])(
    'with the holds %j, and %j by hand, whose TTL deletes sooner has the rules %j',
    async (declared, byHand, rules) => {
      await deployed(declared, byHand);
      const result = await plan(world, app(declared, true));
      const failing = result.only.reasons.filter(({ fails, rule }: any) => fails && rule.startsWith('held'));
      expect([aboutHolds(result), failing.length]).toEqual([rules, rules.length]);
    },
  );
});

test('a shorter TTL for an imported group that was held by hand exits with 2', async () => {
  await world.createGroup('clicks', online(90));
  await setHold(world.account, 'clicks', 'LH-42');
  const result = await plan(world, (stack) => {
    const featureGroup = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Clicks', 'clicks');
    new FeatureGroupTtl(stack, 'ClicksTtl', { featureGroup, ttl: Ttl.days(30) });
  });
  expect([result.code, aboutHolds(result)]).toEqual([2, ['held-ttl-shortened']]);
  expect(result.only.said).toContain('the legal hold LH-42');
});
