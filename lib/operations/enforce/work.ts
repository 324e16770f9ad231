import { dataFailure, retryTemporary } from '../retention/failure';
import { failedWith, stoppedBecause, type StopReason } from '../retention/run-findings';
import type { Part, Progress } from '../retention/store';
import type { AnyStore } from '../retention/target-report';
import { mustStop } from '../step';
import { findTarget } from './begin';
import { readDeployedLimits } from './deployed-limits';
import { isSameLimit, limitOf } from './history';
import type { Stored } from './json-bucket';
import type { Invocation } from './run';
import { isClaimed, type PartRecord, type RunRecord, type TargetFiles } from './target-files';

/** How long a step works before its state is stored and its permission to go on is checked again. */
const STEP_MS = 60_000;
const CLAIM_POLL_MS = 15_000;

/** One invocation's work on one part. */
export async function work(invocation: Invocation, files: TargetFiles, index: number): Promise<void> {
  const { value: record, unusable } = await files.readWork();
  // `advance` is waiting for the claims of another version to end.
  if (unusable) await invocation.clock.sleep(CLAIM_POLL_MS);
  if (record?.progress) await new Worker(invocation, files, record, record.progress, index).run();
}

class Worker {
  private readonly store: AnyStore;

  public constructor(
    private readonly invocation: Invocation,
    private readonly files: TargetFiles,
    private readonly record: RunRecord,
    private readonly progress: Progress,
    private readonly index: number,
  ) {
    this.store = invocation.storeFor(record.target, invocation.config, files.workFiles);
  }

  public async run(): Promise<void> {
    const { invocation } = this;
    let stored = await this.claim();
    while (stored?.value?.claimedUntil !== undefined) {
      const next = await this.step(stored.value.state);
      const waitMs = next.state.waitMs ?? 0;
      const goesOn = !next.stop && !next.state.isDone;
      // The run is reported as stopped even if this fails.
      if (next.stop) await this.store.cancel?.(next.state).catch(() => undefined);
      if (goesOn) await invocation.clock.sleep(Math.min(waitMs, STEP_MS));
      const claimedUntil = goesOn && !mustStop(invocation) ? invocation.endsAt : undefined;
      stored = await this.save(stored, { ...next, claimedUntil });
    }
  }

  /** Waits for any other invocation to let go of the part. Undefined if there is nothing to do, or no time. */
  private async claim(): Promise<Stored<PartRecord> | undefined> {
    const { invocation } = this;
    while (!mustStop(invocation)) {
      const stored = await this.files.readPart(this.progress, this.index);
      if (!stored || stored.value.stop || stored.value.state.isDone) return undefined;
      if (isClaimed(stored.value, invocation.clock.now())) await invocation.clock.sleep(CLAIM_POLL_MS);
      else {
        const claimed = await this.save(stored, { ...stored.value, claimedUntil: invocation.endsAt });
        if (claimed) return claimed;
      }
    }
    return undefined;
  }

  private async step(state: Part): Promise<PartRecord> {
    const { clock, deadline } = this.invocation;
    try {
      return await retryTemporary(this.invocation, async () => {
        const reason = await this.reasonToStop();
        if (reason) return { state, stop: stoppedBecause(reason) };
        const context = { clock, deadline: Math.min(deadline, clock.now() + STEP_MS) };
        return { state: await this.store.step(state, this.progress, context) };
      });
    } catch (error) {
      return { state, stop: failedWith(dataFailure(error)) };
    }
  }

  /** Looks at the present, since a run can last for days. If it can't look, it throws, and nothing is changed. */
  private async reasonToStop(): Promise<StopReason | undefined> {
    const { deployment, s3 } = this.invocation;
    const { files, progress } = this;
    const isRunning = await deployment.isRunning(files.run.executionArn);
    if (!isRunning || !files.isHeldIn(await files.readState())) return 'execution-ended';
    if (!progress.phases.at(-1)?.makesChanges) return undefined;

    // The stack comes first: once it is settled, the targets that are read next are not from before a deployment.
    if (await deployment.stackFinding(this.invocation.config)) return 'stack-not-ready';
    const config = await deployment.config(files.run.stateMachineArn);
    const target = findTarget(config, files.target);
    if (config.mode !== 'ENFORCE') return 'mode-changed';
    if (!target) return 'target-removed';
    if (!isSameLimit(limitOf(target), limitOf(this.record.target))) return 'limit-changed';
    // Two deployments since the last check may have changed the limit, and changed it back.
    const deployed = await readDeployedLimits(s3, config.workBucket, files.target);
    if (deployed.at(-1)?.deploymentId !== this.record.history.deploymentId) return 'limit-changed';
    const { identity } = await this.store.inspect(progress.job.limitSeconds);
    return identity === progress.inspection.identity ? undefined : 'created-again';
  }

  private save(before: Stored<PartRecord>, part: PartRecord): Promise<Stored<PartRecord> | undefined> {
    return this.files.replacePart(this.progress, this.index, before, part);
  }
}
