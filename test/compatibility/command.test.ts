import { runInProcess } from '../cli/run-in-process';
import { ROOT } from '../support/run';

const SHARED = ['--profile <name>', '--region <region>', '--json', 'Exit codes: 0 fine, 2 findings, 1 error.'];

/** What users' scripts can rely on. Add to it, but remove nothing. */
const ACCOUNTS = '--regions --role --own-account --external-id --name --html';
const RELEASED = {
  plan: ['[cdk.out]', '--stack <name>', '--parameters <[stack:]key=value>', '--fail-on', '--allow'],
  status: ['--max <duration>'],
  sweep: [
    '<group>',
    '--older-than <duration>',
    '--delete',
    '--yes',
    '--rate <records>',
    '--checkpoint <file>',
    '--max-delete',
    '--offline',
    '--work-group',
  ],
  adopt: '[groups...] --ttl-only --name --tag --language --schemas-only'.split(' '),
  backfill:
    '<table> --ttl --from --convert --write --yes --rate --checkpoint --where --all-items --max-write --writers-set-expiry --allow-global-table'.split(
      ' ',
    ),
  audit: `--max --offline-max --settings-only --app --tag --from --where --rate ${ACCOUNTS}`.split(' '),
  report: `--since --enforcer --bucket ${ACCOUNTS}`.split(' '),
  serve: '[cdk.out] --port --stack --parameters --assume --now --account'.split(' '),
};

test.each(Object.entries(RELEASED))('feature-ttl %s still takes what it was released with', async (command, own) => {
  const { stdout } = await runInProcess([command, '--help'], { cwd: ROOT, env: process.env });
  expect([...own, ...SHARED].filter((part) => !stdout.includes(part))).toEqual([]);
});
