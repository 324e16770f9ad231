import { TtlEnforcer, EnforcementMode } from '../../lib';
import { Scene, SECRET, stackWith } from '../enforcer/scene';
import { runCommand, runForJson } from '../support/command';
import { awsError } from '../support/in-process';

const PROMISED = { days: { sessions: 22 }, goneWithin: 30 };

/** The command's clock must not run ahead while the enforcer is at work. */
function waitingForRuns(scene: Scene): Scene {
  const { executions } = scene.runtime.stepFunctions;
  scene.intercept = ({ operation, answerWith }) => {
    if (operation !== 'StartExecution') return;
    answerWith((start) => start().finally(() => executions.at(-1)!.ended));
  };
  return scene;
}

test('--wait confirms a fix, which a scheduled run would not see for a week', async () => {
  const scene = waitingForRuns(await Scene.settled(PROMISED));
  await scene.write('future', -900);
  await scene.run();
  const run = () => runForJson(scene.clock, [scene], ['run', '--wait']);
  expect(await run()).toMatchObject({ code: 2, rows: ['online/sessions finding records-in-future'] });

  const record = { FeatureGroupName: 'sessions', RecordIdentifierValueAsString: `${SECRET}future` };
  await scene.store.call('DeleteRecord', { ...record, EventTime: '2099-01-01T00:00:00Z', DeletionMode: 'HardDelete' });
  expect((await scene.runAfter(1))[0].result).toBe('finding');
  scene.clock.advance(5_000);
  expect(await run()).toMatchObject({
    code: 0,
    rows: ['online/sessions pass'],
    executions: [{ executionArn: expect.stringContaining(':recheck-') }],
  });
});

test.each([
  [2, 0],
  [Infinity, 1],
])('--wait, when the execution is not found for %d calls, exits with %d', async (misses, code) => {
  const scene = waitingForRuns(await Scene.settled(PROMISED));
  const { intercept } = scene;
  scene.intercept = (call) => {
    const isOver = scene.runtime.stepFunctions.executions.every(({ stopDate }) => stopDate !== undefined);
    if (call.operation === 'DescribeExecution' && isOver && misses-- > 0) throw awsError('ExecutionDoesNotExist');
    return intercept?.(call);
  };
  expect((await runCommand(scene.clock, [scene], ['run', '--wait'])).code).toBe(code);
  expect(misses).not.toBe(2);
});

test('--wait does not pass a run that failed', async () => {
  const scene = waitingForRuns(await Scene.settled(PROMISED));
  scene.runtime.aroundInvocation = () => Promise.reject(new Error('Failed.'));
  expect(await runForJson(scene.clock, [scene], ['run', '--wait'])).toMatchObject({
    code: 1,
    rows: ['online/sessions not-checked last-run-failed'],
  });
});

test.each<[string[], number, string]>([
  [[], 0, 'There are several enforcers: enforcerrun'],
  [['--enforcer', 'other*,typo'], 0, 'The enforcers are enforcerrun'],
  [['--enforcer', 'other*'], 1, ''],
  [['--enforcer', '*'], 2, ''],
])('with two enforcers, %j starts %i', async (args, started, message) => {
  const stack = stackWith();
  new TtlEnforcer(stack, 'Other', { mode: EnforcementMode.REPORT_ONLY });
  const scene = new Scene();
  await scene.deploy(stack);
  const { code, stderr } = await runCommand(scene.clock, [scene], ['run', ...args]);
  const runs = scene.runtime.stepFunctions.executions.filter(({ arn }) => arn.includes(':recheck-'));
  await Promise.all(runs.map(({ ended }) => ended));
  expect([code, runs.length, stderr]).toEqual([started > 0 ? 0 : 1, started, expect.stringContaining(message)]);
});

test('with no enforcer, it says where it looked', async () => {
  const scene = new Scene();
  expect((await runCommand(scene.clock, [scene], ['run'])).stderr).toContain('There is no enforcer in us-east-1');
});
