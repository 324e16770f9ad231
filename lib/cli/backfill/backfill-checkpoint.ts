import { isDeepStrictEqual } from 'node:util';
import { describeSelection, type ItemSelection } from '../../core/item-selection';
import { sum } from '../../core/lists';
import { show } from '../../core/problems';
import { duration } from '../../core/words';
import { countAgain, segmentsOf, type TableProgress } from '../../operations/retention/table/phases';
import { totalsOf } from '../../operations/retention/table/summary';
import type { UsableTable } from '../../stores/table/inspect';
import type { Checkpoint } from '../flow/checkpoint';

/** Which run a checkpoint belongs to. */
interface Header {
  readonly arn: string;
  /** The options that decide what is counted and written, as a user would type them. */
  readonly options: string;
  /** Null for a count with no selection. Absent if a version that had no selections wrote the file. */
  readonly items?: ItemSelection | null;
  readonly repairedWithoutSelection?: number;
  readonly identity: string | undefined;
  readonly startedAt: number;
}

/** A run, and what is known about it besides its progress. */
export interface BackfillRun {
  readonly progress: TableProgress;
  readonly isResumed: boolean;
  /** The writes of a version that had no selections. Absent unless the run began with such a version. */
  readonly repairedWithoutSelection?: number;
  /** Set if an enforcer's limit for this table is still waiting. */
  readonly waitingNote?: string;
}

export type BackfillCheckpoint = Checkpoint<Header, TableProgress['phases']>;

export function defaultCheckpointPath({ arn, name }: UsableTable): string {
  const [, , , region, account] = arn.split(':');
  // A table's name may be as long as a whole file name.
  return `feature-ttl-backfill.${account}.${region}.${name.slice(0, 180)}.jsonl`;
}

/** The saved run, with the rate and the table's capacity of `fresh`. Undefined if nothing was saved. */
export function restore(
  checkpoint: BackfillCheckpoint,
  table: UsableTable,
  fresh: TableProgress,
  needsCount: boolean,
): BackfillRun | undefined {
  const saved = checkpoint.readHeader();
  if (!saved) return undefined;
  const wanted = headerOf(table, { progress: fresh, isResumed: false });
  if (saved.arn !== wanted.arn) throw checkpoint.error(`is the checkpoint of ${saved.arn}`);
  if (saved.options !== wanted.options) throw checkpoint.error(`belongs to a backfill with ${saved.options}`);
  if (saved.items !== undefined && !isDeepStrictEqual(saved.items, wanted.items)) {
    throw checkpoint.error(
      `belongs to a backfill with another selection (${saved.items ? describeSelection(saved.items) : 'none'})`,
    );
  }
  if (saved.identity !== wanted.identity) {
    throw checkpoint.error('belongs to a deleted table with the same name, or to another TTL attribute');
  }
  const phases = checkpoint.resume();
  // `save` writes the header and the state in one step, so a crash can't separate them.
  if (!phases) throw checkpoint.error('was edited or is damaged');
  const progress = { ...fresh, job: { ...fresh.job, startedAt: saved.startedAt }, phases };
  const { items, repairedWithoutSelection } = saved;
  if (items !== undefined) return { progress: takeUp(progress, needsCount), isResumed: true, repairedWithoutSelection };
  // That version judged items by other rules, so only its number of writes still holds.
  const repaired = sum(segmentsOf(progress, 'repair'), ({ writes }) => writes.repaired);
  return { progress: { ...progress, phases: [] }, isResumed: true, repairedWithoutSelection: repaired };
}

/** Items may have arrived since the saved count, so it is no ground for a question, for a guard or for a pass. */
function takeUp(progress: TableProgress, needsCount: boolean): TableProgress {
  const { job, phases } = progress;
  const { isCounted, writes, unsettled } = totalsOf(progress);
  const willWrite = job.enforcedSeconds !== undefined && segmentsOf(progress, 'verify').length === 0;
  if (willWrite && (needsCount || (isCounted && writes.repaired + unsettled === 0))) {
    return { ...progress, phases: countAgain(progress) };
  }
  return { ...progress, job: { ...job, isResumed: true }, phases: phases.filter(({ name }) => name !== 'verify') };
}

/** Writes the whole file again, so that it stays small however long the run is. */
export function save(checkpoint: BackfillCheckpoint, table: UsableTable, run: BackfillRun): void {
  checkpoint.replace((copy) => {
    copy.start(headerOf(table, run));
    copy.save(run.progress.phases);
  });
}

function headerOf({ arn, fromAttribute, convert, items }: UsableTable, run: BackfillRun): Header {
  const { job, inspection } = run.progress;
  const options = [
    `--ttl ${show(duration(job.limitSeconds))}`,
    fromAttribute !== undefined && `--from ${show(fromAttribute)}`,
    convert && '--convert',
    job.enforcedSeconds !== undefined && '--write',
  ];
  return {
    arn,
    options: options.filter(Boolean).join(' '),
    items: items ?? null,
    repairedWithoutSelection: run.repairedWithoutSelection,
    identity: inspection.identity,
    startedAt: job.startedAt,
  };
}
