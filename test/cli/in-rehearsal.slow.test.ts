import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { FeatureGroupWithTtl, Ttl } from '../../dist';
import { Rehearsal } from '../rehearsal/rehearsal';
import { ROOT, runNode } from '../support/run';
import { FEATURES } from './apps';
import { daysAgo } from './records';

let rehearsal: Rehearsal;
beforeAll(async () => (rehearsal = await Rehearsal.start()));
afterAll(() => rehearsal.stop());

/** Runs the package's `bin` away from every node_modules, so that it can use only what is bundled. */
async function featureTtl(...args: string[]) {
  const { bin } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const copy = join(rehearsal.folder, 'feature-ttl.js');
  copyFileSync(join(ROOT, bin['feature-ttl']), copy);
  const { code, stdout, stderr } = await runNode([copy, ...args, '--json'], {
    cwd: rehearsal.folder,
    env: rehearsal.environment,
  });
  expect(stderr.replace(/^Account \d+, region .*\n/, '')).toBe('');
  return { code, ...JSON.parse(stdout) };
}

function synth(days: number, features: any[] = FEATURES): string {
  const app = new App({ outdir: join(rehearsal.folder, 'cdk.out') });
  const schema = { features, recordIdentifierFeatureName: 'id', eventTimeFeatureName: 'at' };
  new FeatureGroupWithTtl(new Stack(app, 'Shop'), 'Sessions', { ...schema, ttl: Ttl.days(days), offlineStore: {} });
  return app.synth().directory;
}

const deploy = (app: string) => rehearsal.cdk('deploy', '--app', app, '--require-approval', 'never');
const verdicts = async () => (await featureTtl('plan')).entries.map(({ verdict }: any) => verdict);

test('a TTL is shortened, and then made true', async () => {
  const first = synth(90);
  expect(await verdicts()).toEqual(['create']);
  expect((await deploy(first)).code).toBe(0);
  expect(await verdicts()).toEqual(['unchanged']);

  const audit = await featureTtl('status', '--max', '30d');
  expect(audit).toMatchObject({ code: 2, groups: [{ audit: 'too-long', offlineStore: 'Glue' }] });
  const FeatureGroupName = audit.groups[0].name;
  const { records } = rehearsal;
  for (const days of [10, 60]) {
    const Record = Object.entries({ id: `aged-${days}`, at: `${daysAgo(days)}` }).map(
      ([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }),
    );
    await records.putRecord({ FeatureGroupName, Record });
  }

  synth(30, FEATURES.slice(0, 2));
  expect(await verdicts()).toEqual(['blocked']);
  const second = synth(30);
  expect(await verdicts()).toEqual(['in-place']);
  expect((await deploy(second)).code).toBe(0);
  expect(await verdicts()).toEqual(['unchanged']);
  expect((await featureTtl('status', '--max', '30d')).code).toBe(0);

  expect(await featureTtl('sweep', FeatureGroupName)).toMatchObject({ code: 2, old: 1, outliving: 1 });
  expect(await featureTtl('sweep', FeatureGroupName, '--delete', '--yes')).toMatchObject({ code: 0, deleted: 1 });
  expect((await records.listRecords({ FeatureGroupName })).RecordIdentifiers).toEqual(['aged-10']);
  expect((await featureTtl('adopt', FeatureGroupName)).steps[1]).toMatch(/The stack Shop holds the group/);
});
