import { isTemporary } from './errors';
import { anySignal, mustStop, type StepContext } from './step';
import { HeldError, StoppedError, type StopReason } from './stop';
import { recheck, withParts, type PartOf, type Phase, type Progress, type Work } from './work';

/** All that differs between the command, the audit and the enforcer. */
export interface Host<Of extends Progress = Progress> {
  /** How long a step works before the host is asked again. */
  readonly stepMs: number;
  /** How often any one state is stored before its step ends. By default, only when the state asks for it. */
  readonly saveMs?: number;
  /** Stores the state of one part of the last phase. */
  save(index: number, part: PartOf<Of>): Promise<void> | void;
  /** Asked before each step that makes changes. If it throws, the step is not taken. */
  mayChange(progress: Of): Promise<StopReason | undefined> | undefined;
  /** Asked before each step that only reads. */
  mayRead?(): Promise<StopReason | undefined>;
  /** How much the next step may change, and how fast. */
  limits?(): Promise<StepLimits> | StepLimits;
}

export type StepLimits = Pick<StepContext, 'allowance' | 'quotaShare'>;

/** One look at whether the work may go on. Parts share it, because `DescribeTimeToLive` allows few calls. */
interface Check {
  /** When it ended. Infinity until then. */
  endedAt: number;
  readonly result: Promise<void>;
  readonly usedBy: Set<number>;
}

/** A store can't be deleted, created again and filled in less time than this. */
const FRESH_MS = 5_000;
/** A legal hold has to stop all changes within a minute. The rest is for the check, and for the calls in progress. */
const LONGEST_CHANGE_MS = 30_000;

/** Runs one operation on one store. This is the only loop over steps. */
export class Runner<Of extends Progress = Progress> {
  private check?: Check;
  private savedAt?: number;

  public constructor(
    private readonly work: Work<Of>,
    /** It has the latest state of each part, also after an error. */
    public progress: Of,
    private readonly host: Host<Of>,
    /** At its deadline the work pauses, and at its signal the work stops. */
    private readonly context: StepContext,
  ) {}

  /** Runs all that is left, in this process. `around` gets each phase, the progress with it, and its start. */
  public async runPhases(around = (_phase: Phase, _progress: Of, run: () => Promise<void>) => run()): Promise<void> {
    const last = this.progress.phases.at(-1);
    if (last?.parts.some(({ isDone }) => !isDone)) await around(last, this.progress, () => this.runParts());
    for (let next; (next = this.work.nextPhase(this.progress));) {
      const progress = { ...this.progress, phases: [...this.progress.phases, next] };
      await around(next, progress, () => this.runParts(progress));
    }
  }

  /** Runs one part of the last phase until it is done, or until the deadline. It throws if the part has to stop. */
  public async runPart(index: number, context = this.context): Promise<void> {
    const { clock, signal } = context;
    try {
      while (!this.part(index).isDone && !mustStop(context)) {
        await this.checkFor(index, FRESH_MS);
        await this.step(index, context);
        const { isDone, waitMs } = this.part(index);
        if (isDone) await this.checkAfterReading();
        else if (waitMs) await clock.sleep(Math.min(waitMs, this.stepMs), signal);
      }
    } catch (error) {
      // A call that ran out of time has not failed.
      if (!(isTemporary(error) && mustStop(context))) await this.stop(index, error);
    }
    if (signal?.aborted && !this.part(index).isDone) await this.stop(index, new StoppedError('interrupted'));
  }

  /** After an error in one part, the others stop too. */
  private async runParts(progress = this.progress): Promise<void> {
    [this.progress, this.check] = [progress, undefined];
    const failure = new AbortController();
    const context = { ...this.context, signal: anySignal(failure.signal, this.context.signal) };
    await Promise.all(
      this.phase.parts.map((_, at) => this.runPart(at, context).catch((error) => failure.abort(error))),
    );
    failure.signal.throwIfAborted();
  }

  private async step(index: number, outer: StepContext): Promise<void> {
    const { host } = this;
    const { clock } = outer;
    const limits = await host.limits?.();
    // The host may have waited for its share of a quota.
    if (this.phase.makesChanges) await this.checkFor(undefined, FRESH_MS);
    const checkAgain = (): Promise<void> => this.checkFor(undefined, this.stepMs);
    const context = {
      ...outer,
      ...limits,
      deadline: Math.min(outer.deadline, clock.now() + this.stepMs),
      checkAgain,
      // An outage can outlast the permission with which a call began.
      beforeRetry: checkAgain,
    };
    let saved = this.part(index);
    this.savedAt ??= clock.now();
    const save = async (): Promise<void> => {
      if (saved === this.part(index)) return;
      [saved, this.savedAt] = [this.part(index), clock.now()];
      await host.save(index, saved);
    };
    try {
      for await (const part of this.work.step(saved, this.progress, context)) {
        this.progress = withParts(this.progress, this.phase.parts.with(index, part));
        if (part.savesFirst || clock.now() - this.savedAt >= (host.saveMs ?? Infinity)) await save();
      }
    } finally {
      await save();
    }
  }

  /** Throws unless the work may go on. A part never uses the same check for two steps. */
  private checkFor(index: number | undefined, maxAgeMs: number): Promise<void> {
    const { clock } = this.context;
    let { check } = this;
    if (!check || clock.now() - check.endedAt >= maxAgeMs || check.usedBy.has(index ?? NaN)) {
      const result = this.ask(this.phase.makesChanges).finally(() => (started.endedAt = clock.now()));
      const started: Check = { endedAt: Infinity, result, usedBy: new Set() };
      check = this.check = started;
    }
    if (index !== undefined) check.usedBy.add(index);
    return check.result;
  }

  /** A scan that began in one store and ended in its namesake has seen neither. */
  private async checkAfterReading(): Promise<void> {
    if (this.phase.makesChanges || this.context.clock.now() - this.progress.job.startedAt < FRESH_MS) return;
    if (this.phase.parts.every(({ isDone }) => isDone)) await this.checkStore(this.context);
  }

  private async ask(checksStore: boolean, policy = this.context): Promise<void> {
    const { host, progress } = this;
    const reason = await (this.phase.makesChanges ? host.mayChange(progress) : host.mayRead?.());
    if (reason) throw new StoppedError(reason);
    if (checksStore) await this.checkStore(policy);
  }

  private async checkStore(policy: StepContext): Promise<void> {
    const { identity, hold } = await recheck(this.work, policy);
    if (identity !== this.progress.inspection.identity) throw new StoppedError('created-again');
    if (hold && this.phase.makesChanges) throw new HeldError(hold);
  }

  /** A deployment that ends a run also takes its rights away, so a failed call may be only a sign of the real reason. */
  private async stop(index: number, error: unknown): Promise<never> {
    const reason =
      error instanceof StoppedError
        ? error
        : await this.ask(true, { ...this.context, maxAttempts: 1 }).catch((thrown: unknown) => thrown);
    await cancel(this.work, this.part(index));
    throw reason instanceof StoppedError ? reason : error;
  }

  private get stepMs(): number {
    return Math.min(this.host.stepMs, this.phase.makesChanges ? LONGEST_CHANGE_MS : Infinity);
  }

  private get phase(): Phase<PartOf<Of>> {
    return this.progress.phases.at(-1) as Phase<PartOf<Of>>;
  }

  private part(index: number): PartOf<Of> {
    return this.phase.parts[index] as PartOf<Of>;
  }
}

/** If this fails, AWS only finishes what the run was allowed to start. */
export async function cancel<Of extends Progress>(work: Work<Of>, part: PartOf<Of>): Promise<void> {
  await work.cancel?.(part).catch(() => undefined);
}
