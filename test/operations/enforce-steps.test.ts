import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { SFN } from '@aws-sdk/client-sfn';
import { CONFIG_STATE } from '../../lib/core/enforcer-config';
import { recordLimits } from '../../lib/hosts/enforcer/deployed-limits';
import { Deployment } from '../../lib/hosts/enforcer/deployment';
import { enforce } from '../../lib/hosts/enforcer/enforce';
import type { RetentionJob as Job } from '../../lib/operations/retention/job';
import { CONFIG, target } from '../support/enforcer-config';
import { FakeClock } from '../support/fake-clock';
import { FakeS3 } from '../support/fake-s3';
import { answeredBy, awsError } from '../support/in-process';

// What an enforcer decides, with a scripted store and no state machine. test/enforcer has the whole of it.

const DAY = 86_400_000;
const [sfn, cloudFormation] = [new SFN(), new CloudFormation()];

class Enforcer {
  readonly clock = new FakeClock(1_500);
  readonly s3 = new FakeS3(this.clock);
  config = CONFIG;
  stacks: any = [{ StackStatus: 'CREATE_COMPLETE' }];
  execution: () => object = () => ({ status: 'RUNNING' });
  inspect = (): any => ({ identity: 'first', mustScan: false });
  makesChanges = true;
  /** The part is done after this many steps. */
  stepCount = 1;
  onStep?: (count: number) => unknown;
  steps: { at: number; deadline: number }[] = [];
  cancelled = 0;
  waitMs?: number;
  job?: Job;
  version = '0';
  private runs = 0;
  private current: any;

  private readonly store: any = {
    inspect: async () => this.inspect(),
    nextPhase: ({ job, phases }: any) => {
      this.job = job;
      return phases.length
        ? undefined
        : { name: 'p', makesChanges: this.makesChanges, parts: [{ isDone: false, count: 0 }] };
    },
    step: (part: any, _: unknown, context: any) => this.step(part, context),
    cancel: async () => {
      this.cancelled++;
      throw new Error('Too late.');
    },
    summarize: ({ job }: any) => ({ findings: [], needsRescan: false, isScanned: job.scans, figures: {} }),
  };

  constructor() {
    this.s3.createBucket('b');
  }

  private async *step({ count }: any, { clock, deadline }: any) {
    this.steps.push({ at: clock.now(), deadline });
    await this.onStep?.(count);
    yield { count: count + 1, isDone: count + 1 === this.stepCount, waitMs: this.waitMs };
  }

  send(action: string, more = {}): Promise<any> {
    const deployment = new Deployment(
      answeredBy(sfn, (operation, input) => {
        if (operation === 'DescribeExecution')
          return input.executionArn === this.current.executionArn && this.execution();
        return (
          input.stateMachineArn && {
            definition: JSON.stringify({ States: { [CONFIG_STATE]: { Result: this.config } } }),
          }
        );
      }),
      answeredBy(cloudFormation, (_, { StackName }) => StackName === 'stack' && { Stacks: this.stacks }),
    );
    const services = {
      s3: this.s3.client,
      deployment,
      version: this.version,
      workFor: () => this.store,
      publish: () => {},
    };
    const { clock } = this;
    const request: any = { action, run: this.current, target: 'online/g', events: 0, part: 0, ...more };
    return enforce(request, services, { clock, deadline: clock.now() + 150_000, endsAt: clock.now() + 200_000 });
  }

  start(afterDays = 0): Promise<any> {
    this.clock.advance(afterDays * DAY + 1);
    this.steps = [];
    this.current = {
      stateMachineArn: 'arn',
      executionArn: `run-${++this.runs}`,
      startedAt: new Date(this.clock.now()).toISOString(),
    };
    return this.send('advance');
  }

  /** Gives the rules of the run's report, with the reason or the error of any that has one. */
  async finish(): Promise<string[]> {
    for (let round = 0; !(await this.send('advance')).isDone; round++) {
      expect(round).toBeLessThan(10);
      await this.send('work');
    }
    const bucket = this.s3.bucket('b');
    const report = JSON.parse(
      String(bucket.current(bucket.keys().findLast((key) => key.startsWith('reports/'))!)!.body),
    );
    return report.targets[0].findings.map(({ rule, level, details }: any) =>
      [rule, level, details.reason ?? details.error ?? details.status].filter(Boolean).join(' '),
    );
  }

  async run(afterDays = 0): Promise<string[]> {
    await this.start(afterDays);
    return this.finish();
  }
}

async function settled(): Promise<Enforcer> {
  const enforcer = new Enforcer();
  await enforcer.run();
  await enforcer.run(4);
  return enforcer;
}

describe('the job', () => {
  test('of a first run may repair and scan, and may not delete', async () => {
    const enforcer = new Enforcer();
    expect(await enforcer.run()).toEqual(['deletions-start problem']);
    expect(enforcer.job).toEqual({
      startedAt: 1_000,
      limitSeconds: 30 * 86_400,
      mayRepair: true,
      scans: true,
      rate: 5,
      workers: 2,
      schedule: { isEnforcing: true, intervalSeconds: 86_400, fullScanIntervalSeconds: 7 * 86_400 },
    });
  });

  test('scans on every run of the waiting period, then deletes, and then scans only if the store asks', async () => {
    const enforcer = new Enforcer();
    const jobs = [];
    for (const mustScan of [false, false, false, false, true]) {
      enforcer.inspect = () => ({ identity: 'first', mustScan });
      await enforcer.run(1.1);
      jobs.push([enforcer.job!.scans, enforcer.job!.enforcedSeconds]);
    }
    const limit = 30 * 86_400;
    expect(jobs).toEqual([
      [true, undefined],
      [true, undefined],
      [true, undefined],
      [false, limit],
      [true, limit],
    ]);
  });

  const obstacles: [string, (enforcer: Enforcer) => unknown, string[], boolean][] = [
    ['REPORT_ONLY', (one) => Object.assign(one, { config: { ...CONFIG, mode: 'REPORT_ONLY' }, stacks: [] }), [], true],
    ['a missing group', (one) => (one.inspect = () => ({ mustScan: false })), [], true],
    [
      'a deployment',
      (one) => (one.stacks = [{ StackStatus: 'UPDATE_IN_PROGRESS' }]),
      ['stack-busy note UPDATE_IN_PROGRESS'],
      false,
    ],
    [
      'a clean-up',
      (one) => (one.stacks = [{ StackStatus: 'UPDATE_COMPLETE_CLEANUP_IN_PROGRESS' }]),
      ['stack-busy note UPDATE_COMPLETE_CLEANUP_IN_PROGRESS'],
      false,
    ],
    [
      'a stuck stack',
      (one) => (one.stacks = [{ StackStatus: 'UPDATE_FAILED' }]),
      ['stack-stuck problem UPDATE_FAILED'],
      false,
    ],
    ['no stack', (one) => (one.stacks = []), ['stack-stuck problem missing'], false],
  ];
  test.each(obstacles)('may change nothing with %s', async (_, change, findings, waitsAgain) => {
    const enforcer = await settled();
    const { config, stacks, inspect } = enforcer;
    enforcer.makesChanges = false;
    change(enforcer);
    expect(await enforcer.run(1)).toEqual(findings);
    expect([enforcer.job!.mayRepair, enforcer.job!.enforcedSeconds]).toEqual([false, undefined]);
    Object.assign(enforcer, { config, stacks, inspect });
    expect(await enforcer.run(1)).toEqual(waitsAgain ? ['deletions-start problem'] : []);
  });

  test.each([
    [[target(30)], ['offline-store-not-enforced note']],
    [[target(30), target(90, { store: 'offline' })], []],
  ])('notes an offline store that is not a target', async (targets, findings) => {
    const enforcer = Object.assign(await settled(), { config: { ...CONFIG, targets } });
    enforcer.inspect = () => ({ identity: 'first', mustScan: false, hasOfflineStore: true });
    expect(await enforcer.run(1)).toEqual(findings);
  });

  test('may not delete from a group that was created again', async () => {
    const enforcer = await settled();
    enforcer.inspect = () => ({ identity: 'second', mustScan: false });
    expect([await enforcer.run(1), enforcer.job!.enforcedSeconds]).toEqual([['deletions-start problem'], undefined]);
  });

  test('is not made if the settings cannot be read, and the limit stays in force', async () => {
    const enforcer = await settled();
    const { inspect } = enforcer;
    enforcer.inspect = () => Promise.reject(awsError('AccessDeniedException'));
    expect([await enforcer.run(1), enforcer.steps]).toEqual([['check-failed not-checked AccessDeniedException'], []]);
    await enforcer.send('work');
    enforcer.inspect = inspect;
    expect(await enforcer.run(1)).toEqual([]);
  });

  test.each([undefined, { ...CONFIG, formatVersion: 2 }])('is not made from the configuration %j', async (config) => {
    await expect(Object.assign(new Enforcer(), { config }).start()).rejects.toMatchObject({
      name: 'UnreadableTargets',
      message: expect.stringContaining('no list of targets'),
    });
  });
});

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
    enforcer.s3.bucket('b').put('state/online/g.json', '{}');
    await enforcer.send('work');
    expect(enforcer.steps).toEqual([]);
  });

  test('gives a step a minute, waits as the step asks, and stops at its deadline', async () => {
    const enforcer = Object.assign(await settled(), { stepCount: 4, waitMs: 70_000 });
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
    enforcer.onStep = () => (enforcer.s3.beforeCall = () => Promise.reject(new Error('Crashed.')));
    await expect(enforcer.send('work')).rejects.toThrow('Crashed.');
    enforcer.onStep = enforcer.s3.beforeCall = undefined;
    await enforcer.send('work');
    expect([enforcer.steps.length, enforcer.clock.now() - start]).toEqual([1, 150_000]);
    await enforcer.send('work');
    expect(enforcer.steps[1].at - start).toBe(210_000);
  });

  test('that loses the claim to another waits for it, and takes over what is left', async () => {
    const enforcer = Object.assign(await settled(), { stepCount: 4, waitMs: 60_000 });
    await enforcer.start(1);
    const first = enforcer.send('work');
    await Promise.all([first, enforcer.send('work')]);
    expect(enforcer.steps).toHaveLength(3);
    expect([await enforcer.finish(), enforcer.steps.length]).toEqual([[], 4]);
  });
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
    enforcer.onStep = () => (enforcer.s3.beforeCall = () => Promise.reject(new Error('Crashed.')));
    await expect(enforcer.send('work')).rejects.toThrow();
    Object.assign(enforcer, { version: '1' }).s3.beforeCall = undefined;
    enforcer.clock.advance(100_000);

    expect([await enforcer.finish(), enforcer.clock.now() - start]).toEqual([STOPPED, 205_000]);
  });
});
