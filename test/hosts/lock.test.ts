import { runId } from '../../lib/hosts/enforcer/run';
import { settled, STATE } from './scripted-enforcer';

const ENDED = 'run-stopped not-checked execution-ended';

/** A run that holds the target, and has made one of its two changes. */
async function halfDone() {
  const enforcer = Object.assign(await settled(), { partCount: 2 });
  await enforcer.start(1);
  await enforcer.send('work', { part: 1 });
  return { enforcer, first: enforcer.current };
}

test('a run leaves a target to one that is still running', async () => {
  const { enforcer, first } = await halfDone();
  enforcer.running.add(first.executionArn);
  expect(await enforcer.start(1)).toMatchObject({ isDone: true, parts: [] });
  expect(enforcer.report().findings).toMatchObject([{ rule: 'target-busy', details: { runId: runId(first) } }]);
  expect(enforcer.read(STATE).holder).toEqual(first);
});

test('a run takes the target from one that has ended, and reports what that one did', async () => {
  const { enforcer, first } = await halfDone();
  expect(await enforcer.run(1)).toEqual([]);
  expect([enforcer.findings(first), enforcer.report(first).figures.deleted]).toEqual([[ENDED], 1]);
  expect(enforcer.keys('work/')).toEqual([]);
});

test('it does so only when no worker of that run can still be running', async () => {
  const { enforcer, first } = await halfDone();
  await enforcer.crash();
  expect([await enforcer.run(), enforcer.steps]).toEqual([['target-busy not-checked'], []]);
  enforcer.clock.advance(200_000);
  expect([await enforcer.run(), enforcer.findings(first)]).toEqual([[], [ENDED, 'count-incomplete not-checked']]);
});

test('a report stays as it is when the work files of its run have expired', async () => {
  const { enforcer, first } = await halfDone();
  const report = enforcer.report(first);
  expect([await enforcer.run(10), enforcer.report(first)]).toEqual([[], report]);
  expect(report.figures.deleted).toBe(1);
});

test('of two runs that find the same ended one, the slower does not report files that have gone', async () => {
  const { enforcer, first } = await halfDone();
  enforcer.s3.beforeCall = async (_, { Key }) => {
    if (!Key?.endsWith('part-1.json')) return;
    enforcer.s3.beforeCall = undefined;
    const run = { ...enforcer.current, executionArn: 'faster' };
    enforcer.running.add(run.executionArn);
    await enforcer.send('advance', { run });
  };
  await enforcer.start(1);
  expect([enforcer.report(first).figures.deleted, enforcer.findings()]).toEqual([1, ['target-busy not-checked']]);
});
