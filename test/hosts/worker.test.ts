import { recordLimits } from '../../lib/hosts/enforcer/deployed-limits';
import { CONFIG, target } from '../support/enforcer-config';
import { awsError } from '../support/in-process';
import { settled, STATE } from './scripted-enforcer';

describe('a worker', () => {
  const withTargets = (...targets: object[]) => ({ config: { ...CONFIG, targets } });
  const changes: [string, object, boolean][] = [
    ['run-stopped not-checked execution-ended', { execution: () => ({ status: 'ABORTED' }) }, true],
    [
      'run-stopped not-checked execution-ended',
      { execution: () => Promise.reject(awsError('ExecutionDoesNotExist')) },
      true,
    ],
    ['check-failed not-checked AccessDenied', { execution: () => Promise.reject(awsError('AccessDenied')) }, true],
    ['run-stopped not-checked stack-not-ready', { stacks: [] }, false],
    ['run-stopped not-checked mode-changed', { config: { ...CONFIG, mode: 'REPORT_ONLY' } }, false],
    ['run-stopped not-checked target-removed', withTargets(), false],
    ['run-stopped not-checked limit-changed', withTargets(target(31)), false],
    ['run-stopped not-checked created-again', { inspect: () => ({ identity: 'second' }) }, false],
  ];
  test.each(changes)('stops before its next step with %s', async (finding, change, stopsReading) => {
    for (const makesChanges of [true, false]) {
      const enforcer = Object.assign(await settled(), { makesChanges, stepCount: 2 });
      enforcer.onStep = () => Object.assign(enforcer, change);
      const findings = await enforcer.run(1);
      const expected = makesChanges || stopsReading ? [[finding], 1, 1] : [[], 2, 0];
      expect([findings, enforcer.steps.length, enforcer.cancelled]).toEqual(expected);
    }
  });

  test('stops before its next step if deployments changed the limit, and changed it back', async () => {
    const enforcer = Object.assign(await settled(), { stepCount: 2 });
    const deploy = (days: number, id: string) =>
      recordLimits(enforcer.s3.client, { Bucket: 'b', Targets: JSON.stringify([target(days)]) }, id);
    await deploy(30, 'a');
    enforcer.onStep = () => deploy(90, 'b').then(() => deploy(30, 'c'));
    expect([await enforcer.run(1), enforcer.steps.length]).toEqual([['run-stopped not-checked limit-changed'], 1]);
  });

  test('does nothing once its run has lost the lock', async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    enforcer.s3.bucket('b').put(STATE, '{}');
    await enforcer.send('work');
    expect(enforcer.steps).toEqual([]);
  });

  test('gives a step that reads a minute, waits as the step asks, and stops at its deadline', async () => {
    const enforcer = Object.assign(await settled(), { makesChanges: false, stepCount: 4, waitMs: 70_000 });
    await enforcer.start(1);
    const start = enforcer.clock.now();
    await enforcer.send('work');
    await enforcer.send('work');
    const seconds = enforcer.steps.map(({ at, deadline }) => [(at - start) / 1_000, (deadline - start) / 1_000]);
    expect(seconds).toEqual([
      [0, 60],
      [60, 120],
      [120, 150],
      [180, 240],
    ]);
    expect(enforcer.clock.now() - start).toBe(180_000);
  });

  test.each([
    ['is done', {}, 0],
    ['was stopped', { stepCount: 2, onStep: () => Promise.reject(awsError('Refused')) }, 0],
    ['does not exist', {}, 1],
  ])('leaves a part alone that %s', async (_, setup, part) => {
    const enforcer = Object.assign(await settled(), setup);
    await enforcer.start(1);
    await enforcer.send('work');
    await enforcer.send('work', { part });
    expect(enforcer.steps).toHaveLength(1);
  });

  test('waits until a crashed invocation must have ended', async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    const start = enforcer.clock.now();
    await enforcer.crash();
    await enforcer.send('work');
    expect([enforcer.steps.length, enforcer.clock.now() - start]).toEqual([1, 150_000]);
    await enforcer.send('work');
    expect(enforcer.steps[1].at - start).toBe(210_000);
  });

  test('that loses the claim to another waits for it, and takes over what is left', async () => {
    const enforcer = Object.assign(await settled(), { stepCount: 6, waitMs: 60_000 });
    await enforcer.start(1);
    const first = enforcer.send('work');
    await Promise.all([first, enforcer.send('work')]);
    expect(enforcer.steps).toHaveLength(5);
    expect([await enforcer.finish(), enforcer.steps.length]).toEqual([[], 6]);
  });
});

describe('the report of a run in progress', () => {
  const UNFINISHED = ['run-unfinished not-checked'];

  test('is written before each step that makes changes, and after the last', async () => {
    const enforcer = Object.assign(await settled(), { stepCount: 3 });
    const seen: unknown[] = [];
    enforcer.onStep = () => seen.push([enforcer.report().figures.deleted, enforcer.findings()]);
    await enforcer.start(1);
    await enforcer.send('work');
    expect(seen).toEqual([0, 1, 2].map((deleted) => [deleted, UNFINISHED]));
    expect([enforcer.report().figures.deleted, enforcer.findings()]).toEqual([3, UNFINISHED]);
  });

  test.each([true, false])(
    'is kept fresh by a later scan only if the run has made changes: %s',
    async (makesChanges) => {
      const enforcer = Object.assign(await settled(), { makesChanges, laterPhases: [false] });
      await enforcer.start(1);
      await enforcer.send('work');
      await enforcer.send('advance');
      const before = enforcer.keys('reports/').map((key) => enforcer.read(key).finishedAt);
      enforcer.clock.advance(3_600_000);
      await enforcer.send('work');
      const after = enforcer.keys('reports/').map((key) => enforcer.read(key).finishedAt);
      expect(Date.parse(after.at(-1)) - Date.parse(before.at(-1))).toBe(makesChanges ? 3_600_000 : 0);
      expect(enforcer.findings()).toEqual(makesChanges ? UNFINISHED : undefined);
    },
  );

  test.each([true, false])('says why a worker has stopped, also in a scan: %s', async (makesChanges) => {
    const enforcer = Object.assign(await settled(), { stepCount: 3, makesChanges });
    enforcer.onStep = () => (enforcer.execution = Object);
    await enforcer.start(1);
    await enforcer.send('work');
    expect([enforcer.report().figures.deleted, enforcer.findings()]).toEqual([
      Number(makesChanges),
      ['run-stopped not-checked execution-ended'],
    ]);
  });

  test('has the changes of a worker that ended at the same time', async () => {
    const enforcer = Object.assign(await settled(), { partCount: 2 });
    await enforcer.start(1);
    enforcer.onStep = () => {
      enforcer.onStep = undefined;
      enforcer.s3.beforeCall = async (_, { Key }) => {
        if (!Key?.startsWith('reports/')) return;
        enforcer.s3.beforeCall = undefined;
        await enforcer.send('work', { part: 1 });
      };
    };
    await enforcer.send('work');
    expect(enforcer.report().figures.deleted).toBe(2);
  });

  test('needs the file of every part, so a damaged one stops the changes of the others', async () => {
    const enforcer = Object.assign(await settled(), { partCount: 2, stepCount: 3 });
    await enforcer.start(1);
    enforcer.onStep = () => enforcer.bucket.put(enforcer.keys('work/')[0].replace('part-0', 'part-1'), '');
    await enforcer.send('work');
    expect(enforcer.steps).toHaveLength(1);
  });

  test('has to be stored before a change', async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    enforcer.s3.beforeCall = (_, { Key }) =>
      Key?.startsWith('reports/') && Promise.reject(awsError('AccessDenied', 403));
    await enforcer.send('work');
    enforcer.s3.beforeCall = undefined;
    expect([await enforcer.finish(), enforcer.steps]).toEqual([['check-failed not-checked AccessDenied'], []]);
  });
});

test('a worker that finds its claim taken over stores nothing more', async () => {
  const enforcer = Object.assign(await settled(), { stepCount: 3 });
  await enforcer.start(1);
  enforcer.onStep = () => enforcer.bucket.put(enforcer.keys('work/')[0], '{"state":{"isDone":false,"count":0}}');
  await expect(enforcer.send('work')).rejects.toMatchObject({
    name: 'ClaimLost',
    message: expect.stringContaining('taken over'),
  });
  expect(enforcer.steps).toHaveLength(1);
});

describe('work files of another version', () => {
  const STOPPED = ['run-stopped not-checked version-changed', 'count-incomplete not-checked'];

  test.each(['a later one', 'none'])('stop the run, and the next run starts again: %s', async (version) => {
    const enforcer = await settled();
    await enforcer.start(1);
    const bucket = enforcer.s3.bucket('b');
    const key = bucket.keys().find((one) => one.endsWith('run.json') && bucket.current(one))!;
    if (version === 'none') bucket.put(key, String(bucket.current(key)!.body).replace('"version"', '"other"'));
    else enforcer.version = '1';

    await enforcer.send('work');
    expect([await enforcer.finish(), enforcer.steps]).toEqual([STOPPED, []]);
    expect([await enforcer.run(1), enforcer.steps.length]).toEqual([[], 1]);
  });

  test('keep the target locked while a worker of that version may be running', async () => {
    const enforcer = await settled();
    await enforcer.start(1);
    const start = enforcer.clock.now();
    await enforcer.crash();
    enforcer.version = '1';
    enforcer.clock.advance(100_000);

    expect([await enforcer.finish(), enforcer.clock.now() - start]).toEqual([STOPPED, 205_000]);
  });
});
