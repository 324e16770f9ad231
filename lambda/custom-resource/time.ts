import { backoffMs } from '../../lib/operations/reconcile/waiting';

/** When each kind of work must stop, in epoch milliseconds, so that the response is always sent in time. */
export interface TimePlan {
  readonly waitUntil: number;
  readonly callUntil: number;
  readonly respondUntil: number;
}

const RESERVE_MS = 45_000;

export function planTime(remainingMs: number): TimePlan {
  const end = Date.now() + remainingMs;
  const reserve = Math.min(RESERVE_MS, remainingMs / 3);
  return { waitUntil: end - reserve, callUntil: end - reserve * 0.7, respondUntil: end - reserve * 0.05 };
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, Math.ceil(ms)));
}

/** The pauses between the attempts of one call. */
export class Backoff {
  private pauses = 0;
  private end?: number;

  /** It runs out at `deadline`, or `timeoutMs` after its first pause if that is sooner. */
  public constructor(
    private readonly deadline: number,
    private readonly timeoutMs: number = Infinity,
  ) {}

  /** Pauses, or throws `failure` if time has run out. */
  public async pauseOr(failure: Error): Promise<void> {
    this.end ??= Math.min(this.deadline, Date.now() + this.timeoutMs);
    const leftMs = this.end - Date.now();
    if (leftMs <= 0) throw failure;
    await sleep(Math.min(leftMs, backoffMs(this.pauses++)));
  }
}

/** Runs `work`, and gives up on it after `limitMs` even if it ignores the signal. */
export async function withTimeout<T>(limitMs: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new DOMException('No response came in time.', 'TimeoutError'));
      controller.abort();
    }, limitMs);
  });
  try {
    return await Promise.race([work(controller.signal), timeout]);
  } finally {
    clearTimeout(timer);
  }
}
