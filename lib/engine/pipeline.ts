import { mapConcurrently, mapStream } from './concurrency';
import { RateLimiter } from './rate-limiter';
import { anySignal, mustStop, type StepContext } from './step';
import type { Part } from './work';

export interface PacedState extends Part {
  /** The time at which the rate allows more work. */
  readonly freeAt: number;
}

/** The calls of one step: their rate, their concurrency and their end. */
export class Pipeline {
  /** Runs one step at `rate` records a second, which may be a fraction. No call is left running when it ends. */
  public static async *run<State extends PacedState>(
    start: State,
    rate: number,
    context: StepContext,
    work: (pipeline: Pipeline) => AsyncIterable<State>,
  ): AsyncGenerator<State> {
    if (!(rate > 0)) throw new RangeError(`The rate must be more than 0 records a second, but is ${rate}.`);
    if (start.isDone) return;
    const pipeline = new Pipeline(rate, context, start.freeAt);
    try {
      for await (const next of work(pipeline)) yield { ...next, freeAt: pipeline.limiter.freeAt };
    } finally {
      await pipeline.stop();
    }
  }

  /** The step's context, whose signal is also aborted when the step fails. */
  public readonly context: StepContext;
  public readonly limiter: RateLimiter;

  private readonly stopped = new AbortController();
  private readonly running = new Set<Promise<unknown>>();

  private constructor(rate: number, context: StepContext, freeAt: number) {
    this.context = { ...context, signal: anySignal(this.stopped.signal, context.signal) };
    this.limiter = new RateLimiter(rate, this.context, freeAt);
  }

  /** Waits until the rate allows `records` more. False if the step must stop first. */
  public async waitForTurn(records: number): Promise<boolean> {
    const { clock, deadline, signal } = this.context;
    if (mustStop(this.context)) return false;
    if (this.limiter.freeAt >= deadline) {
      // Returning at once would make the caller start one empty step after another.
      await clock.sleep(deadline - clock.now(), signal);
      return false;
    }
    await this.limiter.take(records);
    return !signal?.aborted;
  }

  /** Maps a stream in its order. One slow call doesn't hold up the next few. */
  public map<Item, Result>(
    items: AsyncIterable<Item>,
    concurrency: number,
    map: (item: Item) => Promise<Result>,
  ): AsyncIterable<Result> {
    return mapStream(items, concurrency, (item) => this.track(map(item)), 4 * concurrency);
  }

  /** After an error it starts no more, and `stop` waits for the others. */
  public async forEach<Item>(
    items: readonly Item[],
    concurrency: number,
    act: (item: Item) => Promise<void>,
  ): Promise<void> {
    await mapConcurrently(items, concurrency, (item) => this.track(act(item)));
  }

  /** Starts no more calls, and waits for those in progress. */
  public async stop(): Promise<void> {
    this.stopped.abort();
    while (this.running.size > 0) await Promise.allSettled(this.running);
  }

  private track<Result>(call: Promise<Result>): Promise<Result> {
    this.running.add(call);
    return call.finally(() => this.running.delete(call));
  }
}
