import { report, type Figure } from './figure';
import { compile, medianTimes } from './process-time';

const APP = compile('bench/synth-app.ts');
const synth = (kind: string, stacks = 1, groups = 100, features = 20): string[] =>
  [APP, kind, stacks, groups, features].map(String);

const DEFAULTS = { CDK_OUTDIR: 'build/bench/cdk.out' };
const UNVALIDATED = { ...DEFAULTS, CDK_VALIDATION: 'false' };

function againstAlternatives(setting: string, env: NodeJS.ProcessEnv, hasTargets: boolean): Figure[] {
  const { bare, floor, ours, unpaced, ...rivals } = medianTimes(
    {
      bare: synth('bare'),
      floor: synth('floor'),
      ours: synth('ours'),
      unpaced: synth('unpaced'),
      AwsCustomResource: synth('AwsCustomResource'),
      Provider: synth('Provider'),
    },
    11,
    env,
  );
  const unit = 'x bare';
  return [
    { name: `100 groups, ${setting}: bare CfnFeatureGroup`, value: Math.round(bare), unit: 'ms' },
    { name: '  the floor: L1 + one function + empty custom resources', value: floor / bare, unit },
    ...Object.entries(rivals).map(([name, time]) => ({ name: `  L1 + ${name}`, value: time / bare, unit })),
    { name: '  FeatureGroupWithTtl', value: ours / bare, unit },
    { name: '  FeatureGroupWithTtl, unpaced like the others', value: unpaced / bare, unit },
    {
      name: '  FeatureGroupWithTtl against the floor',
      value: ours / floor,
      unit: 'x floor',
      atMost: hasTargets ? 1.1 : undefined,
    },
    {
      name: '  FeatureGroupWithTtl against the faster rival',
      value: ours / Math.min(...Object.values(rivals)),
      unit: 'x rival',
      atMost: hasTargets ? 1 : undefined,
    },
  ];
}

/** Growth is linear if the second half of the load costs what the first half does. */
function growth(what: string, [least, half, full]: [string[], string[], string[]]): Figure[] {
  const times = medianTimes({ least, half, full }, 7, UNVALIDATED);
  return [
    { name: what, value: Math.round(times.full), unit: 'ms' },
    {
      name: '  its second half',
      value: (times.full - times.half) / (times.half - times.least),
      unit: 'x the first',
      atMost: 1.3,
    },
  ];
}

function wideGroups(): Figure {
  const { floor, ours } = medianTimes(
    { floor: synth('floor', 10, 15, 2_500), ours: synth('ours', 10, 15, 2_500) },
    5,
    UNVALIDATED,
  );
  return { name: '  against the floor', value: ours / floor, unit: 'x floor' };
}

report(() => [
  ...againstAlternatives("the CDK's defaults", DEFAULTS, true),
  ...againstAlternatives('template validation off', UNVALIDATED, false),
  ...growth('1,000 groups in 10 stacks', [synth('ours', 1, 1), synth('ours', 5), synth('ours', 10)]),
  ...growth('150 groups of 2,500 features', [
    synth('ours', 10, 15, 2),
    synth('ours', 10, 15, 1_250),
    synth('ours', 10, 15, 2_500),
  ]),
  wideGroups(),
]);
