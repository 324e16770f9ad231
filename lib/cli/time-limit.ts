import { SYSTEM_CLOCK } from '../engine/step';

const TIME_LIMIT_MS = 20_000;

/** For a check that calls a service to which the network may have no route. `signal` tells it to make no more calls. */
export async function withTimeLimit<Result>(
  service: string,
  check: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const finished = new AbortController();
  const timeout = async (): Promise<never> => {
    await SYSTEM_CLOCK.sleep(TIME_LIMIT_MS, finished.signal);
    throw new Error(`${service} took too long to answer.`);
  };
  try {
    return await Promise.race([check(finished.signal), timeout()]);
  } finally {
    finished.abort();
  }
}
