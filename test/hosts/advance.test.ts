import { runId } from '../../lib/hosts/enforcer/run';
import { CONFIG } from '../support/enforcer-config';
import { awsError } from '../support/in-process';
import { DAY, Enforcer, settled, STATE } from './scripted-enforcer';

const DONE = { isDone: true, parts: [] };

test('each round names the parts that are left, and counts the events that it will add', async () => {
  const enforcer = Object.assign(await settled(), { partCount: 3, laterPhases: [false] });
  expect(await enforcer.start(1)).toEqual({ isDone: false, parts: [0, 1, 2], events: 32 });
  await enforcer.send('work', { part: 1 });
  expect(await enforcer.send('advance', { events: 32 })).toEqual({ isDone: false, parts: [0, 2], events: 57 });
  expect([await enforcer.finish(), enforcer.steps.length, enforcer.report().figures.deleted]).toEqual([[], 6, 3]);
});

describe('a run that is too long', () => {
  const TOO_LONG = ['run-too-long not-checked'];

  test.each([
    [20_000, 0, undefined],
    [20_001, 0, TOO_LONG],
    [0, 6 * DAY, undefined],
    [0, 6 * DAY + 1, TOO_LONG],
  ])('with %i events, after %i ms', async (events, ms, findings) => {
    const enforcer = await settled();
    await enforcer.start(1);
    enforcer.clock.advance(ms);
    const { isDone } = await enforcer.send('advance', { events });
    expect([isDone, enforcer.findings(), enforcer.cancelled]).toEqual([!!findings, findings, findings ? 1 : 0]);
  });

  test('is no finding if its work is done', async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    await enforcer.send('work');
    expect([await enforcer.send('advance', { events: 20_001 }), enforcer.findings()]).toMatchObject([DONE, []]);
  });

  test('keeps the target locked until its lost worker must have ended', async () => {
    const enforcer = Object.assign(await settled(), { partCount: 2 });
    await enforcer.start(1);
    await enforcer.crash();
    enforcer.clock.advance(199_999);
    expect(await enforcer.send('advance', { events: 20_001 })).toMatchObject({ isDone: false, parts: [0] });
    enforcer.clock.advance(1);
    expect(await enforcer.send('advance', { events: 20_001 })).toMatchObject(DONE);
    expect(enforcer.findings()).toEqual([...TOO_LONG, 'count-incomplete not-checked']);
  });
});

test('a part that was stopped ends the other parts and the later phases', async () => {
  const enforcer = Object.assign(await settled(), { partCount: 2, laterPhases: [true] });
  enforcer.onStep = () => Promise.reject(awsError('Refused'));
  await enforcer.start(1);
  await enforcer.send('work', { part: 1 });
  expect([await enforcer.finish(), enforcer.steps.length]).toEqual([['check-failed not-checked Refused'], 1]);
  // Once by the worker, and once for the part that had no worker.
  expect(enforcer.cancelled).toBe(2);
});

describe('a request that comes again', () => {
  test.each(['advance', 'abandon'])('after its run has finished changes nothing: %s', async (action) => {
    const enforcer = await settled();
    await enforcer.run(1);
    const [report, state] = [enforcer.report(), enforcer.read(STATE)];
    enforcer.bucket.put(`work/online/g/${runId(enforcer.current)}/left.json`, '{}');
    await enforcer.send(action);
    expect([enforcer.report(), enforcer.read(STATE), enforcer.keys('work/')]).toEqual([report, state, []]);
  });

  test('after a later run has finished does no work', async () => {
    const enforcer = await settled();
    const { current: run } = enforcer;
    await enforcer.run(1);
    expect(await enforcer.send('advance', { run })).toMatchObject(DONE);
    expect(enforcer.read(STATE).holder).toBeUndefined();
  });

  test('while the first is finishing does not report work files that have gone', async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    await enforcer.send('work');
    enforcer.s3.beforeCall = async (_, { Key }) => {
      if (!Key?.endsWith('part-0.json')) return;
      enforcer.s3.beforeCall = undefined;
      await enforcer.send('advance');
    };
    await enforcer.send('advance', { events: 20_001 });
    expect([enforcer.report().figures.deleted, enforcer.findings()]).toEqual([1, []]);
  });
});

test('a target that was removed before its turn is not locked or reported', async () => {
  const enforcer = Object.assign(new Enforcer(), { config: { ...CONFIG, targets: [] } });
  expect([await enforcer.start(), enforcer.bucket.keys()]).toMatchObject([DONE, []]);
});

test('a target that was removed after it was locked is released, and its history is kept', async () => {
  const enforcer = await settled();
  enforcer.s3.beforeCall = (operation, { Key }) =>
    operation === 'PutObject' && Key.endsWith('run.json') && Promise.reject(new Error('Crashed.'));
  await expect(enforcer.start(1)).rejects.toThrow();
  Object.assign(enforcer, { config: { ...CONFIG, targets: [] } }).s3.beforeCall = undefined;
  expect([await enforcer.send('advance'), enforcer.report()]).toMatchObject([DONE, undefined]);
  const { holder, history } = enforcer.read(STATE);
  expect([holder, history.enforced.seconds, history.lastScan]).toEqual([undefined, 30 * 86_400, undefined]);
});

test('a damaged state is named, and the limit waits again', async () => {
  const enforcer = await settled();
  enforcer.bucket.put(STATE, '');
  expect(await enforcer.run(1)).toEqual(['file-damaged not-checked', 'deletions-start problem']);
  expect(enforcer.report().findings[0].details).toEqual({ uri: `s3://b/${STATE}` });
  expect(await enforcer.run(1)).toEqual(['deletions-start problem']);
});

test.each(['run.json', 'part-0.json'])('a damaged %s ends the run, and its last report stays', async (name) => {
  const enforcer = Object.assign(await settled(), { stepCount: 9, waitMs: 60_000 });
  await enforcer.start(1);
  await enforcer.send('work');
  enforcer.bucket.put(
    enforcer.keys('work/').find((key) => key.endsWith(name))!,
    '[]',
  );
  expect(await enforcer.finish()).toEqual(['file-damaged not-checked', 'count-incomplete not-checked']);
  const [interim, ended] = enforcer.keys('reports/').slice(-2);
  expect([enforcer.read(interim).targets[0].figures.deleted, ended]).toEqual([
    5,
    interim.replace('/online', '_ended$&'),
  ]);
  expect([enforcer.keys('work/'), enforcer.cancelled]).toEqual([[], 1]);
});

test.each([
  ['were deleted', 0, ['file-damaged not-checked', 'count-incomplete not-checked']],
  ['have expired', 9, ['run-unfinished not-checked']],
])('a run whose work files %s does not start again, and its last report stays', async (_, days, findings) => {
  const enforcer = Object.assign(await settled(), { stepCount: 9, waitMs: 60_000 });
  await enforcer.start(1);
  await enforcer.send('work');
  const key = enforcer.keys('reports/').at(-1)!;
  for (const file of enforcer.keys('work/')) enforcer.bucket.delete(file);
  enforcer.clock.advance(days * DAY);
  expect([await enforcer.finish(), enforcer.steps.length]).toEqual([findings, 5]);
  expect([enforcer.read(key).targets[0].figures.deleted, enforcer.read(STATE).holder]).toEqual([5, undefined]);
});

describe('a target whose execution failed', () => {
  const FAILED = 'run-failed not-checked';

  test('is reported with its changes, and released', async () => {
    const enforcer = Object.assign(await settled(), { partCount: 2 });
    await enforcer.start(1);
    await enforcer.send('work');
    await enforcer.send('abandon');
    expect([enforcer.findings(), enforcer.report().figures.deleted, enforcer.cancelled]).toEqual([[FAILED], 1, 1]);
    expect([enforcer.read(STATE).holder, enforcer.keys('work/')]).toEqual([undefined, []]);
  });

  test('stays locked while a worker may still be running', async () => {
    const enforcer = Object.assign(await settled(), { partCount: 2 });
    await enforcer.start(1);
    await enforcer.crash();
    await enforcer.send('abandon');
    expect(enforcer.findings()).toEqual([FAILED, 'count-incomplete not-checked']);
    expect(enforcer.read(STATE).holder).toEqual(enforcer.current);
  });

  test("is reported without taking away another run's lock", async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    const run = { ...enforcer.current, executionArn: 'other' };
    await enforcer.send('abandon', { run });
    expect([enforcer.findings(run), enforcer.read(STATE).holder]).toEqual([[FAILED], enforcer.current]);
  });
});

test('the end of a run is a metric', async () => {
  const enforcer = await settled();
  await enforcer.send('finish-run');
  expect(enforcer.metrics.at(-1)).toEqual({ Enforcer: 'E', RunsFinished: 1 });
});
