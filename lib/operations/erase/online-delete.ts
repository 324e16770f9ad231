import { isIntegralText } from '../../core/record-rules';
import { DAY_MS } from '../../core/time';
import { classifyError } from '../../engine/errors';
import type { Pipeline } from '../../engine/pipeline';
import type { OnlineRecords, RecordTimes } from '../../stores/online/online-records';
import { nextWholeSecond, STALE_READ_WAITS_MS } from '../retention/online/delete-record';
import type { SubjectFeature } from './group-subjects';
import type { Hit, Settle } from './job';
import { isPlainNumber } from './numbers';
import type { People, Person } from './people';

const CONCURRENT_DELETIONS = 16;
const LAST_SECOND = Date.parse('9999-12-31T23:59:59Z');
/** A soft deletion's time can't be read. AWS may remember ours and refuse older writes, so it rises in steps. */
const AHEAD_MS = [0, DAY_MS, 366 * DAY_MS, 100 * 366 * DAY_MS, Infinity];

/** Tells whose a record is, and hard-deletes it with no marker in the offline store. */
export class RecordEraser {
  /** Whether no feature but the record identifier names a person. */
  public readonly isByIdOnly: boolean;

  public constructor(
    public readonly records: OnlineRecords,
    private readonly features: readonly SubjectFeature[],
    private readonly people: People,
    private readonly pipeline: Pipeline,
  ) {
    this.isByIdOnly = features.every(({ isRecordIdentifier }) => isRecordIdentifier);
  }

  /** Those whose identifier is this record identifier. */
  public withId(id: string): readonly Person[] {
    return this.inRecord(id, {});
  }

  public inRecord(id: string, { values = [] }: Partial<RecordTimes>): readonly Person[] {
    const row = this.features.map(({ isRecordIdentifier, isNumeric }, column) => {
      const text = isRecordIdentifier ? id : values[column];
      // A writer can send an Integral as 007. The offline store has that as 7, so it is the same person here.
      return isNumeric && text !== undefined && isIntegralText(text) ? String(BigInt(text)) : text;
    });
    return this.people.inRow(row);
  }

  /** AWS may refuse a whole batch for an identifier that an Integral feature can't have. */
  public mayExist(id: string): boolean {
    const isNumeric = this.features.some((feature) => feature.isRecordIdentifier && feature.isNumeric);
    return !isNumeric || (isPlainNumber(id) && isIntegralText(id));
  }

  /** Reads, deletes and reads again, until a read shows none of the people. */
  public async erase(hits: readonly Hit[], settle: Settle): Promise<void> {
    const { context } = this.pipeline;
    const refusals = new Map<Hit, string | undefined>();
    const waits = [0, ...STALE_READ_WAITS_MS];
    for (let [pending, round] = [hits, 0]; pending.length > 0; round++) {
      const results = await this.records.read(
        pending.map(({ at }) => at),
        context,
      );
      const again: Hit[] = [];
      await this.pipeline.forEach(pending, CONCURRENT_DELETIONS, async (hit) => {
        const record = results.get(hit.at);
        if (record && 'errorName' in record) return settle(hit, { reason: record.errorName });
        if (!record) return settle(hit, round === 0 ? await this.deleteUnseen(hit) : undefined);
        if (this.inRecord(hit.at, record).length === 0) return settle(hit);
        if (round === waits.length) return settle(hit, { reason: refusals.get(hit) ?? 'AWS still returns it' });
        refusals.set(hit, await this.send(hit.at, this.timeFor(hit.at, record, refusals.get(hit) !== undefined)));
        again.push(hit);
      });
      pending = again;
      if (pending.length > 0) await context.clock.sleep(Number(waits[round]));
    }
  }

  /** A record that another feature makes the person's may get a write for someone else, which must stay. */
  private timeFor(id: string, { eventTime }: RecordTimes, wasRefused: boolean): number {
    const afterRecord = Math.min(nextWholeSecond(eventTime), LAST_SECOND + 999);
    if (this.withId(id).length > 0) return Math.max(afterRecord, this.pipeline.context.clock.now());
    // AWS doesn't say how finely it compares times.
    return wasRefused ? afterRecord : Math.floor(eventTime) + 1;
  }

  /** An expired record has a time in the past. AWS may refuse the call if there is none, so that is no failure. */
  private async deleteUnseen({ at, isHidden }: Hit): Promise<{ reason: string } | undefined> {
    if (this.withId(at).length === 0) return undefined;
    let reason: string | undefined;
    for (const aheadMs of isHidden ? AHEAD_MS : [0]) {
      reason = await this.send(at, Math.min(nextWholeSecond(this.pipeline.context.clock.now()) + aheadMs, LAST_SECOND));
      if (reason === undefined) break;
    }
    return isHidden && reason !== undefined ? { reason } : undefined;
  }

  /** Gives the name of the error, if AWS refuses this one deletion. */
  private async send(id: string, time: number): Promise<string | undefined> {
    await this.pipeline.context.checkAgain?.();
    return this.records.hardDelete(id, time, this.pipeline.context).then(
      () => undefined,
      (error: Error) => (classifyError(error) === 'rejected' ? error.name : Promise.reject(error)),
    );
  }
}
