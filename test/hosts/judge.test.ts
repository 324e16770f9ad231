import { CONFIG, target } from '../support/enforcer-config';
import { Enforcer, settled, STATE } from './scripted-enforcer';

const finding = (level: string) => ({ rule: level, level, details: {}, text: 'Found.' });

test('the state keeps what a message needs: the changes, and the findings that are not notes', async () => {
  const figures = { unit: 'record', counts: {}, backlog: 0, deleted: 2, repaired: 1 };
  const findings = [finding('problem'), finding('note')];
  const enforcer = Object.assign(await settled(), { summary: () => ({ figures, findings }) });
  await enforcer.run(30);
  expect(enforcer.report().scannedAt).toMatch(/^\d{4}-/);
  expect(enforcer.read(STATE).outcome).toEqual({
    findings: [findings[0]],
    deleted: 2,
    repaired: 1,
    unit: 'record',
    isScanned: true,
  });
});

test('with no complete scan, a message cannot say that a finding has gone', async () => {
  const enforcer = Object.assign(new Enforcer(), { summary: () => ({ isScanned: false }) });
  await enforcer.run();
  expect(enforcer.read(STATE).outcome.isScanned).toBe(false);
});

test.each([
  ['ENFORCE', ['promise-at-risk']],
  ['REPORT_ONLY', []],
])('in %s mode, a worst case that passes the promise raises %j', async (mode, rules) => {
  const enforcer = Object.assign(await settled(), {
    config: { ...CONFIG, mode, targets: [target(30, { promiseSeconds: 10 })] },
    makesChanges: false,
    summary: () => ({ worstCase: { seconds: 11, text: 'Long.' } }),
  });
  await enforcer.run(1);
  expect(enforcer.report().findings.map(({ rule }: any) => rule)).toEqual(rules);
});

test('a notice that SNS has not accepted is a finding from the second run on', async () => {
  const figures = { unit: 'record', counts: {}, backlog: 1, deleted: 0, repaired: 0 };
  const config = { ...CONFIG, topics: ['a'] };
  const enforcer = Object.assign(new Enforcer(), { config, makesChanges: false, summary: () => ({ figures }) });
  const rules = [];
  for (const days of [0, 1]) rules.push(await enforcer.run(days).then(() => enforcer.report().findings[0].rule));
  expect(rules).toEqual(['deletions-start', 'notice-not-sent']);
});

test('the report of a run that is making changes says that it enforces', async () => {
  const enforcer = await settled();
  let report: any;
  enforcer.onStep = () => (report = enforcer.read(enforcer.keys('reports/').at(-1)!));
  await enforcer.run(1);
  expect([report.caller, report.enforcer.mode]).toEqual([enforcer.current.executionArn, 'ENFORCE']);
});

test('a run that a deployment stops counts as skipped', async () => {
  const enforcer = Object.assign(await settled(), { stepCount: 2 });
  enforcer.onStep = () => (enforcer.stacks = [{ StackStatus: 'UPDATE_IN_PROGRESS' }]);
  expect([await enforcer.run(1), enforcer.read(STATE).history.skippedRuns]).toEqual([
    [expect.stringContaining('stack-not-ready')],
    1,
  ]);
});
