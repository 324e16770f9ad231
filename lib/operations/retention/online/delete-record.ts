import { classifyError, type SafeError } from '../../../engine/errors';
import type { Pipeline } from '../../../engine/pipeline';
import { RateLimiter } from '../../../engine/rate-limiter';
import type { StepContext } from '../../../engine/step';
import type { Problem } from '../../../stores/online/failed-records';
import type { OnlineRecords, ReadResult } from '../../../stores/online/online-records';
import type { JournalEntry } from '../journal';

const MAX_ATTEMPTS = 4;
/** How often one record may get a server error, while others get none, before it counts as failed. */
const MAX_SERVER_ERRORS = 7;
/** A read may still return a record for a moment after its deletion. */
export const STALE_READ_WAITS_MS = [100, 400, 1_500, 3_000];
const STILL_THERE: Problem = {
  errorName: 'StillPresent',
  message: 'AWS accepted the deletion, but still returns the record.',
};

/** `accepted` and `refused` are the results for a soft-deleted identifier. */
export type DeleteResult = 'deleted' | 'spared' | 'accepted' | 'refused' | Problem;

/** Deletes single records without ever deleting a write at or after the cutoff. It throws for an outage. */
export class RecordDeleter {
  /** The records with a deletion that got no clear answer, and that have no result yet. */
  public readonly unanswered = new Set<string>();
  private readonly reads: RateLimiter;

  public constructor(
    private readonly records: OnlineRecords,
    private readonly cutoff: number,
    private readonly pipeline: Pipeline,
    readRate: number,
  ) {
    this.reads = new RateLimiter(readRate, pipeline.context);
  }

  /** `other` is another record to delete. A call about it tells a fault of one record from an outage. */
  public async delete(record: JournalEntry, other: JournalEntry | undefined): Promise<DeleteResult> {
    const { context, limiter } = this.pipeline;
    let ownError: SafeError | undefined;
    const beforeRetry = async (attempts: number, error?: SafeError): Promise<void> => {
      await context.beforeRetry?.(attempts, error);
      limiter.charge(1);
      // HTTP 503, throttling and a call with no response are always about the service or the network.
      if (error?.call?.status !== 500 || attempts % MAX_SERVER_ERRORS !== 0) return;
      if (other && (await this.isAnswered(other))) throw (ownError = error);
    };
    const onUnanswered = (): unknown => record[1] !== null && this.unanswered.add(record[0]);
    const result = await this.deleteIfOld(record, { ...context, beforeRetry, onUnanswered }).catch((error: Error) => {
      if (error === ownError) return problemOf(error);
      throw error;
    });
    this.unanswered.delete(record[0]);
    return result;
  }

  /** Reads deleted records back, and gives the true result for each that isn't gone. */
  public async verify(ids: readonly string[]): Promise<Map<string, DeleteResult>> {
    const { context } = this.pipeline;
    const results = new Map<string, DeleteResult>();
    const waits = [...STALE_READ_WAITS_MS];
    for (let pending = ids; ;) {
      const found = await this.read(pending, context);
      for (const id of pending) results.delete(id);
      for (const [id, read] of found) {
        if ('errorName' in read) results.set(id, read);
        else results.set(id, read.eventTime < this.cutoff ? STILL_THERE : 'spared');
      }
      pending = pending.filter((id) => results.get(id) === STILL_THERE);
      const waitMs = waits.shift();
      if (pending.length === 0 || waitMs === undefined) return results;
      // Not cut short by the signal, which would turn a stale read into a failure.
      await context.clock.sleep(waitMs);
      // The records may be those of a new group with the same name.
      await context.checkAgain?.();
    }
  }

  /**
   * Deletes with a time just after the record's own, which AWS refuses if a newer write has arrived.
   *
   * That refusal has no error code of its own, so the record is read again to learn what happened.
   */
  private async deleteIfOld([id, scannedTime]: JournalEntry, context: StepContext): Promise<DeleteResult> {
    if (scannedTime === null) return this.deleteSoftDeleted(id, context);
    let eventTime = scannedTime;
    let isWholeSecond = false;
    for (let attempt = 1; ; attempt++) {
      // The first time stays before the cutoff, because AWS may also delete a record of exactly the time that it is given.
      const time = isWholeSecond ? nextWholeSecond(eventTime) : Math.min(Math.floor(eventTime) + 1, this.cutoff - 1);
      const refusal = await this.send(id, time, context);
      if (!refusal) return 'deleted';
      if (!mayMeanNewerWrite(refusal)) return refusal;

      const current = (await this.read([id], context)).get(id);
      if (!current) return 'deleted';
      if ('errorName' in current) return current;
      if (current.eventTime >= this.cutoff) return 'spared';
      const isUnchanged = current.eventTime === eventTime;
      if (attempt === MAX_ATTEMPTS || (isUnchanged && isWholeSecond)) return refusal;
      // AWS doesn't say how finely it compares times. The next whole second is never after the cutoff.
      isWholeSecond ||= isUnchanged;
      ({ eventTime } = current);
      this.pipeline.limiter.charge(1);
    }
  }

  /** The time of the soft delete can't be read. AWS compares it with ours, which is the last whole second that is old. */
  private async deleteSoftDeleted(id: string, context: StepContext): Promise<DeleteResult> {
    const refusal = await this.send(id, this.cutoff - 1_000, context);
    if (!refusal) return 'accepted';
    return mayMeanNewerWrite(refusal) ? 'refused' : refusal;
  }

  private async read(ids: readonly string[], context: StepContext): Promise<Map<string, ReadResult>> {
    await this.reads.take();
    return this.records.read(ids, context);
  }

  /** Returns AWS's reason if it refuses this deletion. */
  private async send(id: string, time: number, context: StepContext): Promise<Problem | undefined> {
    await context.checkAgain?.();
    try {
      await this.records.hardDelete(id, time, context);
      return undefined;
    } catch (error) {
      if (classifyError(error) === 'rejected') return problemOf(error as Error);
      throw error;
    }
  }

  private isAnswered(record: JournalEntry): Promise<boolean> {
    this.pipeline.limiter.charge(1);
    return this.deleteIfOld(record, { ...this.pipeline.context, maxAttempts: 1 }).then(
      () => true,
      () => false,
    );
  }
}

export function nextWholeSecond(time: number): number {
  return (Math.floor(time / 1_000) + 1) * 1_000;
}

/** A problem stands beside its identifier, so it can have AWS's own message. */
function problemOf({ name, cause }: Error): Problem {
  return { errorName: name, message: (cause as Error).message };
}

function mayMeanNewerWrite({ errorName }: Problem): boolean {
  return /^(Validation|ResourceNotFound)/.test(errorName);
}
