import { SafeError } from '../../engine/errors';
import { endedBy } from '../../engine/rules';
import { Runner, type Host, type StepLimits } from '../../engine/runner';
import { mustStop } from '../../engine/step';
import type { StopReason } from '../../engine/stop';
import type { Part, Progress } from '../../engine/work';
import { reportProgress } from './finish';
import type { Stored } from './json-bucket';
import { operationOf } from './operation';
import { quotaShare } from './quota-share';
import type { Invocation } from './run';
import { isClaimed, progressOf, type PartRecord, type RunRecord, type TargetFiles } from './target-files';

const STEP_MS = 60_000;
/** For the calls between two steps. */
const STEP_SLACK_MS = 10_000;
const CLAIM_POLL_MS = 15_000;

/** One invocation's work on one part. It first waits for any other invocation to let go of the part. */
export async function work(invocation: Invocation, files: TargetFiles, index: number): Promise<void> {
  const { clock, endsAt } = invocation;
  while (!mustStop(invocation)) {
    const stored = await files.readWork();
    const [record, progress, part] = [stored.value, progressOf(stored), stored.parts[index]];
    if (part && isClaimed(part, clock.now())) await clock.sleep(CLAIM_POLL_MS);
    else if (!record || !progress || !part || part.value.stop || part.value.state.isDone) return;
    else {
      const hasCrashed = part.value.hasCrashed || part.value.claimedUntil !== undefined;
      const claim = await files.replacePart(progress, index, part, { ...part.value, hasCrashed, claimedUntil: endsAt });
      if (claim) return new Worker(invocation, files, record, progress, index, claim).run();
    }
  }
}

/** The holder of a part's claim. */
class Worker implements Host {
  public readonly stepMs = STEP_MS;
  /** A state that could not be stored ends the invocation, and the next one repeats the step. */
  private saveError?: Error;

  public constructor(
    private readonly invocation: Invocation,
    private readonly files: TargetFiles,
    private readonly record: RunRecord,
    private readonly progress: Progress,
    private readonly index: number,
    private claim: Stored<PartRecord>,
  ) {}

  public async run(): Promise<void> {
    const { invocation, files, progress } = this;
    const { clock, deadline } = invocation;
    const work = operationOf(files).workOf(invocation, files, this.record.target, this.record);
    const runner = new Runner(work, progress, this, { clock, deadline, retryUntil: deadline });
    const stop = await runner.runPart(this.index).then(() => undefined, endedBy);
    if (this.saveError) throw this.saveError;
    if (stop || progress.phases.at(-1)?.makesChanges) {
      if (stop) await this.update({ stop });
      // If this fails, so does the report at the end of the run, which raises the alarm.
      await this.reportLastStep().catch(() => undefined);
    }
    await this.update({ stop, claimedUntil: undefined });
  }

  public async save(_: number, state: Part): Promise<void> {
    await this.update({ state }).catch((error: Error) => Promise.reject((this.saveError = error)));
  }

  /** A run that has made changes keeps its report fresh, so that it doesn't look abandoned while it checks them. */
  public async mayRead(): Promise<StopReason | undefined> {
    const hasChanged = this.progress.phases.some(({ makesChanges }) => makesChanges);
    return (await this.findEnd()) ?? (hasChanged ? this.report() : undefined);
  }

  /** Looks at the present, since a run can last for days. It allows no change that it could not put on record. */
  public async mayChange(): Promise<StopReason | undefined> {
    return (await this.findEnd()) ?? (await this.findDeployment()) ?? this.report();
  }

  public async limits(): Promise<StepLimits> {
    const { config, clock } = this.invocation;
    if (!config.sharesQuotas || this.record.target.store !== 'online') return {};
    const noticedAt = this.progress.job.startedAt + STEP_MS + STEP_SLACK_MS;
    return { quotaShare: await quotaShare(() => this.files.countBusyGroups(), noticedAt, clock) };
  }

  private async report(): Promise<undefined> {
    await reportProgress(this.invocation, this.files);
  }

  private async findEnd(): Promise<StopReason | undefined> {
    const { invocation, files } = this;
    const isRunning = await invocation.deployment.isRunning(files.run.executionArn);
    return isRunning && files.isHeldIn(await files.readState()) ? undefined : 'execution-ended';
  }

  private async findDeployment(): Promise<StopReason | undefined> {
    const { deployment } = this.invocation;
    const { files, record } = this;
    // The stack comes first: once it is settled, the targets that are read next are not from before a deployment.
    if (await deployment.stackFinding(this.invocation.config)) return 'stack-not-ready';
    const config = await deployment.config(files.run.stateMachineArn);
    const operation = operationOf(files);
    const target = operation.targetIn(config, files.target);
    if (config.mode !== 'ENFORCE') return 'mode-changed';
    return target ? operation.findEdit({ ...this.invocation, config }, files, target, record) : 'target-removed';
  }

  /** The run may never be finished. Another worker's report could be replaced by an older one, so this looks again. */
  private async reportLastStep(reported?: string): Promise<void> {
    const etags = await reportProgress(this.invocation, this.files, reported);
    if (etags !== reported && !mustStop({ ...this.invocation, deadline: this.invocation.endsAt - STEP_MS })) {
      await this.reportLastStep(etags);
    }
  }

  private async update(changes: Partial<PartRecord>): Promise<void> {
    const { files, progress, index, claim } = this;
    const stored = await files.replacePart(progress, index, claim, { ...(claim.value as PartRecord), ...changes });
    if (!stored) throw new SafeError('ClaimLost', 'Another invocation has taken over the part.');
    this.claim = stored;
  }
}
