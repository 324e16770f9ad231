import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipelines, Stack, Stage } from 'aws-cdk-lib';
import { parse } from 'yaml';
import { addCheckedStage } from '../../examples/docs/pipeline';
import type { Effect } from '../../lib/cli/plan/catalogue/plan-rule';
import { PLAN_RULES, RULE_IDS } from '../../lib/cli/plan/rules/findings';
import { ACCOUNT } from '../support/account';
import { ROOT } from '../support/run';
import { sessions, synth } from './apps';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const MANUAL = readFileSync(join(ROOT, 'docs', 'guides', 'check-a-deployment.md'), 'utf8');
const rulesWith = (...effects: Effect[]) => RULE_IDS.filter((id) => effects.includes(PLAN_RULES[id].effect!)).sort();
const failOnIn = (text: string) =>
  [...text.matchAll(/--fail-on ([a-z,-]+)/g)].flatMap(([, list]) => list.split(',')).sort();
const GATE = [...rulesWith('deletes-sooner', 'keeps-longer'), 'needs-import'].sort();

test("the manual's workflow and its lists name every rule that starts or ends deletions", () => {
  const row = (start: string) => MANUAL.split('\n').find((line) => line.startsWith(`| Stop data from being ${start}`))!;
  const { jobs } = parse(/```yaml\n([^]*?)```/.exec(MANUAL)![1]);
  const { run } = jobs.plan.steps.at(-1);
  expect([failOnIn(run), run.trim()]).toEqual([GATE, expect.not.stringContaining('\n')]);
  expect(failOnIn(row('deleted'))).toEqual(rulesWith('deletes-sooner'));
  expect(failOnIn(row('kept'))).toEqual(rulesWith('keeps-longer'));
});

test("the manual's pipeline step plans its own stage, and stops at the same rules", async () => {
  const env = { account: ACCOUNT, region: 'us-east-1' };
  const assembly = synth(world, (_, app) => {
    const stack = new Stack(app, 'Pipeline', { env });
    const connectionArn = `arn:aws:codestar-connections:us-east-1:${ACCOUNT}:connection/1`;
    const source = pipelines.CodePipelineSource.connection('shop/data', 'main', { connectionArn });
    const step = new pipelines.ShellStep('Synth', { input: source, commands: ['npm ci', 'npx cdk synth'] });
    const pipeline = new pipelines.CodePipeline(stack, 'Pipeline', { synth: step });
    const stages = ['Test', 'Prod'].map((id) => new Stage(stack, id, { env }));
    for (const stage of stages) sessions(new Stack(stage, 'Shop'), { featureGroupName: stage.stageName });
    pipeline.addStage(stages[0]);
    addCheckedStage(pipeline, source, step, stages[1]);
  });

  const { Properties: project } = Object.values<any>(assembly.getStackByName('Pipeline').template.Resources).find(
    ({ Properties }) => JSON.stringify(Properties?.Source ?? '').includes('feature-ttl'),
  );
  const stage = project.Environment.EnvironmentVariables.find(({ Name }: any) => Name === 'STAGE').Value;
  const [command] = JSON.parse(project.Source.BuildSpec).phases.build.commands;
  expect(failOnIn(command)).toEqual(GATE);
  const args = command.replace('npx --no-install feature-ttl ', '').replace('"$STAGE"', stage).split(' ');
  expect(await world.json(...args)).toMatchObject({ code: 0, entries: [{ path: 'Pipeline/Prod/Shop/Sessions' }] });
});
