import type { Command } from 'commander';
import { collect, examples, run } from '../command';
import { VERDICTS } from './catalogue/plan-rule';
import { plan, type PlanOptions } from './plan';
import { RULE_IDS, verdictOf } from './rules/findings';

export function addPlanCommand(program: Command): void {
  program
    .command('plan')
    .description('say what deploying the synthesized app would do to each feature group and table')
    .argument('[cdk.out]', 'the folder that "cdk synth" wrote', 'cdk.out')
    .option('--stack <name>', 'plan only this stack or stage, or the stacks that match a glob (repeatable)', collect)
    .option('--parameters <[stack:]key=value>', 'a parameter that "cdk deploy" will be given (repeatable)', collect)
    .option('--fail-on <rules>', 'also exit with 2 for these rules (a list with commas, repeatable)', collect)
    .option(
      '--allow <rule[:construct]>',
      'do not exit with 2 for these rules (a list with commas, repeatable)',
      collect,
    )
    .addHelpText('after', ruleList)
    .addHelpText(
      'after',
      examples(
        'plan',
        'plan build/cdk.out --stack "Prod/*"',
        'plan --parameters TtlDays=7 --json',
        'plan --fail-on ttl-shortened,ttl-removed --allow ttl-shortened:Shop/Sessions',
      ),
    )
    .action((folder: string, _, command: Command) => run(command, (options: PlanOptions) => plan(folder, options)));
}

function ruleList(): string {
  const lines = VERDICTS.flatMap((verdict) => {
    const ids = RULE_IDS.filter((id) => verdictOf(id) === verdict).join(', ');
    const wrapped = ids.match(/\S.{0,66}(?= |$)/g) ?? [];
    return wrapped.map((line, index) => `  ${(index === 0 ? verdict : '').padEnd(11)}${line}`);
  });
  return ['\nRules, by verdict:', ...lines].join('\n');
}
