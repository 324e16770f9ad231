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

test.each([
  [HELD, 'note'],
  [DENIED, 'not-checked'],
])('what a stopped run could not check is a note only if it has read the hold (%#)', async (found, level) => {
  const rules = ['offline-not-listed', 'table-repair-incomplete', 'count-incomplete', 'other-gap'];
  const findings = rules.map((rule) => ({ rule, level: 'not-checked', details: {}, text: 'A gap.' }));
  const enforcer = Object.assign(await settled(), { stepCount: 2, summary: () => ({ findings }) });
  enforcer.onStep = () => (enforcer.inspect = () => found);
  expect(await enforcer.run(1)).toEqual(
    expect.arrayContaining(rules.map((rule) => `${rule} ${rule === 'other-gap' ? 'not-checked' : level}`)),
  );
});

test.each([
  ['its tags are denied', DENIED, ['LH-42']],
  ['the store cannot be used', {}, ['LH-42']],
  ['a store that cannot be used has another', { hold: { references: ['LH-43'] } }, ['LH-43']],
  ['its tags show none', FREE, undefined],
])('after a hold, a run remembers the right one if %s', async (_, found, holds) => {
  const enforcer = Object.assign(await settled(), { inspect: (): object => HELD, makesChanges: false });
  await enforcer.run(1);
  await Object.assign(enforcer, { inspect: () => found }).run(1);
  const { history } = enforcer.read(STATE);
  expect([history.holds, history.wasHeld]).toEqual([holds, true]);
});
