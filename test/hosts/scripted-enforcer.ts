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

/** An enforcer whose waiting period is over. */
export async function settled(): Promise<Enforcer> {
  const enforcer = new Enforcer();
  await enforcer.run();
  await enforcer.run(4);
  return enforcer;
}
