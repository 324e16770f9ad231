import { resultOf } from '../../lib/core/report';
import { Runner } from '../../lib/engine/runner';
import type { Work } from '../../lib/engine/work';
import type { StepClock } from '../../lib/engine/step';

/** A state as a host gets it back from storage. It is frozen, because a step must not change it. */
export const stored = <State>(state: State): State =>
  JSON.parse(JSON.stringify(state), (_, value) => Object.freeze(value));

/** The last state of one step. If the step throws, the error has it as `state`. */
export async function lastOf<State>(states: AsyncIterable<State>, start: State, onState?: (state: State) => unknown) {
  let last = start;
  try {
    for await (last of states) onState?.(last);
  } catch (error) {
    throw Object.assign(error as Error, { state: last });
  }
  return last;
}

export interface RunOptions {
  readonly stepMs?: number;
  readonly quotaShare?: number;
  /** Ends the run before a phase of this name starts its first step. */
  readonly stopAt?: string;
  /** Runs each step twice from the same state, as after a crash. */
  readonly repeatsSteps?: boolean;
  /** Returning true ends the run early. */
  readonly afterStep?: (part: any, phase: string) => unknown;
}

const END = new Error('The test ended the run.');

/** Runs one job with every state passing through JSON. It reads the settings only once. */
export async function runWork(
  work: Work<any>,
  job: object,
  clock: StepClock,
  options: RunOptions = {},
  inspected = {},
) {
  const { stepMs = 60_000, stopAt, repeatsSteps, afterStep, quotaShare } = options;
  const inspection = stored({ ...(await work.inspect({ clock })), ...inspected });
  let steps = 0;
  const watched: Work<any> = {
    ...work,
    inspect: async () => inspection,
    recheck: undefined,
    summarize: work.summarize,
    nextPhase: (progress) => {
      if (progress.phases.length > 3) throw new Error('The phases do not end.');
      return work.nextPhase(progress);
    },
    async *step(part, progress, context) {
      const { name } = progress.phases.at(-1);
      if (name === stopAt) throw END;
      if (++steps > 2_000) throw new Error('The steps make no progress.');
      const step = () =>
        lastOf(work.step(stored(part), progress, { ...context, deadline: clock.now() + stepMs }), part);
      if (repeatsSteps) await step();
      const next = stored(await step());
      yield next;
      if ((await afterStep?.(next, name)) === true) throw END;
    },
  };
  const host = { stepMs, save: () => {}, mayChange: () => undefined, limits: () => ({ quotaShare }) };
  const runner = new Runner<any>(watched, { job, inspection, phases: [] }, host, { clock, deadline: Infinity });
  await runner.runPhases().catch((error) => error === END || Promise.reject(error));
  const summary = work.summarize(runner.progress);
  const messages = summary.findings.map(({ text, fix }) => ({ text, fix }));
  if (/undefined|NaN|\[object/.test(JSON.stringify(messages))) throw new Error(`A gap in ${JSON.stringify(messages)}`);
  const findings = summary.findings.map(({ rule, level, details }) => ({ rule, level, details }));
  const [rules, result] = [findings.map(({ rule }) => rule), resultOf(summary.findings)];
  return { ...summary, findings, messages, rules, result, progress: runner.progress, steps };
}
