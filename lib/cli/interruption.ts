import { anySignal, type StepClock, type StepContext } from '../engine/step';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long the calls in progress may take after an interruption. */
const LAST_CALLS_MS = 3_000;

/** While `work` runs, Ctrl-C and the like abort its signal and don't end the process, so it can say where it stopped. */
export async function withInterruption<Result>(
  clock: StepClock,
  work: (context: StepContext & { readonly signal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  const [interruption, abandon, finished] = [new AbortController(), new AbortController(), new AbortController()];
  const interrupt = (): void => {
    interruption.abort();
    void clock.sleep(LAST_CALLS_MS, finished.signal).then(() => abandon.abort());
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  try {
    return await work({ clock, deadline: Infinity, signal: anySignal(interruption.signal), abandon: abandon.signal });
  } finally {
    finished.abort();
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
  }
}
