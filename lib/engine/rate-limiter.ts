import type { StepContext } from './step';

/** A timer can't be set for each record at thousands of records a second, so shorter waits add up first. */
const SHORTEST_WAIT_MS = 10;
/** How much unused time may be made up for later. Without it, late timers would keep the work below its rate. */
const CATCH_UP_MS = 100;

/** Spreads work evenly over time. All callers of one limiter share its rate. */
export class RateLimiter {
  private nextFreeAt: number;

  /** `notBefore` is the `freeAt` of the previous step's limiter, so that short steps can't exceed the rate. */
  public constructor(
    private readonly unitsPerSecond: number,
    private readonly context: Pick<StepContext, 'clock' | 'signal'>,
    notBefore = 0,
  ) {
    this.nextFreeAt = Math.max(notBefore, context.clock.now());
  }

  /** The time at which all the work so far is paid for. */
  public get freeAt(): number {
    return this.nextFreeAt;
  }

  /** Waits until the earlier work is paid for, and books `units` more. */
  public async take(units = 1): Promise<void> {
    const { clock, signal } = this.context;
    const waitMs = this.nextFreeAt - clock.now();
    this.charge(units);
    if (waitMs >= SHORTEST_WAIT_MS) await clock.sleep(waitMs, signal);
  }

  /** Books work whose cost is known only afterwards, such as consumed capacity. */
  public charge(units: number): void {
    const from = Math.max(this.nextFreeAt, this.context.clock.now() - CATCH_UP_MS);
    this.nextFreeAt = from + (1_000 * units) / this.unitsPerSecond;
  }
}
