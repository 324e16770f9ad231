import { UpdateItemCommand, type DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { mapConcurrently } from '../../../engine/concurrency';
import { RateLimiter } from '../../../engine/rate-limiter';
import { withRetries } from '../../../engine/retries';
import { mustStop, type StepContext } from '../../../engine/step';
import type { UsableTable } from '../../../stores/table/inspect';
import type { Item } from '../../../stores/table/item-attributes';
import { fingerprintOf, updateInput } from '../../../stores/table/requests';
import { isDue } from '../job';
import { JournalShare, type Journal, type Journals } from '../journal';
import { SegmentCount } from './count';
import { judgeItem, type ItemRules } from './item-rules';
import { CALLS_PER_SEGMENT, keyedPage, scanPage, type ItemPage } from './pages';
import {
  addWrites,
  fittingPageSize,
  NO_WRITES,
  ratesOf,
  type Segment,
  type TableProgress,
  type Writes,
} from './phases';
import { itemRulesOf, writeBarrierOf } from './write-rules';

/** The errors that concern one item. A ValidationException means, for example, that the item would pass 400 KB. */
const OUTCOME_BY_ERROR: Readonly<Partial<Record<string, keyof Writes>>> = {
  ConditionalCheckFailedException: 'changed',
  TransactionConflictException: 'changed',
  ValidationException: 'rejected',
  ItemCollectionSizeLimitExceededException: 'rejected',
};

/** One step of one segment, in the last phase of `progress`. */
export class SegmentStep {
  private segment: Segment;
  private readonly client: DynamoDBClient;
  private readonly unanswered = new WeakSet<object>();
  /** It counts seconds, so that reads and writes share it although their rates differ. */
  private readonly limiter: RateLimiter;
  private readonly table: UsableTable;
  private readonly rules: ItemRules;
  private readonly phase: string | undefined;
  /** This segment's share of the capacity units a second. */
  private readonly readRate: number;
  private readonly writeRate: number;
  private readonly count: SegmentCount;
  /** Where the keys come from, unless this phase scans. */
  private readonly keys?: JournalShare;

  public constructor(
    client: DynamoDBClient,
    /** As the table was inspected. Its name alone would mean a table of the caller's own account. */
    private readonly nameOrArn: string,
    start: Segment,
    private readonly progress: TableProgress,
    private readonly context: StepContext,
    journals: Journals = {},
  ) {
    this.client = withRetries(client, { ...context, onUnanswered: (command) => this.unanswered.add(command) });
    const phase = progress.phases.at(-1);
    this.phase = phase?.name;
    this.table = progress.inspection.table as UsableTable;
    this.rules = itemRulesOf(this.table, progress.job);
    const { read, write } = ratesOf(this.table, progress.job);
    const shares = Number(phase?.parts.length);
    this.readRate = read / shares;
    this.writeRate = write / shares;
    this.limiter = new RateLimiter(1, context, start.notBefore);
    this.segment = { ...start, savesFirst: undefined };
    const isCount = this.phase === 'count';
    this.count = new SegmentCount(this.table, progress.job, isCount ? journals : {});
    if (isCount ? progress.job.due : start.journaled) {
      this.keys = new JournalShare(
        (isCount ? journals.dueList : journals.journal) as Journal,
        start.index,
        start.total,
      );
    }
  }

  public async *run(): AsyncGenerator<Segment> {
    try {
      while (!this.segment.isDone && (await this.waitForCapacity(0)) && (yield* this.nextPage())) {
        if (this.count.isFull) this.segment = await this.count.write(this.segment);
        if (this.count.isWritten) yield this.state();
      }
    } finally {
      // A state is handed out only when the journals have every key that it has counted.
      this.segment = await this.count.write(this.segment);
      yield this.state();
    }
  }

  private state(): Segment {
    const notBefore = this.limiter.freeAt;
    const waitMs = this.segment.isDone ? 0 : Math.max(0, Math.ceil(notBefore - this.context.clock.now()));
    return { ...this.segment, notBefore, waitMs };
  }

  /** False if the step has to end before the next call may be made. */
  private async waitForCapacity(seconds: number, context = this.context): Promise<boolean> {
    if (mustStop(context) || this.limiter.freeAt >= context.deadline) return false;
    await this.limiter.take(seconds);
    return !mustStop(context);
  }

  /** False if the step had to end in the middle of the page. */
  private async *nextPage(): AsyncGenerator<Segment, boolean> {
    const { pageSize, unsettled } = this.segment;
    const page = await this.readPage();
    const { items, units } = page;
    const fitting = fittingPageSize(page, this.readRate);
    try {
      if (unsettled) this.settle(items);
      let handled = items.length;
      if (this.phase === 'repair') handled = yield* this.repair(items);
      else this.segment = this.count.add(this.segment, items, this.context.clock.now());
      this.segment = {
        ...this.segment,
        ...page.placeAfter(handled),
        scanned: this.segment.scanned + handled,
        pageSize: (!page.isShort && fitting) || pageSize,
      };
      if (this.segment.isDone && this.segment.unsettled) {
        const writes = addWrites(this.segment.writes, { repaired: this.segment.unsettled.length });
        this.segment = { ...this.segment, writes, unsettled: undefined };
      }
      return handled === items.length;
    } finally {
      // Paid for after the writes. Otherwise a page of large items could use up every step before its first write.
      this.limiter.charge(units / this.readRate);
    }
  }

  private async readPage(): Promise<ItemPage> {
    const { client, table, nameOrArn, segment, keys } = this;
    const { job } = this.progress;
    // A stale read costs half, and can't cause a wrong write. But it could show a repaired item as it was before.
    const reader = {
      client,
      table,
      nameOrArn,
      isConsistent: this.phase === 'verify' || segment.unsettled !== undefined,
    };
    if (!keys) return scanPage(reader, segment);
    const { index, place, pageSize, journaled } = segment;
    const page =
      this.phase === 'count'
        ? keys.page(job.due?.chunks[index] ?? 0, place, pageSize, (time) => isDue(job, time))
        : keys.page(journaled?.chunks ?? 0, place, pageSize);
    return keyedPage(reader, await page);
  }

  /** An item that still needs its write did not get it. */
  private settle(items: readonly Item[]): void {
    const { unsettled: before = [] } = this.segment;
    const unwritten = new Set(items.filter(this.needsWrite).map(this.fingerprintOf));
    const rest = before.filter((fingerprint) => !unwritten.has(fingerprint));
    this.context.allowance?.giveBack(before.length - rest.length);
    this.segment = { ...this.segment, unsettled: rest.length > 0 ? rest : undefined };
  }

  /** Returns how many of the items, from the first on, have been dealt with. */
  private async *repair(items: readonly Item[]): AsyncGenerator<Segment, number> {
    const toWrite = items.filter(this.needsWrite);
    if (toWrite.length === 0) return items.length;
    // A repaired item looks like any other, so after a crash only this would show that it was written.
    const unsettled = [...(this.segment.unsettled ?? []), ...toWrite.map(this.fingerprintOf)];
    yield { ...this.state(), unsettled, savesFirst: true };

    const errors: unknown[] = [];
    const writes = { ...NO_WRITES };
    let handled = items.length;
    // A read can take a whole step. With no write after it, every step would read the same page.
    const contextOf = (item: Item): StepContext =>
      item === toWrite[0] ? { ...this.context, deadline: Infinity } : this.context;
    const mayWrite = async (item: Item): Promise<boolean> =>
      (await this.waitForCapacity(1 / this.writeRate, contextOf(item))) && !errors.length;
    async function* paced(): AsyncGenerator<Item> {
      for (const item of toWrite) {
        if (!(await mayWrite(item))) return void (handled = items.indexOf(item));
        yield item;
      }
    }
    await mapConcurrently(paced(), CALLS_PER_SEGMENT, (item) =>
      this.write(item).then(
        (outcome) => outcome && writes[outcome]++,
        (error) => errors.push(error),
      ),
    );
    // After an error the page is read again. The items that were not repaired are counted then.
    const counted = errors.length === 0 ? writes : { repaired: writes.repaired };
    this.segment = { ...this.segment, writes: addWrites(this.segment.writes, counted) };
    if (errors.length > 0) throw errors[0];
    return handled;
  }

  /** The item is judged again, because the wait for capacity may have been long. It may need no write by now. */
  private async write(item: Item): Promise<keyof Writes | undefined> {
    const { context } = this;
    await context.checkAgain?.();
    const expiry = this.newExpiryOf(item);
    if (expiry === undefined) return undefined;
    const command = new UpdateItemCommand(updateInput(this.table, item, expiry, this.nameOrArn));
    context.allowance?.take(1);
    try {
      const { ConsumedCapacity } = await this.client.send(command);
      // One unit was booked before the call.
      this.limiter.charge(((ConsumedCapacity?.CapacityUnits ?? 1) - 1) / this.writeRate);
      return 'repaired';
    } catch (error) {
      const outcome = OUTCOME_BY_ERROR[(error as Error).name];
      if (this.unanswered.has(command)) {
        // Its condition fails if an attempt that got no answer did write it.
        if (outcome === 'changed') return 'repaired';
        if (!outcome)
          this.segment = { ...this.segment, unsettled: [...(this.segment.unsettled ?? []), this.fingerprintOf(item)] };
      } else context.allowance?.giveBack(1);
      if (!outcome) throw error;
      return outcome;
    }
  }

  private readonly needsWrite = (item: Item): boolean => this.newExpiryOf(item) !== undefined;
  private readonly fingerprintOf = (item: Item): string => fingerprintOf(item, this.table);

  private newExpiryOf(item: Item): number | undefined {
    const { enforcedSeconds } = this.progress.job;
    if (enforcedSeconds === undefined || writeBarrierOf(this.table)) return undefined;
    return judgeItem(item, this.rules, enforcedSeconds, this.context.clock.now()).newExpiry;
  }
}
