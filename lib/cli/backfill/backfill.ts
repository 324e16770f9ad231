import { resultOf } from '../../core/report';
import type { Ttl } from '../../core/ttl';
import type { TableProgress } from '../../operations/backfill/phases';
import { totalsOf } from '../../operations/backfill/summary';
import { totalOf } from '../../operations/backfill/tally';
import { explain } from '../errors';
import { Exit, type Outcome } from '../outcome';
import { confirm } from '../resumable/confirm';
import { withInterruption } from '../resumable/interruption';
import { withCheckpoint } from '../resumable/lock';
import { checkChangeOptions } from '../resumable/options';
import { toText } from '../terminal';
import { findWaitingLimit } from '../waiting-limit';
import { defaultCheckpointPath, restore, save, type BackfillCheckpoint, type BackfillRun } from './backfill-checkpoint';
import { openTable, type OpenTable, type TableOptions } from './open-table';
import { backfillJson, countOf, findingsOf, question, reportLines } from './report';
import { SegmentRunner, SEGMENTS, TableChangedError } from './segments';
import { checkCount, checkGlobalTable, limitWrites, WriteRefusedError, type GuardOptions } from './write-guards';

export interface BackfillOptions extends TableOptions, GuardOptions {
  readonly ttl: Ttl;
  readonly write?: boolean;
  readonly yes?: boolean;
  readonly rate?: number;
  readonly checkpoint?: string;
}

export const DEFAULT_RATE = 1_000;

/** Counts a table's items by what TTL will do with them, and if asked repairs those that will not expire in time. */
export async function backfill(nameOrArn: string, options: BackfillOptions): Promise<Outcome> {
  checkOptions(options);
  const opened = await openTable(nameOrArn, options.ttl.toSeconds(), options);
  if (options.write) {
    checkGlobalTable(opened.table);
    await opened.aws.announceDeletion(opened.table.arn);
  }

  const run = (checkpoint?: BackfillCheckpoint): Promise<Outcome> =>
    withInterruption((signal) => runBackfill(opened, options, checkpoint, signal));
  const path = options.checkpoint ?? (options.write ? defaultCheckpointPath(opened.table) : undefined);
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
  checkpoint: BackfillCheckpoint | undefined,
  signal: AbortSignal,
): Promise<Outcome> {
  const { aws, store, table } = opened;
  const fresh = newProgress(opened, options);
  const restored = checkpoint && restore(checkpoint, table, fresh);
  const waiting = options.write ? await findWaitingLimit(aws, 'table', table.name, table.arn) : undefined;
  const waitingNote = waiting?.note && `${waiting.note} This backfill does not wait for it.`;
  const start: BackfillRun = { progress: fresh, isResumed: false, ...restored, waitingNote };
  const runner = new SegmentRunner(
    store,
    start.progress,
    (progress) => checkpoint && save(checkpoint, table, { ...start, progress }),
  );
  const outcome = (complete: boolean, run = { ...start, progress: runner.progress }): Outcome => ({
    exit: resultOf(findingsOf(run.progress)) === 'pass' ? Exit.FINE : Exit.FINDINGS,
    json: { complete, ...backfillJson(table, run) },
    text: toText(reportLines(table, run)),
  });
  if (options.maxWrite !== undefined) {
    limitWrites(aws.dynamoDb, options.maxWrite, totalsOf(start.progress).writes.repaired);
  }

  try {
    for (let phase = runner.openPhase(); phase; phase = runner.openPhase()) {
      if (phase === 'repair') {
        const { progress } = runner;
        checkCount(table, totalsOf(progress).found, options);
        if (!options.yes && !(await confirm(question(table, { ...start, progress }), table.name, signal))) {
          checkpoint?.remove();
          return { ...outcome(false), text: "That is not the table's name, so this run changed nothing." };
        }
      }
      await runner.run(phase, signal);
    }
    checkpoint?.remove();
    return outcome(true);
  } catch (error) {
    if (totalOf(totalsOf(runner.progress).found) === 0) {
      checkpoint?.remove();
      throw error;
    }
    const canResume = checkpoint?.exists && !(error instanceof TableChangedError || error instanceof WriteRefusedError);
    if (!canResume) checkpoint?.remove();
    // A repair that was refused before it began is not an unfinished one.
    const run = { ...start, progress: runner.progress };
    const wasRefused = error instanceof WriteRefusedError && totalsOf(run.progress).writes.repaired === 0;
    return {
      ...outcome(false, wasRefused ? countOf(run) : run),
      error:
        (error instanceof WriteRefusedError ? error.message : explain(error)) +
        (canResume ? howToResume(checkpoint) : ''),
    };
  }
}

function newProgress({ inspection }: OpenTable, { ttl, write, rate = DEFAULT_RATE }: BackfillOptions): TableProgress {
  const limitSeconds = ttl.toSeconds();
  const job = {
    startedAt: Math.floor(Date.now() / 1_000) * 1_000,
    limitSeconds,
    enforcedSeconds: write ? limitSeconds : undefined,
    mayRepair: false,
    scans: true,
    rate,
    workers: SEGMENTS,
  };
  return { job, inspection, phases: [] };
}

function howToResume({ path }: BackfillCheckpoint): string {
  return ` Run the same command to resume from ${path}. That file holds keys of items, so delete it if you don't.`;
}
