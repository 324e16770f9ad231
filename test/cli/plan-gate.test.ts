import { aws_sagemaker as sagemaker, type Stack } from 'aws-cdk-lib';
import { Ttl } from '../../lib';
import { RULE_IDS } from '../../lib/cli/plan/rules/findings';
import { deploy, FEATURES, plan, sessions, synth } from './apps';
import { eachWorld, online, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const withTtl = (ttl: Ttl) => (stack: Stack) => sessions(stack, { ttl });
const exitOf = async (...args: string[]) => (await world.run(['plan', ...args])).code;

test.each([
  ['ttl-shortened', Ttl.days(90), Ttl.days(10)],
  ['ttl-shortened', Ttl.none(), Ttl.days(90)],
  ['ttl-shortened', Ttl.none(), Ttl.days(1)],
  ['ttl-lengthened', Ttl.days(90), Ttl.days(91)],
  ['ttl-removed', Ttl.days(90), Ttl.none()],
])('%s passes unless --fail-on names it', async (rule, before, after) => {
  await deploy(world, withTtl(before));
  expect(await plan(world, withTtl(after))).toMatchObject({ code: 0, only: { reasons: [{ rule, fails: false }] } });
  expect(await world.run(['plan', '--fail-on', rule])).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(`in place \\[${rule}\\]:[^]*exit code is 2 because of: ${rule}`),
  });
  expect(await exitOf('--fail-on', 'needs-import')).toBe(0);
});

test.each([
  [Ttl.days(14), Ttl.minutes(14)],
  [Ttl.days(90), Ttl.days(9)],
  [Ttl.none(), Ttl.hours(23)],
])('a cut from %s to %s exits with 2 until it is allowed by its own rule', async (before, after) => {
  await deploy(world, withTtl(before));
  const { code, only } = await plan(world, withTtl(after));
  expect([code, only.verdict, only.rules]).toEqual([2, 'in-place', ['ttl-shortened', 'ttl-much-shorter']]);
  expect(only.said).toMatch(/New writes take it at once, whatever an enforcer's waiting period/);
  expect([await exitOf('--allow', 'ttl-shortened'), await exitOf('--allow', 'ttl-much-shorter:Shop')]).toEqual([2, 0]);
});

test('a new group may have a short TTL', async () => {
  expect((await plan(world, withTtl(Ttl.minutes(5)))).code).toBe(0);
});

test('a large cut is found against the live TTL, and against the deployed one', async () => {
  await deploy(world, withTtl(Ttl.days(90)));
  await world.setTtl('sessions', 900);
  expect((await plan(world, withTtl(Ttl.days(80)))).only.rules).toContain('ttl-much-shorter');
  await world.setTtl('sessions', 10);
  expect((await plan(world, withTtl(Ttl.days(9)))).only.rules).toContain('ttl-much-shorter');
});

test('an edit to the TTL is found even if the live TTL was changed first', async () => {
  await deploy(world, withTtl(Ttl.days(90)));
  await world.setTtl('sessions', 365);
  expect((await plan(world, withTtl(Ttl.days(365)))).only.rules).toEqual(['ttl-lengthened']);
  expect((await plan(world, withTtl(Ttl.days(100)))).only.rules).toEqual([
    'ttl-drift-repaired',
    'ttl-shortened',
    'ttl-lengthened',
  ]);
});

test('a bare CfnFeatureGroup that drops its TTL is ttl-removed, and is not said to repair drift', async () => {
  const build = (TtlDuration?: object) => (stack: Stack) =>
    new sagemaker.CfnFeatureGroup(stack, 'Bare', {
      featureGroupName: 'bare',
      recordIdentifierFeatureName: 'id',
      eventTimeFeatureName: 'at',
      featureDefinitions: FEATURES.map(({ name, type }) => ({ featureName: name, featureType: type })),
      onlineStoreConfig: { EnableOnlineStore: true, TtlDuration },
    });
  await deploy(world, build({ Unit: 'Days', Value: 9 }));
  await world.setTtl('bare', 5);
  expect((await plan(world, build())).only.rules).toEqual(['ttl-drift', 'ttl-removal-unverified', 'ttl-removed']);
});

test('a gate can let through only the drift that the deployment repairs', async () => {
  await deploy(world, withTtl(Ttl.days(90)));
  await world.setTtl('sessions', 365);
  expect((await plan(world, withTtl(Ttl.days(90)), '--allow', 'ttl-drift-repaired')).code).toBe(2);
  expect((await plan(world, withTtl(Ttl.hours(2_160)))).code).toBe(2);
  const { code, only } = await plan(world, withTtl(Ttl.hours(2_160)), '--allow', 'ttl-drift-repaired');
  expect([code, only.verdict]).toEqual([0, 'drifted']);
  expect(only.reasons[0]).toMatchObject({ repairedByDeployment: true, allowed: true, fails: false });
});

test('an import can be made to fail, and allowing it does not allow a difference', async () => {
  await world.createGroup('sessions', online(90));
  const features = FEATURES.slice(0, 2);
  expect((await plan(world, (stack) => sessions(stack, { features }), '--fail-on', 'needs-import')).code).toBe(2);
  synth(world, (stack) => sessions(stack, { features, ttl: Ttl.days(10) }));
  expect([await exitOf('--allow', 'needs-import'), await exitOf('--allow', 'ttl-shortened')]).toEqual([2, 0]);
});

describe('with two shortened TTLs', () => {
  const both = (days: number) => (stack: Stack) => {
    sessions(stack, { ttl: Ttl.days(days) });
    sessions(stack, { ttl: Ttl.days(days), featureGroupName: 'old' }, 'Sessions Old');
  };
  beforeEach(async () => {
    await deploy(world, both(90));
    synth(world, both(30));
  });
  const failing = async (...args: string[]) =>
    (await world.json('plan', '--fail-on', 'ttl-shortened', ...args)).entries
      .filter(({ reasons }: any) => reasons[0].fails)
      .map(({ name }: any) => name);

  test('--allow takes a path, a parent or a glob, and covers nothing else', async () => {
    expect(await failing('--allow', 'ttl-shortened:Shop/Sessions')).toEqual(['old']);
    expect(await failing('--allow', 'ttl-shortened: /Shop/Sessions Old')).toEqual(['sessions']);
    expect(await failing('--allow', 'ttl-removed:Shop')).toEqual(['sessions', 'old']);
    expect(await failing('--allow', 'ttl-shortened:Shop')).toEqual([]);
    expect(await failing('--allow', 'ttl-shortened:*/Sess*')).toEqual([]);
    expect(await failing('--allow', 'ttl-shortened:Shop/Sessions, ttl-shortened:Shop/Sessions Old')).toEqual([]);
  });

  test.each(['Dev|Shop/Sessions', 'Shop/(Sessions|x)', 'Shop/Session[a-z]', 'Shop/Session?', 'Shop/\\w+'])(
    'in %s, only a star would be a wildcard',
    async (path) => expect(await failing('--allow', `ttl-shortened:${path}`)).toEqual(['sessions', 'old']),
  );

  test('a path that matches nothing is pointed out', async () => {
    const { code, stdout } = await world.run([
      'plan',
      '--fail-on',
      'ttl-shortened',
      '--allow',
      'ttl-shortened:Shop/Sesions',
    ]);
    expect([code, stdout]).toEqual([2, expect.stringContaining('ttl-shortened:Shop/Sesions matches no finding')]);
  });

  test('lists and repeats are read as people type them', async () => {
    for (const list of ['ttl-removed,ttl-shortened', 'ttl-removed, TTL_SHORTENED,', 'ttl-removed ttl-shortened']) {
      expect(await exitOf('--fail-on', list)).toBe(2);
    }
    expect(await exitOf('--fail-on', 'ttl-shortened', '--fail-on', 'ttl-removed')).toBe(2);
  });
});

test.each([
  [['--fail-on', 'ttl-shortend'], /"ttl-shortend" is not a rule. Did you mean ttl-shortened\?/],
  [['--allow', 'need-import:Shop'], /Did you mean needs-import\?/],
  [['--allow', 'constructor'], /is not a rule/],
  [['--fail-on', ''], /--fail-on is empty/],
  [['--allow', 'ttl-drift:'], /no construct after the colon/],
  [['--allow', 'resource-removed:!Prod/*'], /has a negation/],
  [['--allow', 'resource-removed: /!Prod'], /has a negation/],
  [['--allow', 'resource-removed:Prod/Sh!(op)/*'], /has a negation/],
  [['--allow', 'resource-removed:[^P]*/**'], /has a negation/],
  [['--allow', 'resource-removed:/**'], /nothing before its first slash/],
  [['--allow', 'resource-removed,resource-replaced:Dev'], /would allow resource-removed for every construct/],
  [['--fail-on', 'ttl-removed:Shop'], /takes no construct/],
  [['--fail-on', 'ttl-removed', '--allow', 'ttl-removed'], /in both/],
])('%j is refused before anything is read', async (args, message) => {
  expect(await world.run(['plan', ...args])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(world.otherCalls).toEqual([]);
});

test('the help lists every rule', async () => {
  const words = (await world.run(['plan', '--help'])).stdout.split(/[\s,]+/);
  expect(RULE_IDS.filter((rule) => !words.includes(rule))).toEqual([]);
});
