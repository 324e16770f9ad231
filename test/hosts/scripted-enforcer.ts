import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { SFN } from '@aws-sdk/client-sfn';
import { CONFIG_STATE } from '../../lib/core/enforcer-config';
import { Deployment } from '../../lib/hosts/enforcer/deployment';
import { enforce } from '../../lib/hosts/enforcer/enforce';
import type { RetentionJob as Job } from '../../lib/operations/retention/job';
import { CONFIG } from '../support/enforcer-config';
import { FakeClock } from '../support/fake-clock';
import { FakeS3 } from '../support/fake-s3';
import { answeredBy } from '../support/in-process';

// What an enforcer decides, with a scripted store and no state machine. test/enforcer has the whole of it.

export const STATE = 'state/online/g.json';
export const DAY = 86_400_000;
const [sfn, cloudFormation] = [new SFN(), new CloudFormation()];

export class Enforcer {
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
  namePrefix = 'run-';
  partCount = 1;
  /** Whether each phase after the first makes changes. */
  laterPhases: boolean[] = [];
  /** Replaces members of the store's summary. */
  summary = (): object => ({});
  /** Earlier runs that have not ended. */
  readonly running = new Set<string>();
  readonly metrics: object[] = [];
  quotaShares: (number | undefined)[] = [];
  current: any;
  /** Those that the store was last given. */
  journals: any;
  private runs = 0;

  private readonly store: any = {
    inspect: async () => this.inspect(),
    nextPhase: ({ job, phases }: any) => {
      this.job = job;
      const makesChanges = [this.makesChanges, ...this.laterPhases][phases.length];
      const parts = Array(this.partCount).fill({ isDone: false, count: 0 });
      return makesChanges === undefined ? undefined : { name: 'p', makesChanges, parts };
    },
    step: (part: any, _: unknown, context: any) => this.step(part, context),
    cancel: async () => {
      this.cancelled++;
      throw new Error('Too late.');
    },
    summarize: (progress: any) => {
      const parts = progress.phases.flatMap((phase: any) => (phase.makesChanges ? phase.parts : []));
      const deleted = parts.reduce((sum: number, { count }: any) => sum + count, 0);
      const figures = { unit: 'record', backlog: 7, deleted, repaired: 0 };
      return { findings: [], isScanned: progress.job.scans, figures, ...this.summary() };
    },
  };

  constructor() {
    this.s3.createBucket('b');
  }

  private async *step({ count }: any, { clock, deadline, quotaShare }: any) {
    this.quotaShares.push(quotaShare);
    this.steps.push({ at: clock.now(), deadline });
    await this.onStep?.(count);
    yield { count: count + 1, isDone: count + 1 === this.stepCount, waitMs: this.waitMs };
  }

  send(action: string, more = {}): Promise<any> {
    const deployment = new Deployment(
      answeredBy(sfn, (operation, input) => {
        if (operation === 'DescribeExecution') {
          if (this.running.has(input.executionArn)) return { status: 'RUNNING' };
          return input.executionArn === this.current.executionArn && this.execution();
        }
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
      workFor: (_: unknown, __: unknown, journals: object) => {
        this.journals = journals ?? this.journals;
        return this.store;
      },
      publish: (dimensions: object, values: object) => this.metrics.push({ ...dimensions, ...values }),
    };
    const { clock } = this;
    const request: any = { action, run: this.current, target: 'online/g', events: 0, part: 0, ...more };
    return enforce(request, services, { clock, deadline: clock.now() + 150_000, endsAt: clock.now() + 200_000 });
  }

  start(afterDays = 0): Promise<any> {
    this.clock.advance(afterDays * DAY + 1);
    this.steps = [];
    this.current = {
      stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:E',
      executionArn: `${this.namePrefix}${++this.runs}`,
      startedAt: new Date(this.clock.now()).toISOString(),
    };
    return this.send('advance');
  }

  /** Starts a worker whose invocation ends after its first step, before it can store anything. */
  async crash(): Promise<void> {
    this.onStep = () => (this.s3.beforeCall = () => Promise.reject(new Error('Crashed.')));
    await expect(this.send('work')).rejects.toThrow('Crashed.');
    this.onStep = this.s3.beforeCall = undefined;
  }

  /** Gives the findings of the run's report. */
  async finish(): Promise<string[]> {
    for (let round = 0, next; !(next = await this.send('advance')).isDone; round++) {
      expect(round).toBeLessThan(10);
      for (const part of next.parts) await this.send('work', { part });
    }
    return this.findings();
  }

  get bucket() {
    return this.s3.bucket('b');
  }

  keys(prefix: string): string[] {
    return this.bucket.keys().filter((key) => key.startsWith(prefix) && this.bucket.current(key));
  }

  read(key: string): any {
    return JSON.parse(String(this.bucket.current(key)!.body));
  }

  /** The target in a run's last report. */
  report({ executionArn } = this.current): any {
    const reports = this.keys('reports/').map((key) => this.read(key));
    return reports.findLast(({ caller }) => caller === executionArn)?.targets[0];
  }

  /** The rules of a run's last report, with the reason or the error of any that has one. */
  findings(run = this.current): string[] {
    return this.report(run)?.findings.map(({ rule, level, details }: any) =>
      [rule, level, details.reason ?? details.error ?? details.status].filter(Boolean).join(' '),
    );
  }

  async run(afterDays = 0): Promise<string[]> {
    await this.start(afterDays);
    return this.finish();
  }
}

/** An enforcer whose waiting period is over. */
export async function settled(): Promise<Enforcer> {
  const enforcer = new Enforcer();
  await enforcer.run();
  await enforcer.run(4);
  return enforcer;
}
