import { EnforcementMode } from '../../lib';
import { DAY } from '../enforcer/account';
import { Scene, type Declared } from '../enforcer/scene';
import { runCommand } from '../support/command';

const SHORTER = { days: { sessions: 7 } };

/** 30 days is in force on 5 January, and then `declared` is deployed. One record is 10 days old, and one is 1 day old. */
async function after(declared: Declared) {
  const scene = await Scene.settled();
  await scene.write('middle', 10);
  await scene.write('young', 1);
  await scene.declare(declared);
  const sweep = async (...args: string[]) => ({
    ...(await runCommand(scene.clock, [scene], ['sweep', 'sessions', '--delete', '--yes', ...args])),
    left: await scene.ids(),
  });
  return { scene, sweep };
}

const refused = (said: RegExp) => ({ code: 1, left: ['middle', 'young'], stderr: expect.stringMatching(said) });

test('a limit is refused before a run has seen it and during its wait, and is used after that', async () => {
  const { scene, sweep } = await after(SHORTER);
  expect(await sweep()).toMatchObject(refused(/limit of 7 days .* not in force.* starts when a run.*--older-than/));
  await scene.run();
  scene.clock.advance(3 * DAY - 60_000);
  expect(await sweep()).toMatchObject(refused(/ends at 2027-01-08T00:00:\d\dZ\. Nothing was deleted.*--older-than/));
  scene.clock.advance(120_000);
  expect(await sweep()).toMatchObject({ code: 0, left: ['young'], stdout: expect.not.stringContaining('waiting') });
});

test('a limit waits again after a longer one that no run saw', async () => {
  const { scene, sweep } = await after({ days: { sessions: 365 } });
  await scene.declare({});
  expect(await sweep()).toMatchObject(refused(/limit of 30 days .* not in force/));
});

test('with --older-than, the result says that the limit is waiting', async () => {
  const { scene, sweep } = await after(SHORTER);
  await scene.run();
  const { code, left, stdout } = await sweep('--older-than', '7d', '--json');
  expect([code, left]).toEqual([0, ['young']]);
  expect(JSON.parse(stdout).notes).toContainEqual(expect.stringMatching(/not in force.*does not wait/));
});

test.each(['ListStateMachines', 'DescribeStateMachine', 'GetObject'])(
  'if the stack has an enforcer for the group, a denied %s refuses',
  async (operation) => {
    const { scene, sweep } = await after(SHORTER);
    scene.denied.add(operation);
    expect(await sweep()).toMatchObject(refused(/waiting period.*(AccessDenied|denied).*--older-than/));
    expect(await sweep('--older-than', '7d')).toMatchObject({ code: 0, left: ['young'] });
  },
);

test('a damaged state file refuses', async () => {
  const { scene, sweep } = await after(SHORTER);
  const bucket = scene.resources.find(({ type }) => type === 'AWS::S3::Bucket')!.physicalId;
  scene.s3.bucket(bucket).put('state/online/sessions.json', Buffer.from(''));
  expect(await sweep()).toMatchObject(refused(/may still be in its waiting period/));
});

test.each<[string, Declared]>([
  ['only reports', { ...SHORTER, mode: EnforcementMode.REPORT_ONLY }],
  ['looks after another group', { days: { sessions: 7, other: 7 }, targets: ['other'] }],
])('an enforcer that %s stops no sweep, and needs no permission', async (_, declared) => {
  const { scene, sweep } = await after(declared);
  expect(await sweep()).toMatchObject({ code: 0, left: ['young'] });
  await scene.write('middle', 10);
  scene.denied.add('ListStateMachines');
  const { code, left, stdout, stderr } = await sweep();
  expect([code, left, stdout + stderr]).toEqual([0, ['young'], expect.not.stringMatching(/waiting|warning/)]);
});
