import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Calendar } from '../rehearsal/calendar';
import { DAY, SkippingClock } from '../rehearsal/skipping-clock';
import { ROOT, runCdk, runNode } from '../support/run';
import { startRehearsal } from './support';

const PAGE = readFileSync(join(ROOT, 'docs', 'getting-started.md'), 'utf8');
const blocksOf = (language: string) =>
  [...PAGE.matchAll(new RegExp(`^\`{3}${language}\n([^]*?)^\`{3}`, 'gm'))].map(([, code]) => code);
const [APP] = blocksOf('ts');
const [INSTALL, DEPLOY, LOOK, PROVE] = blocksOf('sh').map((code) => code.trim().split('\n'));

/** What `cdk init` writes into cdk.json. With these, one stack reads another's output in place of its export. */
const NEW_APP_FLAGS = JSON.parse(readFileSync(require.resolve('aws-cdk-lib/recommended-feature-flags.json'), 'utf8'));

test.each([
  ['as it is written', {}],
  ['in an app from cdk init', { context: NEW_APP_FLAGS }],
])('the getting-started page, %s', async (_, settings) => {
  const clock = new SkippingClock(40);
  const assumptions = { createSeconds: 0, updateSeconds: 0, ttlDelaySeconds: 0 };
  const rehearsal = await startRehearsal({ clock, assumptions });
  const { folder: cwd, enforcers, records } = rehearsal;
  const env = { ...rehearsal.environment, PATH: process.env.PATH!, npm_config_offline: 'true' };
  const calendar = new Calendar(enforcers, clock);

  // In place of "npm install", which needs a registry.
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules', 'cdk-feature-store-ttl'));
  for (const name of ['aws-cdk-lib', 'constructs', 'tsx', '.bin'])
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  const written = JSON.parse(/^echo '(.+)' > cdk.json$/.exec(INSTALL[2])![1]);
  writeFileSync(join(cwd, 'cdk.json'), JSON.stringify({ ...written, ...settings }));
  const save = (app: string) => writeFileSync(join(cwd, 'app.ts'), app);

  const type = async (lines: string[]) => {
    const outcomes = [];
    for (const line of lines) {
      const [program, ...args] = line.replace(/^npx (--no-install )?|'/g, '').split(' ');
      // Nobody is at the keyboard to approve the IAM changes.
      if (args[0] === 'deploy') args.push('--require-approval=never');
      // The rehearsal has no model of the CDK's own metadata resource.
      if (program === 'cdk') args.push('--no-version-reporting');
      const command = join(ROOT, 'dist', 'cli', 'feature-ttl.js');
      outcomes.push(await (program === 'cdk' ? runCdk(args, env, cwd) : runNode([command, ...args], { cwd, env })));
    }
    return outcomes;
  };
  const codesOf = async (lines: string[]) => (await type(lines)).map(({ code }) => code);
  const news = () => {
    const messages = enforcers.sns.messages.splice(0);
    for (const { deliveredTo } of messages) expect(deliveredTo).toEqual(['on-call@example.com']);
    return messages.map(
      ({ attributes: { stack, severity }, body }) => `${stack} ${severity} ${/^- (.+?)\.( |$)/m.exec(body)![1]}`,
    );
  };

  save(APP.replace('ttl: Ttl.days(22)', 'ttl: Ttl.days(30)'));
  const [refused] = await type(DEPLOY.slice(0, 1));
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/can stay for 38 days.* 22 days/) });

  save(APP);
  expect(await codesOf(DEPLOY)).toEqual([0, 0, 0]);
  const [shop] = enforcers
    .resourcesOf('AWS::SageMaker::FeatureGroup')
    .filter(({ stackId }) => stackId.includes('Shop'));
  const group = { FeatureGroupName: shop.physicalId };
  const write = (id: string, ageDays: number) => {
    const values = { user_id: id, event_time: new Date(clock.now() - ageDays * DAY).toISOString() };
    const Record = Object.entries(values).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
    return records.putRecord({ ...group, Record, TtlDuration: { Unit: 'Weeks', Value: 52 } });
  };
  const ids = async () => (await records.listRecords(group)).RecordIdentifiers;
  await write('old', 40);
  await calendar.pass(0.5);
  expect(await type(LOOK)).toMatchObject([{ code: 2, stdout: expect.stringContaining('still stored: 1') }]);
  expect(news()).toEqual(['Prod-Shop action-needed Records older than 22 days that are still stored: 1']);

  save(APP.replace('EnforcementMode.REPORT_ONLY', 'EnforcementMode.ENFORCE'));
  expect(await codesOf(DEPLOY)).toEqual([0, 0, 0]);
  await calendar.pass(3);
  expect(await ids()).toEqual(['old']);
  await calendar.pass(2);
  expect(await ids()).toEqual([]);
  expect(news()).toEqual([
    'Prod-Shop action-needed The limit of 22 days is new',
    'Prod-Ads information The limit of 22 days is new, and would delete nothing today',
    'Prod-Shop action-needed Last notice: the limit of 22 days is new',
    'Prod-Shop information The waiting period has ended',
  ]);

  await calendar.pass(34);
  expect(news()).toEqual([]);
  expect(calendar.cloudWatch.fired.filter((alarm) => !alarm.includes('Findings'))).toEqual([]);
  expect(await codesOf(PROVE)).toEqual([0, 0]);
  for (const page of ['report.html', 'audit.html'])
    expect(readFileSync(join(cwd, page), 'utf8')).toMatch(/<h1>The promise [^<]+: kept\./);
  expect([enforcers.denied, enforcers.sns.refusedAlarms, rehearsal.account.violations]).toEqual([[], [], []]);
});
