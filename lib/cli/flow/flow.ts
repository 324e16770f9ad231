import { createInterface } from 'node:readline';
import { count, formatNumber } from '../../core/words';
import { Allowance } from '../../engine/allowance';
import { Runner, type Host } from '../../engine/runner';
import type { StepClock, StepContext } from '../../engine/step';
import { HeldError, StoppedError } from '../../engine/stop';
import { recheck, type Progress, type Work } from '../../engine/work';
import { explain } from '../errors';
import { withInterruption } from '../interruption';
import { Exit, type Outcome } from '../outcome';
import { withProgress } from '../progress';
import { CheckpointError, type CheckpointFile } from './checkpoint';
import { withHold } from './holds';

/** What is particular to one command that counts data, and may then change it. */
export interface Flow<Of extends Progress> {
  readonly work: Work<Of>;
  /** With the phases of an earlier run, if this one resumes it. */
  readonly start: Of;
  readonly clock: StepClock;
  /** What the user types to confirm. */
  readonly target: { readonly noun: string; readonly name: string };
  /** `yes` skips the question. */
  readonly yes?: boolean;
  readonly maximum: { readonly flag: string; readonly value?: number; readonly noun: string };
  readonly checkpoint?: { readonly file: CheckpointFile; readonly holds: string; save(progress: Of): void };
  /** The progress line of the last phase. */
  meter(progress: Of): { readonly label: string; readonly done: number; readonly total?: number };
  /** Looks at the count before the first change. It may throw a `RefusedError`. */
  review(progress: Of): Review;
  /** Runs once the changes are allowed. */
  prepare?(allowance: Allowance, context: StepContext): Promise<void>;
  /** False while there is nothing to show or to resume. */
  hasResult(progress: Of): boolean;
  outcome(progress: Of, ending: { readonly complete: boolean; readonly hasAsked: boolean }): Outcome;
}

export interface Review {
  /** The changes that the count calls for, with those that an earlier run made or may have made. */
  readonly total: number;
  readonly earlier: number;
  /** Absent if nothing is left to change. */
  readonly question?: string;
}

/** The run is over, and a new one has to count again. */
export class RefusedError extends Error {}

class DeclinedError extends RefusedError {}

/** Count, check the maximum, confirm, change, and check the result. After an error, it says how to resume. */
export function runFlow<Of extends Progress>(flow: Flow<Of>): Promise<Outcome> {
  const { checkpoint } = flow;
  return withInterruption(flow.clock, async (context) => {
    let hasAsked = false;
    let allowance: Allowance | undefined;
    let show: ((done: number) => void) | undefined;
    const host: Host<Of> = {
      stepMs: 10_000,
      saveMs: 250,
      save: () => {
        show?.(flow.meter(runner.progress).done);
        checkpoint?.save(runner.progress);
      },
      mayChange: () => undefined,
      limits: () => ({ allowance }),
    };
    const runner = new Runner(flow.work, flow.start, host, context);

    try {
      await runner.runPhases(async (phase, progress, run) => {
        if (phase.makesChanges) {
          const { total, earlier, question } = flow.review(runner.progress);
          const limit = limitOf(flow, total);
          const asks = !flow.yes && question !== undefined;
          // A count can take hours. With no question, the runner's own check comes next.
          const { hold } = asks ? await recheck(flow.work, context) : {};
          if (hold) throw new HeldError(hold);
          hasAsked = asks;
          if (hasAsked && !(await confirm(String(question), flow.target.name, context.signal)))
            throw new DeclinedError();
          allowance = new Allowance(limit.most - earlier, limit.refusal);
          await flow.prepare?.(allowance, context);
        }
        const { label, total, done } = flow.meter(progress);
        await withProgress(label, total, (setDone) => {
          (show = setDone)(done);
          return run();
        });
      });
      checkpoint?.file.remove();
      return withHold(
        flow.outcome(runner.progress, { complete: true, hasAsked }),
        flow.target.name,
        flow.start.inspection.hold,
      );
    } catch (error) {
      const isOver = error instanceof RefusedError || (error instanceof StoppedError && error.reason !== 'interrupted');
      if (isOver || !flow.hasResult(runner.progress)) checkpoint?.file.remove();
      if (!flow.hasResult(runner.progress)) throw error;
      const outcome = flow.outcome(runner.progress, { complete: false, hasAsked });
      const removal = isOver && flow.start.phases.length > 0 ? " The earlier run's checkpoint was removed." : '';
      if (error instanceof DeclinedError) {
        const text = `That is not the ${flow.target.noun}'s name, so this run changed nothing.${removal}`;
        return { exit: Exit.FINDINGS, json: outcome.json, text };
      }
      const canGoOn = !isOver && !(error instanceof CheckpointError) && (checkpoint?.file.exists ?? allowance);
      const json = error instanceof HeldError ? { ...outcome.json, hold: error.hold } : outcome.json;
      return { ...outcome, json, error: explain(error) + (canGoOn ? howToGoOn(checkpoint) : removal) };
    }
  });
}

/** More data can become old after the count. Nothing is changed beyond the maximum, or beyond what was confirmed. */
function limitOf(
  { maximum: { flag, value = Infinity, noun }, yes }: Pick<Flow<Progress>, 'maximum' | 'yes'>,
  total: number,
): { most: number; refusal: Error } {
  if (total > value) {
    throw new RefusedError(
      `The count found ${count(total, noun)} to change, but ${flag} is ${formatNumber(value)}, so this run changed ` +
        `nothing. Check the limit, or raise ${flag}.`,
    );
  }
  const most = yes ? value : total;
  const bound = yes ? `the ${flag} of ${formatNumber(most)}` : `the ${formatNumber(most)} that you confirmed`;
  const message = `There are more ${noun}s to change than were counted, so the run stopped within ${bound}.`;
  return { most, refusal: new RefusedError(`${message} Run it again for a new count.`) };
}

/** Shows `question`, and tells whether the user then types `name`. */
async function confirm(question: string, name: string, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) throw new StoppedError('interrupted');
  process.stderr.write(question);
  const lines = createInterface({ input: process.stdin, signal });
  try {
    const answer = await lines[Symbol.asyncIterator]().next();
    if (answer.done) process.stderr.write('\n');
    if (signal.aborted) throw new StoppedError('interrupted');
    return !answer.done && answer.value.trim() === name;
  } finally {
    lines.close();
  }
}

function howToGoOn(checkpoint: Pick<NonNullable<Flow<Progress>['checkpoint']>, 'file' | 'holds'> | undefined): string {
  if (!checkpoint) return ' Run the same command again to go on.';
  const { file, holds } = checkpoint;
  return ` Run the same command to resume from ${file.path}. That file holds ${holds}, so delete it if you don't.`;
}
