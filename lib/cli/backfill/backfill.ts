import { sum } from '../../core/lists';
import type { Ttl } from '../../core/ttl';
import { wholeSecond } from '../../engine/work';
import type { FindingList } from '../../operations/retention/journal';
import type { PhaseName, TableProgress } from '../../operations/retention/table/phases';
import { totalsOf } from '../../operations/retention/table/summary';
import { totalOf } from '../../operations/retention/table/tally';
import { tableRetention } from '../../operations/retention/table/work';
import { refuseListOnResume, withFindingList } from '../flow/finding-list';
import { runFlow } from '../flow/flow';
import { refuseIfHeld } from '../flow/holds';
import { withCheckpoint } from '../flow/lock';
import { checkChangeOptions, DEFAULT_RATE } from '../flow/options';
import type { Outcome } from '../outcome';
import { findWaitingLimit } from '../waiting-limit';
import { defaultCheckpointPath, restore, save, type BackfillCheckpoint } from './backfill-checkpoint';
import { openTable, type OpenTable, type TableOptions } from './open-table';
import { backfillOutcome, reviewOf } from './report';
import { checkCount, checkGlobalTable } from './write-guards';

export interface BackfillOptions extends TableOptions {
  readonly ttl: Ttl;
  readonly write?: boolean;
  readonly yes?: boolean;
  readonly maxWrite?: number;
  readonly writersSetExpiry?: boolean;
  readonly rate?: number;
  readonly checkpoint?: string;
  readonly list?: string;
}

/** With the writes of each, they fit in the 50 connections of an SDK client. */
export const SEGMENTS = 8;

const LABELS: Readonly<Record<PhaseName, string>> = {
  count: 'Counting items',
  repair: 'Reading and repairing items',
  verify: 'Counting items again',
};

/** Counts a table's items by what TTL will do with them, and if asked repairs those that will not expire in time. */
export async function backfill(nameOrArn: string, options: BackfillOptions): Promise<Outcome> {
  checkOptions(options);
  const opened = await openTable(nameOrArn, options);
  if (options.write) {
    refuseIfHeld(opened.table.name, opened.inspection.hold);
    checkGlobalTable(opened.table);
    await opened.aws.announceDeletion(opened.table.arn);
  }

  const path = options.checkpoint ?? (options.write ? defaultCheckpointPath(opened.table) : undefined);
  const run = (checkpoint?: BackfillCheckpoint): Promise<Outcome> =>
    withFindingList(options, path, (list) => runBackfill(opened, options, list, checkpoint));
  return path === undefined ? run() : withCheckpoint(path, 'backfill', run);
}

function checkOptions(options: BackfillOptions): void {
  const { write, where, allItems, from } = options;
  if (where && allItems) throw new Error('--where selects some items, and --all-items all. Leave out one of them.');
  if (write && !where && !allItems) {
    throw new Error(
      '--write needs to know which items expire, because others may be meant to stay. Add --where "pk=SESSION#*", ' +
        'with your own attribute and value. If no item should stay, add --all-items.',
    );
  }
  checkChangeOptions('--write', write === true, {
    '--yes': options.yes,
    '--max-write': options.maxWrite,
    '--writers-set-expiry': options.writersSetExpiry,
    '--allow-global-table': options.allowGlobalTable,
  });
  if (from?.trim() === '') {
    throw new Error('--from is empty. Name the attribute that says when an item was written, such as updated_at.');
  }
}

async function runBackfill(
  opened: OpenTable,
  options: BackfillOptions,
  findingList?: FindingList,
  file?: BackfillCheckpoint,
): Promise<Outcome> {
  const { aws, target, inspection, table } = opened;
  const { write, yes, rate = DEFAULT_RATE } = options;
  const limitSeconds = options.ttl.toSeconds();
  const limits = { limitSeconds, enforcedSeconds: write ? limitSeconds : undefined };
  const clock = aws.bestClock;
  const job = { startedAt: wholeSecond(clock.now()), ...limits, scans: true, rate, workers: SEGMENTS };
  const fresh = { progress: { job, inspection, phases: [] }, isResumed: false };
  const checksWriters = options.from !== undefined && !options.writersSetExpiry;
  const restored = file && restore(file, table, fresh.progress, !yes || checksWriters);
  refuseListOnResume(findingList, restored?.isResumed);
  const waiting = write ? await findWaitingLimit(aws, 'table', table.name, table.arn) : undefined;
  const run = {
    ...fresh,
    ...restored,
    waitingNote: waiting?.note && `${waiting.note} This backfill does not wait for it.`,
  };

  return runFlow<TableProgress>({
    work: tableRetention(aws.dynamoDb, target, { findingList }),
    start: run.progress,
    clock,
    target: { noun: 'table', name: table.name },
    yes,
    maximum: { flag: '--max-write', value: options.maxWrite, noun: 'item' },
    checkpoint: file && { file, holds: 'keys of items', save: (progress) => save(file, table, { ...run, progress }) },
    meter: ({ phases }) => ({
      label: LABELS[phases.at(-1)?.name as PhaseName],
      done: sum(phases.at(-1)?.parts ?? [], ({ scanned }) => scanned),
    }),
    review: (progress) => {
      checkCount(table, totalsOf(progress).found, options.writersSetExpiry);
      return reviewOf(table, { ...run, progress });
    },
    hasResult: (progress) => {
      const { found, writes, unsettled } = totalsOf(progress);
      return totalOf(found) + writes.repaired + unsettled > 0;
    },
    outcome: (progress, { complete }) => backfillOutcome(table, { ...run, progress }, complete),
  });
}
