import { awsError } from '../support/in-process';
import { settled, STATE } from './scripted-enforcer';

const FREE = { identity: 'first', mustScan: false };
const HELD = { ...FREE, hold: { references: ['LH-42'] } };
const DENIED = { ...FREE, hold: { references: [], deniedAction: 'sagemaker:ListTags' } };

test.each([
  [HELD, 'legal-hold note', 'held'],
  [DENIED, 'holds-not-read not-checked', 'not-checked'],
])(
  'a run that finds a hold may change nothing, and the limit then waits again (%#)',
  async (found, finding, result) => {
    const enforcer = Object.assign(await settled(), { inspect: () => found, makesChanges: false });
    expect([await enforcer.run(1), enforcer.report().result]).toEqual([[finding], result]);
    expect([enforcer.job!.enforcedSeconds, enforcer.job!.mayRepair]).toEqual([undefined, false]);
    const { heldAt } = enforcer.read(STATE).history;
    expect(heldAt).toBe(enforcer.job!.startedAt);
    enforcer.inspect = () => FREE as any;
    expect([await enforcer.run(9), enforcer.job!.enforcedSeconds]).toEqual([['deletions-start problem'], undefined]);
    expect([await enforcer.run(4), enforcer.job!.enforcedSeconds]).toEqual([[], 30 * 86_400]);
    expect(enforcer.read(STATE).history.heldAt).toBe(heldAt);
  },
);

test('a hold that stopped a run starts the wait again, also if that run was never finished', async () => {
  const enforcer = Object.assign(await settled(), { stepCount: 2 });
  enforcer.onStep = () => (enforcer.inspect = () => HELD);
  await enforcer.start(1);
  const stopped = enforcer.current;
  await enforcer.send('work');
  Object.assign(enforcer, { inspect: () => FREE, onStep: undefined });
  expect(await enforcer.run(1)).toEqual(['deletions-start problem']);
  expect(enforcer.findings(stopped)).toEqual(['run-stopped not-checked execution-ended', 'legal-hold note']);
});

test("a hold does not hide another part's failure", async () => {
  const enforcer = Object.assign(await settled(), { partCount: 2 });
  enforcer.onStep = () => Promise.reject(awsError('Refused'));
  await enforcer.start(1);
  await enforcer.send('work', { part: 1 });
  enforcer.inspect = () => HELD;
  await enforcer.send('work', { part: 0 });
  expect(await enforcer.finish()).toEqual(['check-failed not-checked Refused', 'legal-hold note']);
});
